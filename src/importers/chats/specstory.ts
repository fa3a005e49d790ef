// Reads a file of .specstory/history: one conversation, with a line such as _**User (2026-03-01 10:00Z)**_ above each
// message.
import { basename } from "node:path";
import { hostOfClient } from "../../model/conversation.ts";
import { Chat, OMITTED } from "../chat.ts";
import { instantOf } from "../predecessors/cells.ts";
import type { Conversation, Item } from "../source.ts";
import { textLinesOf } from "../text.ts";

const SPEAKER = /^_\*\*(User|Assistant|Agent)( - sidechain)?(?: \((.{0,300})\))?\*\*_\s*$/;
const SESSION = /^<!-- (.{1,40}?) Session (\S{1,100})(?: \((.{1,60})\))? -->/;
const TIME = /(\d{4}-\d\d-\d\d)[ T_](\d\d)[:-](\d\d)(?:[:-](\d\d)(?!\d))?(Z|[+-]\d\d:?\d\d(?!\d))?/;
const ASIDE = /^\s*<(tool-use|think|details)[\s>]/;
const MESSAGE_ID = /^<!-- message-id: /;

/** Without a zone it is the local time. */
function timeIn(text = ""): string | undefined {
  const [, day, hour, minute, second = "00", zone = ""] = TIME.exec(text) ?? [];
  if (!day) return undefined;
  return instantOf(new Date(`${day}T${hour}:${minute}:${second}${zone.replace(/(\d\d)(\d\d)$/, "$1:$2")}`).getTime());
}

/** The lines above the first message. */
function headerOf(lines: string[], file: string): Omit<Conversation, "messages"> {
  const [, program = "", id, time] = lines.map((line) => SESSION.exec(line)).find(Boolean) ?? [];
  const heading = lines.find((line) => /^#{1,2} (?!SpecStory\s*$)/.test(line))?.replace(/^#+ /, "");
  const host = hostOfClient(program.toLowerCase().replaceAll(" ", "-"));
  const title = heading?.replace(TIME, "").replace("()", "").trim();
  return {
    key: `specstory ${id ?? basename(file)}`,
    agent: host ?? "specstory",
    hostSession: host && id,
    title: title || undefined,
    startedAt: timeIn(time) ?? timeIn(heading) ?? timeIn(basename(file)),
  };
}

export async function* specstoryItems(path: string, name: string): AsyncGenerator<Item> {
  const [chat, header] = [new Chat(name), [] as string[]];
  let open: { role: "user" | "assistant"; isDelegated: boolean; at?: string; lines: string[] } | undefined;
  let aside: string | undefined;
  const close = (): void => {
    if (!open) return;
    while (/^\s*(?:---\s*)?$/.test(open.lines.at(-1) ?? "end")) open.lines.pop();
    while (/^\s*(?:---\s*)?$/.test(open.lines[0] ?? "end")) open.lines.shift();
    if (open.isDelegated) chat.omit("messages of sub-agents");
    else chat.say(open.role, open.lines.join("\n"), open.at);
  };
  for await (const { text } of textLinesOf(path)) {
    if (text === undefined) {
      chat.omit(OMITTED.longLines);
      continue;
    }
    // A tool's output may be another history. The other tags can be the model's own, and need not be closed.
    const [, speaker, sidechain, details] = (aside !== "tool-use" && SPEAKER.exec(text)) || [];
    if (speaker) {
      close();
      const role = speaker === "User" ? "user" : "assistant";
      [open, aside] = [{ role, isDelegated: Boolean(sidechain), at: timeIn(details), lines: [] }, undefined];
    } else if (!open) header.push(text);
    else {
      const opened = open.role === "assistant" && !aside ? ASIDE.exec(text)?.[1] : undefined;
      if (opened) chat.omit(opened === "think" ? OMITTED.reasoning : OMITTED.tools);
      aside ??= opened;
      if (!aside && !MESSAGE_ID.test(text)) open.lines.push(text);
      if (aside && text.includes(`</${aside}>`)) aside = undefined;
    }
  }
  close();
  yield* chat.items(headerOf(header, path));
}
