// The cases of a benchmark: their form, and how they are read and selected.
import { createReadStream, createWriteStream } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import * as z from "zod/mini";
import { BLANK_OR_COMMENT, jsonLinesOf, jsonValuesOf } from "../../importers/json-values.ts";
import { cutShort, headOf, statsOf } from "../../importers/text.ts";
import { messageOf, TenaxError } from "../../model/errors.ts";
import type { Input, Output } from "../../operations/client.ts";

export type Hit = Output<"search">["hits"][number];

export interface Question {
  query: string;
  /** Its figures are also given for each type. */
  type: string | undefined;
  askedAt?: string;
  /** How many hits `score` needs. */
  depth: number;
  score(hits: Hit[]): { figures: Record<string, number>; isMiss: boolean };
  expected: string[];
  /** The refs of the turns that hold the answer, where the set marks them. */
  evidence?: string[];
  /** Judges an answer, where the set needs no LLM for that. */
  accepts?(answer: string): boolean;
}

/** One history, which gets a namespace of its own, and what is asked about it. */
export interface Case {
  sessions: Pick<Input<"ingest">, "session" | "turns">[];
  facts: { content: string; at: string }[];
  questions: Question[];
}

export interface DataSet {
  title: string;
  /** The figure that is also given for each type of question. */
  headline: string;
  /** Throws for a row of another format. Calls `skip` for each row or question that is left out. */
  caseOf(row: unknown, skip: (what: string) => void): Case | undefined;
}

/** Scraped conversations can hold what the store refuses. */
export const Text = z.pipe(
  z.string(),
  z.transform((text) => text.replaceAll("\0", "").toWellFormed()),
);

export const Query = z.pipe(Text, z.string().check(z.regex(/\S/, "must not be empty")));

export const Answer = z.pipe(z.union([z.string(), z.number()]), z.transform(String));

/** A time in a set's own notation, which has the groups `day` and `time`. The sets name no zone, so it is UTC. */
export function timeLike(example: string, notation: RegExp): z.ZodMiniType<string, string> {
  const instantOf = (text: string): number => {
    const parts = notation.exec(text.trim())?.groups;
    return parts ? Date.parse(`${parts.day} ${parts.time} UTC`) : Number.NaN;
  };
  return z.pipe(
    z.string().check(z.refine((text) => !Number.isNaN(instantOf(text)), `must be a time such as "${example}"`)),
    z.transform((text) => new Date(instantOf(text)).toISOString()),
  );
}

export function shareFound(wanted: readonly string[], found: readonly (string | undefined)[]): number {
  return wanted.filter((each) => found.includes(each)).length / wanted.length;
}

/** Each call reads them from the start. */
type Rows = () => AsyncIterable<unknown>;

const AGAIN = "Download it again.";

const refusal = (path: string, what: string, remedy: string): TenaxError =>
  new TenaxError("invalid_input", `${path} is ${what}. ${remedy}`);

async function unpack(path: string, target: string, signal: AbortSignal): Promise<void> {
  try {
    await pipeline(createReadStream(path), createGunzip(), createWriteStream(target), { signal });
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException;
    if (code === "Z_BUF_ERROR") throw cutShort(path, "before its gzip stream does", AGAIN);
    throw code === "Z_DATA_ERROR" ? refusal(path, "a damaged gzip file", AGAIN) : cause;
  }
}

async function* parquetRows(path: string): AsyncGenerator<unknown> {
  const { asyncBufferFromFile, parquetReadObjects } = await import("hyparquet");
  yield* await parquetReadObjects({ file: await asyncBufferFromFile(path) }).catch((cause) => {
    const remedy = "Download it again, or save it as JSON Lines.";
    throw refusal(path, `Parquet that is cut short or cannot be read (${messageOf(cause)})`, remedy);
  });
}

