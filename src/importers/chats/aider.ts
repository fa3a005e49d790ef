// Reads .aider.chat.history.md. Aider starts the user's lines with "#### " and its own with "> ", and ends both with two
// spaces. Everything else is the model's answer, which may have headings and quotes too.

import { Chat, OMITTED } from "../chat.ts";
import { instantOf } from "../predecessors/cells.ts";
import type { Item } from "../source.ts";
import { textLinesOf } from "../text.ts";

type Writer = "user" | "assistant" | "aider";

const START = /^# aider chat started at (.{1,40}?)\s*$/;
const MARK = /^(?:####|>)(?:\s|$)/;
const FENCE = /^\s*(?:```|~~~)/;
const MODE = /^\/(?:ask|code|architect|context)\s+/;
/** A command, an empty line, or the answer to one of aider's questions. */
const NOT_A_MESSAGE = /^(?:\/[a-z-]+(?:\s|$)|!|<blank>$)|\(Y\)es\/\(N\)o/;

class Session {
  readonly #chat: Chat;
  readonly #key: string;
  readonly #startedAt: string | undefined;
  #lines: string[] = [];
  #writer: Writer = "aider";
  /** False once an editor has trimmed the lines. Fences are then all that protects an answer. */
  #hasBreaks: boolean | undefined;
  #inFence = false;
  /** A message of aider's own that runs over several lines has the mark on its first and the spaces on its last. */
  #inOutput = false;

  constructor(position: string, key: string, started: string) {
    this.#chat = new Chat(position);
    this.#key = key;
    // Aider writes the local time, without a zone.
    this.#startedAt = instantOf(new Date(started.replace(" ", "T")).getTime());
  }

  #writerOf(line: string): Writer {
    const [isMarked, isBroken] = [MARK.test(line), /\s\s$/.test(line)];
    const marked = line.startsWith(">") ? "aider" : "user";
    if (isMarked) this.#hasBreaks ??= isBroken;
    if (!this.#hasBreaks) {
      if (FENCE.test(line)) this.#inFence = !this.#inFence;
      return isMarked && !this.#inFence ? marked : "assistant";
    }
    const opensOutput = isMarked && marked === "aider" && this.#writer !== "assistant";
    const writer = isMarked && isBroken ? marked : this.#inOutput || opensOutput ? "aider" : "assistant";
    this.#inOutput = writer === "aider" && !isBroken;
    return writer;
  }

  read(line: string | undefined): void {
    if (line === undefined) return void this.#chat.omit(OMITTED.longLines);
    const writer = this.#writerOf(line);
    if (writer !== this.#writer) this.#flush();
    this.#writer = writer;
    this.#lines.push(writer === "user" ? line.replace(MARK, "").trimEnd() : line);
  }

  #flush(): void {
    const [chat, lines] = [this.#chat, this.#lines.splice(0)];
    const text = lines.join("\n").trim();
    if (this.#writer === "assistant") chat.say("assistant", text);
    else if (this.#writer === "aider") chat.omit("lines of aider's own output", lines.length);
    else {
      const message = text.replace(MODE, "");
      // "/ask why" is logged again as "why".
      const isEcho = chat.last?.role === "user" && chat.last.content === message;
      if (NOT_A_MESSAGE.test(message)) chat.omit("commands to aider, such as /add");
      else if (!isEcho) chat.say("user", message);
    }
  }

  *end(): Generator<Item> {
    this.#flush();
    yield* this.#chat.items({ key: this.#key, agent: "aider", startedAt: this.#startedAt });
  }
}

export async function* aiderItems(path: string, name: string): AsyncGenerator<Item> {
  let session: Session | undefined;
  for await (const { text, line } of textLinesOf(path)) {
    const started = START.exec(text ?? "")?.[1];
    if (started) yield* session?.end() ?? [];
    if (started || (!session && text?.trim()))
      session = new Session(`${name}, line ${line}`, `aider ${started ?? name}`, started ?? "");
    if (!started) session?.read(text);
  }
  yield* session?.end() ?? [];
}
