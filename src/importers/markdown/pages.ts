// Reads a Markdown page and its front matter as records.
import { realpathSync, statSync } from "node:fs";
import { dirname, parse, relative, resolve, sep } from "node:path";
import { messageOf, quote, TenaxError } from "../../model/errors.ts";
import { formatBytes, LIMITS } from "../../model/limits.ts";
import { NOTE_LIMITS } from "../../model/notes.ts";
import { isMarkdown, isWithin, noteStatements, noteText, scanNotes } from "../../providers/files/notes.ts";
import { frontMatterOf, label, type Statement, spelledOut } from "../../text/markdown/blocks.ts";
import { statementsIn } from "../../text/markdown/statements.ts";
import { redact } from "../../text/redact.ts";
import { fold } from "../../text/terms.ts";
import { inTurn } from "../../util/async.ts";
import { type Fields, stringOf } from "../../util/json.ts";
import { fieldNamed, type Sorted, sorted, userOf } from "../fields.ts";
import { type Decision, decisionIn, mayBeDecision, withPlainSections } from "./decision.ts";
import { documentsIn, frontFieldsOf } from "./front-matter.ts";

const OF_ONE_MEMORY = ["content", "key", "supersededBy", "abstract", "overview"];

/** What holds for all that is in the file. */
function sharedBy(front: Fields): Sorted {
  const isShared = ([name]: [string, unknown]): boolean => !OF_ONE_MEMORY.includes(fieldNamed(name) ?? "");
  const fields = sorted(Object.fromEntries(Object.entries(front).filter(isShared)));
  fields.rest.push(...Object.entries(front).filter((field) => field[1] && !isShared(field)));
  return fields;
}

/** A name that tells which kind of file it is, and not what it is about. */
const NO_SUBJECT =
  /^(?:memor(?:y|ies)|claude|agents?|gemini|qwen|copilot-instructions|instructions|rules?|conventions|contributing|readme|index|notes?|skill|todo|untitled|new note|user|soul|tools|identity|mem0-export.*|.)?(?:[._ -](?:local|override|\d+))?$/iu;
const LEADING_DATE_OR_NUMBER = /^\d[\d_.T-]*Z?(?:[ _-]+|$)/;

const wordsOf = (text: string): string[] => fold(text).match(/[\p{L}\p{N}]+/gu) ?? [];

/** "Works in Lisbon" is about whoever the note is named after. A subject that a statement names is not repeated. */
function about(subject: string, statements: Statement[]): Statement[] {
  const words = wordsOf(subject);
  return statements.map((statement) => {
    const own = new Set(words.length > 0 ? wordsOf(spelledOut(statement)) : []);
    return words.every((word) => own.has(word))
      ? statement
      : { ...statement, context: [subject, ...statement.context] };
  });
}

function subjectOf(file: string): string {
  const name = parse(file).name.normalize("NFC").replace(LEADING_DATE_OR_NUMBER, "");
  return NO_SUBJECT.test(name) ? "" : name;
}

/** A rule file names the files that it is for: `globs` in Cursor, `applyTo` in Copilot and `paths` in Claude Code. */
function scoped({ globs, applyTo, paths, alwaysApply }: Fields, statements: Statement[]): Statement[] {
  const patterns = [globs ?? applyTo ?? (String(paths).includes("*") ? paths : [])]
    .flat()
    .map((pattern) => stringOf(pattern).trim())
    .filter(Boolean);
  const isForAll = String(alwaysApply) === "true" || patterns.some((pattern) => /^\*\*?(?:\/\*)?$/.test(pattern));
  if (isForAll || patterns.length === 0) return statements;
  const scope = label(`In ${patterns.join(", ")}`);
  return statements.map((statement) => ({ ...statement, context: [scope, ...statement.context] }));
}

export const titleIn = (front: Fields): string => stringOf(front.title ?? front.name).slice(0, 160);

/** The text under one front matter. Most files have one. */
export interface Part {
  front: Fields;
  shared: Sorted;
  statements(): Statement[];
}

export interface Page {
  text: string;
  parts: [Part, ...Part[]];
  decision: Decision | undefined;
  /** What the statements that have been read left out, by kind. */
  omitted: Map<string, number>;
}

/** `text` is the file's, redacted. */
export async function pageOf(file: string, text: string): Promise<Page> {
  const omitted = new Map<string, number>();
  const omit = (what: string): void => void omitted.set(what, (omitted.get(what) ?? 0) + 1);
  const documents = documentsIn(text);
  const fronts = await inTurn(documents, (document) => {
    if (frontMatterOf(document).length <= LIMITS.metadataBytes) return frontFieldsOf(document);
    const limit = formatBytes(LIMITS.metadataBytes);
    throw new TenaxError("limit_exceeded", `The front matter of ${file} is past the limit of ${limit}. Shorten it.`);
  });
  const hasSeveralUsers = new Set(fronts.flatMap((front) => userOf(front) ?? [])).size > 1;
  const parts = documents.map((document, index): Part => {
    const front = fronts[index] as Fields;
    const subject = (hasSeveralUsers && userOf(front)) || titleIn(front) || (fronts.length > 1 ? "" : subjectOf(file));
    let read: Statement[] | undefined;
    const statements = (): Statement[] => {
      read ??= scoped(front, about(subject, noteStatements(file, statementsIn(document, omit))));
      return read;
    };
    return { front, shared: sharedBy(front), statements };
  }) as Page["parts"];
  const sections = parts.length === 1 && mayBeDecision(text) ? statementsIn(withPlainSections(text), omit) : [];
  const decision = decisionIn(noteStatements(file, sections), parts[0].front, parse(file).name);
  if (!decision) omitted.clear();
  return { text, parts, decision, omitted };
}

export async function pageAt(file: string): Promise<Page> {
  // Redacted as a whole, because a key or a private span can run across blocks.
  return pageOf(file, await redact(noteText(file, statSync(file).size)));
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