async function* rowsOf(path: string): AsyncGenerator<unknown> {
  const head = (await headOf(path)).toString();
  if (head.startsWith("PAR1")) return yield* parquetRows(path);
  if (head.startsWith("version https://git-lfs"))
    throw refusal(path, "a Git LFS pointer", "Download the file that it points to.");
  const lines = head.split(/[\r\n]/).map((line) => line.trim());
  const first = lines.find((line) => !BLANK_OR_COMMENT.test(line));
  if (first === undefined) throw refusal(path, "empty", AGAIN);
  if (!/^(?:[[{]|\/\*)/.test(first))
    throw refusal(path, "not JSON or JSON Lines in UTF-8, nor Parquet", "Give the data set's own file.");
  // An object that is indented needs the parser that ignores lines.
  const isOneToALine = /^\{.+$/.test(first);
  const values = isOneToALine ? jsonLinesOf(path) : jsonValuesOf(path, first.startsWith("{") ? 0 : 1);
  for await (const { value } of values) yield value;
}

/** A gzipped file is unpacked into the folder, which the caller removes. */
export async function openRows(path: string, folder: string, signal: AbortSignal): Promise<Rows> {
  if (!statsOf(path).isFile()) throw refusal(path, "not a file", "Give the data set's own file.");
  if ((await headOf(path)).toString("hex", 0, 2) !== "1f8b") return () => rowsOf(path);
  const unpacked = join(folder, "unpacked");
  await unpack(path, unpacked, signal);
  return async function* () {
    try {
      yield* rowsOf(unpacked);
    } catch (cause) {
      if (!(cause instanceof TenaxError)) throw cause;
      throw new TenaxError(cause.code, cause.message.split(unpacked).join(path), { cause });
    }
  };
}

export interface Selection {
  set: DataSet;
  path: string;
  rows: Rows;
  limit: number | undefined;
  signal: AbortSignal;
}

export interface Survey {
  cases: number;
  questions: number;
  /** Sessions, facts and questions, which is what progress counts. */
  steps: number;
  skipped: Record<string, number>;
}

function caseIn({ set, path }: Selection, row: unknown, position: number, skip: (what: string) => void) {
  try {
    const read = set.caseOf(row, skip);
    if (!read?.questions.length) return undefined;
    const sessions = read.sessions
      .map(({ session, turns }) => ({ session, turns: turns.filter(({ content }) => content.trim()) }))
      .filter(({ turns }) => turns.length > 0);
    return { ...read, sessions };
  } catch (cause) {
    if (!(cause instanceof TenaxError)) throw cause;
    const message = `Row ${position} of ${path} is not in ${set.title}'s format: ${cause.message}`;
    throw new TenaxError("invalid_input", message, { cause });
  }
}

export async function* casesOf(selection: Selection, skip: (what: string) => void = () => {}): AsyncGenerator<Case> {
  let [position, taken] = [0, 0];
  for await (const row of selection.rows()) {
    selection.signal.throwIfAborted();
    const read = caseIn(selection, row, ++position, skip);
    if (!read) continue;
    yield read;
    if (++taken === selection.limit) return;
  }
}

/** Reads all that a run will, so that a fault in the file shows before the slow work. */
export async function survey(selection: Selection): Promise<Survey> {
  const found: Survey = { cases: 0, questions: 0, steps: 0, skipped: {} };
  const skip = (what: string): void => {
    found.skipped[what] = (found.skipped[what] ?? 0) + 1;
  };
  for await (const { sessions, facts, questions } of casesOf(selection, skip)) {
    found.cases++;
    found.questions += questions.length;
    found.steps += sessions.length + facts.length + questions.length;
  }
  if (found.cases > 0) return found;
  const skipped = Object.entries(found.skipped).map(([what, count]) => `${what} (${count})`);
  const holds = skipped.length > 0 ? `only ${skipped.join(" and ")}` : "no questions";
  throw new TenaxError("invalid_input", `There is nothing to score: ${selection.path} holds ${holds}.`);
}
