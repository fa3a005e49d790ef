// Finds the notes that changed since the last sync, reads them, and decides where they go.
import { realpathSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Noted } from "../../../importers/markdown/watched.ts";
import { messageOf, quote, TenaxError } from "../../../model/errors.ts";
import { fingerprint } from "../../../model/ids.ts";
import type { Namespace } from "../../../model/namespace.ts";
import type { NoteLine } from "../../../model/notes.ts";
import { dayOf, type FileState, isWithin, noteText, type Scan, scanNotes } from "../../../providers/files/notes.ts";
import { foldersUpFrom } from "../../../providers/system/folders.ts";
import type { NoteLedger } from "../../../store/local/notes.ts";
import { localDay } from "../../../text/dates.ts";
import { type Statement, spelledOut } from "../../../text/markdown/blocks.ts";
import { redact } from "../../../text/redact.ts";
import type { Engine } from "../../core/engine.ts";
import { locateProject } from "../../core/locate.ts";
import { forWriting, target } from "../../core/namespaces.ts";
import { isSealed, modeOf } from "../../core/rules.ts";

/** A file's time is coarser than the clock, and must not put a fresh save before what was said a moment earlier. */
const JUST_SAVED_MS = 10_000;
/** How long a file that lost lines must stay as it is, in case an editor is half way through saving it. */
const SETTLE_MS = { shorter: 150, emptyOrGone: 600 };
const MOST_LOOKS = 5;

export interface Line extends Statement, Omit<NoteLine, "memory"> {
  content: string;
  category?: string;
  /** Undefined until it is known which memory it is. */
  memory?: string;
}

/** When a file's new lines were written. Undefined for now. */
export function writtenAt(file: string, modified: Date, now: Date): string | undefined {
  const day = dayOf(file);
  if (day && day < localDay(now.toISOString()) && day !== localDay(modified.toISOString())) return day;
  return now.getTime() - modified.getTime() > JUST_SAVED_MS ? modified.toISOString() : undefined;
}

/** `known` has the memories of the file's earlier lines, by their marks. */
async function linesOf(file: string, { statements }: Noted, known: ReadonlyMap<string, string>): Promise<Line[]> {
  const lines = new Map<string, Line>();
  for (const { context, text, category } of statements) {
    const whole = spelledOut({ context, text });
    // Again, because markup can stand between a secret and the word that gives it away.
    const content = known.has(fingerprint(whole)) ? whole : await redact(whole);
    const mark = fingerprint(content);
    const bareMark = content.endsWith(text) ? fingerprint(text) : mark;
    lines.set(mark, { file, context, text, content, category, mark, bareMark, memory: known.get(mark) });
  }
  return [...lines.values()];
}

/** A watched folder may hold other projects, or links into them, so this is asked of each folder that has a note. */
export async function requireAllowed(engine: Engine, folder: string, into: Namespace | undefined): Promise<void> {
  const mode = await modeOf(engine, folder);
  if (mode === "off") {
    throw new TenaxError(
      "forbidden",
      `A rule has Tenax off in ${folder}, so its notes are not read. See \`tenax rules\`.`,
    );
  }
  const own = (await locateProject(engine.with({ cwd: folder }), false))?.namespace;
  const ownIsSealed = own !== undefined && (await isSealed(engine, own));
  if (ownIsSealed ? own.id === into?.id : mode === "on") return;
  const wayOut = ownIsSealed
    ? `Watch it by itself, into ${quote(own.name)}`
    : "Make it a project with `tenax project add`, and watch it by itself";
  throw new TenaxError("forbidden", `${folder} is sealed, so its notes may only go to its own project. ${wayOut}.`);
}

/** For an engine that works in the watched folder. */
export async function destinationOf(engine: Engine, name: string | undefined): Promise<Namespace> {
  const { namespace, checkout } = await target(engine, name);
  // A sealed repository's project is only known to be sealed once it is recorded.
  const recorded =
    checkout && (await modeOf(engine, engine.cwd)) !== "off" ? await forWriting(engine, name) : namespace;
  await requireAllowed(engine, engine.cwd, recorded);
  return recorded ?? forWriting(engine, name);
}

/** Single files of a project, in place of a folder's. They are observed, since anyone may have written them. */
export interface Selection {
  scan(): Scan | undefined;
  /** Whether it is one of them, or was. */
  has(file: string): boolean;
  /** Whether it is the user's own, and not for a team. */
  isPersonal(file: string): boolean;
  /** What of its text is to be read. */
  textOf(file: string, text: string): Promise<string>;
}

