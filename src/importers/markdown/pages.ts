// Reads a Markdown page and its front matter as records.
import { realpathSync, statSync } from "node:fs";
import { dirname, parse, relative, resolve, sep } from "node:path";
import { messageOf, quote, TenaxError } from "../../model/errors.ts";
import { formatBytes, LIMITS } from "../../model/limits.ts";
import { NOTE_LIMITS } from "../../model/notes.ts";
import { isMarkdown, isWithin, noteStatements, noteText, scanNotes } from "../../providers/files/notes.ts";
import { frontMatterOf, type Statement } from "../../text/markdown.ts";
import { redact } from "../../text/redact.ts";
import type { Fields } from "../../util/json.ts";
import { fieldNamed, type Sorted, sorted } from "../fields.ts";
import { type Decision, decisionIn, mayBeDecision, withPlainSections } from "./decision.ts";

const FIELD = /^\s*([\p{L}_][\p{L}\p{N}_ -]{0,60}?) ?[:=](.*)$/u;

function scalarOf(written: string): string {
  const value = written.trim();
  const [, double, single] = /^"((?:[^"\\]|\\.)*)"|^'((?:[^']|'')*)'/.exec(value.slice(0, 10_000)) ?? [];
  const quoted = double?.replace(/\\(["\\])/g, "$1") ?? single?.replaceAll("''", "'");
  return quoted ?? value.replace(/(?:^|\s)#\s.*$|^(?:~|null)$/, "").trim();
}

/** A field that is nested in another is taken as if it were not. */
function frontFieldsOf(markdown: string): Fields {
  const fields = new Map<string, string | string[]>();
  let last = { name: "", isText: false, indent: 0 };
  for (const line of frontMatterOf(markdown).split("\n").slice(1, -1)) {
    const [bare, held] = [line.trim(), fields.get(last.name)];
    const indent = line.length - line.trimStart().length;
    const [, name, value = ""] = FIELD.exec(line) ?? [];
    if (last.isText && indent > last.indent) fields.set(last.name, held ? `${held} ${bare}` : bare);
    else if (bare.startsWith("- ") && Array.isArray(held)) held.push(scalarOf(bare.slice(2)));
    else if (bare.startsWith("- ") && held === "") fields.set(last.name, [scalarOf(bare.slice(2))]);
    else if (name && !(indent > 0 && fields.has(name))) {
      last = { name, indent, isText: scalarOf(value) !== "" };
      fields.set(name, /^\s*[>|][+-]?\s*$/.test(value) ? "" : scalarOf(value));
    }
  }
  return Object.fromEntries(fields);
}

const OF_ONE_MEMORY = ["content", "key", "supersededBy", "abstract", "overview"];

/** What holds for all that is in the file. */
function sharedBy(front: Fields): Sorted {
  const isShared = ([name]: [string, unknown]): boolean => !OF_ONE_MEMORY.includes(fieldNamed(name) ?? "");
  const fields = sorted(Object.fromEntries(Object.entries(front).filter(isShared)));
  fields.rest.push(...Object.entries(front).filter((field) => field[1] && !isShared(field)));
  return fields;
}

export interface Page {
  text: string;
  front: Fields;
  shared: Sorted;
  statements(): Statement[];
  decision: Decision | undefined;
}

export async function pageAt(file: string): Promise<Page> {
  // Redacted as a whole, because a key or a private span can run across blocks.
  const text = await redact(noteText(file, statSync(file).size));
  let read: Statement[] | undefined;
  const statements = (): Statement[] => {
    read ??= noteStatements(file, text);
    return read;
  };
  if (frontMatterOf(text).length > LIMITS.metadataBytes) {
    const limit = formatBytes(LIMITS.metadataBytes);
    throw new TenaxError("limit_exceeded", `The front matter of ${file} is past the limit of ${limit}. Shorten it.`);
  }
  const front = frontFieldsOf(text);
  const decision = mayBeDecision(text)
    ? decisionIn(noteStatements(file, withPlainSections(text)), front, parse(file).name)
    : undefined;
  return { text, front, shared: sharedBy(front), statements, decision };
}

/** The files to read, by their real paths, so that a symbolic link can neither leave the folder nor form a cycle. */
export class Pages {
  readonly files = new Set<string>();
  readonly isFolder: boolean;
  readonly #root: string;
  readonly #notify: (message: string) => void;

  constructor(path: string, notify: (message: string) => void) {
    const real = realpathSync.native(path);
    this.isFolder = statSync(real).isDirectory();
    this.#root = this.isFolder ? real : dirname(real);
    this.#notify = notify;
    if (this.isFolder) this.#scan();
    else this.files.add(real);
  }

  nameOf(file: string): string {
    return relative(this.#root, file).split(sep).join("/");
  }

  /** The real path of what a file links to, or why that is not read. */
  find(from: string, target: string): { file: string } | { fault: string } {
    const [path, outside] = [resolve(dirname(from), target), { fault: "it is outside the folder" }];
    // Checked before any file access, since on Windows reading \\host\share contacts that host.
    if (!isWithin(this.#root, path) || target.startsWith("~")) return outside;
    try {
      const file = realpathSync.native(path);
      if (!isWithin(this.#root, file)) return outside;
      return isMarkdown(file) && statSync(file).isFile() ? { file } : { fault: "it is not a Markdown file" };
    } catch (error) {
      return { fault: messageOf(error).startsWith("ENOENT") ? "it is not there" : "it cannot be opened" };
    }
  }

  follow(from: string, target: string): void {
    const found = this.find(from, target);
    if ("file" in found) this.files.add(found.file);
    else this.#notify(`${quote(target)} was not read: ${found.fault}.`);
    if (this.files.size > NOTE_LIMITS.files)
      throw new TenaxError("limit_exceeded", `${this.#root} is past the limit of ${NOTE_LIMITS.files} Markdown files.`);
  }

  #scan(): void {
    const scan = scanNotes(this.#root);
    for (const problem of scan?.unreadable.values() ?? []) this.#notify(problem);
    for (const file of [...(scan?.files.keys() ?? [])].sort()) this.follow(resolve(this.#root, "_"), this.nameOf(file));
  }
}