/** What every step of one sync works with. */
export interface Job {
  engine: Engine;
  namespace: Namespace;
  ledger: NoteLedger;
  root: string;
  selection?: Selection;
}

export function covers({ root, selection }: Job, file: string): boolean {
  return selection ? selection.has(file) : isWithin(root, file);
}

export interface Revision {
  file: string;
  /** Undefined for a file that is gone. */
  state: FileState | undefined;
  before: NoteLine[];
  lines: Line[];
  /** Those of `before` that it no longer has. */
  gone: NoteLine[];
}

export interface Survey extends Scan {
  revisions: Revision[];
}

/** Undefined when the root is gone, or when an empty folder stands in its place, as it does after an unmount. */
export async function scanRoot({ ledger, root, selection }: Job): Promise<Scan | undefined> {
  const scan = selection ? selection.scan() : scanNotes(root);
  const known = await ledger.root(root);
  return scan?.files.size === 0 && known && known.identity !== scan.identity ? undefined : scan;
}

/** Daily notes first and by date, so that a later day corrects an earlier one. */
export async function changedFiles(job: Job, { files, unreadable }: Scan): Promise<string[]> {
  const stamps = await job.ledger.stamps();
  const keyOf = (file: string): string => (dayOf(file) ?? "undated") + file;
  return [...new Set([...files.keys(), ...stamps.keys()])]
    .filter((file) => covers(job, file) && files.get(file)?.stamp !== stamps.get(file))
    .filter((file) => ![...foldersUpFrom(file)].some((path) => unreadable.has(path)))
    .sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
}

async function revisionsIn(job: Job, scan: Scan): Promise<Revision[]> {
  const checks = new Map<string, Promise<void>>();
  const allowedLines = async (file: string, state: FileState, before: NoteLine[]): Promise<Line[]> => {
    const folder = dirname(realpathSync.native(file));
    if (!checks.has(folder)) checks.set(folder, requireAllowed(job.engine, folder, job.namespace));
    await checks.get(folder);
    const { notedIn } = await import("../../../importers/markdown/watched.ts");
    const whole = noteText(file, state.bytes);
    const text = (await job.selection?.textOf(file, whole)) ?? whole;
    // Redacted whole, because a key or a private span can run across blocks.
    const noted = await notedIn(file, await redact(text), job.engine.clock());
    if (noted.problem) scan.unreadable.set(file, noted.problem);
    return linesOf(file, noted, new Map(before.map(({ mark, memory }) => [mark, memory])));
  };
  const revisions: Revision[] = [];
  for (const file of await changedFiles(job, scan)) {
    const state = scan.files.get(file);
    const before = await job.ledger.lines({ file });
    const lines = await (state ? allowedLines(file, state, before) : Promise.resolve([])).catch((error) => {
      // A rule's refusal is about a whole folder, and is told once.
      const isPlaced = messageOf(error).startsWith(file) || (error instanceof TenaxError && error.code === "forbidden");
      scan.unreadable.set(file, isPlaced ? messageOf(error) : `${file}: ${messageOf(error)}`);
    });
    if (!lines) continue;
    const marks = new Set(lines.map(({ mark }) => mark));
    revisions.push({ file, state, before, lines, gone: before.filter(({ mark }) => !marks.has(mark)) });
  }
  return revisions;
}

export async function survey(job: Job): Promise<Survey | undefined> {
  let scan = await scanRoot(job);
  for (let look = 1; scan; look++) {
    const { files } = scan;
    const revisions = await revisionsIn(job, scan);
    const losing = revisions.filter(({ gone }) => gone.length > 0);
    // A hook has no time to wait. What a half-saved file loses, the next sync restores.
    if (losing.length === 0 || job.selection) return { ...scan, revisions };
    await sleep(losing.some(({ state }) => !state?.bytes) ? SETTLE_MS.emptyOrGone : SETTLE_MS.shorter);
    const again = await scanRoot(job);
    const isStill = (file: string): boolean => again?.files.get(file)?.stamp === files.get(file)?.stamp;
    // The lines that one file lost may be arriving in another.
    if (again?.files.size === files.size && [...files.keys()].every(isStill)) return { ...scan, revisions };
    if (again && look === MOST_LOOKS) return { ...scan, revisions: revisions.filter(({ file }) => isStill(file)) };
    scan = again;
  }
  return undefined;
}
