// Reads a transcript file from where the last reading stopped. It is JSON Lines, or one JSON document.
import { closeSync, openSync, readFileSync, readSync, statSync } from "node:fs";
import type { HostName, Step, TranscriptEvent, Watermark } from "../../model/conversation.ts";
import { TenaxError } from "../../model/errors.ts";
import { fingerprint } from "../../model/ids.ts";
import { formatBytes } from "../../model/limits.ts";
import { byteLinesOf, decodeUtf8 } from "../../providers/files/decode.ts";
import { type Fields, parseFields, timeOf } from "../../util/json.ts";
import type { Batch, Transcript } from "../adapter.ts";

const BATCH = { steps: 50, bytes: 4 * 1024 * 1024 };
const SEALED_BYTES = 512;
const ROWS_FOR_HEADER = 200;
const MAX_OPEN_CALLS = 100;
const MAX_DOCUMENT_BYTES = 32 * 1024 * 1024;

// JSON Lines, in bounded memory

export interface RowParser {
  /** `offset` is where the row starts in the file. */
  take(row: Fields, offset: number): TranscriptEvent[];
  /** The offset of the earliest row that later ones still depend on. */
  heldFrom(): number | undefined;
}

export interface RowFormat {
  headerOf(row: Fields, path: string): Omit<Transcript, "host" | "path"> | undefined;
  /** For a host whose agent can change its folder. It holds until a later row names another. */
  folderOf?(row: Fields): string;
  parser(): RowParser;
}

/** Tool calls that wait for their results. */
export class OpenCalls<Call> {
  readonly #calls = new Map<string, { call: Call; offset: number }>();

  open(id: string, call: Call, offset: number): void {
    this.#calls.set(id, { call, offset });
    if (this.#calls.size > MAX_OPEN_CALLS) this.close(this.#calls.keys().next().value as string);
  }

  close(id: string): Call | undefined {
    const waiting = this.#calls.get(id);
    this.#calls.delete(id);
    return waiting?.call;
  }

  /** Once the user speaks again, a call that has no result never gets one. */
  abandon(): void {
    this.#calls.clear();
  }

  heldFrom(): number | undefined {
    return this.#calls.values().next().value?.offset;
  }
}

export interface Row {
  fields: Fields;
  start: number;
  end: number;
}

/** A damaged line is an empty row. A last line that is half written is left for the next reading. */
export async function* rowsOf(path: string, from: number): AsyncGenerator<Row> {
  const decoder = new TextDecoder();
  for await (const { bytes, start, end, isEnded } of byteLinesOf(path, from)) {
    const fields = parseFields(decoder.decode(bytes));
    if (fields || isEnded) yield { fields: fields ?? {}, start, end };
  }
}

/** A hash of the first and the last bytes that have been read. */
function sealOf(path: string, through: number): string {
  const length = Math.min(SEALED_BYTES, through);
  const bytes = Buffer.alloc(2 * length);
  const file = openSync(path, "r");
  try {
    readSync(file, bytes, 0, length, 0);
    readSync(file, bytes, length, length, through - length);
  } finally {
    closeSync(file);
  }
  return fingerprint(bytes.toString("base64"));
}

export async function* readRows(format: RowFormat, path: string, last: Watermark | undefined): AsyncGenerator<Batch> {
  const resumed = last && last.seal === sealOf(path, last.through) ? last : undefined;
  const parser = format.parser();
  let [given, through] = [resumed?.through ?? 0, resumed?.through ?? 0];
  let at = statSync(path).mtime.toISOString();
  let folder: string | undefined;
  let steps: Step[] = [];
  const batch = (): Batch => {
    const watermark = { through, from: parser.heldFrom() ?? through, seal: sealOf(path, through) };
    const full = { steps, watermark, isFirst: given === 0 };
    [steps, given] = [[], through];
    return full;
  };
  for await (const { fields, start, end } of rowsOf(path, resumed?.from ?? 0)) {
    const events = parser.take(fields, start);
    at = timeOf(fields.timestamp) ?? at;
    folder = format.folderOf?.(fields) || folder;
    if (start < given) continue;
    for (const event of events) steps.push({ ...event, at, ...(folder && { folder }) });
    through = end;
    if (steps.length >= BATCH.steps || through - given >= BATCH.bytes) yield batch();
  }
  if (through > given) yield batch();
}

export async function describeRows(host: HostName, format: RowFormat, path: string): Promise<Transcript[]> {
  let rows = 0;
  for await (const { fields } of rowsOf(path, 0)) {
    const header = format.headerOf(fields, path);
    if (header) return [{ host, path, ...header }];
    if (++rows >= ROWS_FOR_HEADER) break;
  }
  return [];
}

// One JSON document, written whole each time: an export, or an older client's transcript

export function isDocument(path: string): boolean {
  return /\.json$/i.test(path);
}

/** Empty while it is half written. */
export function documentAt(path: string): Fields {
  if (statSync(path).size <= MAX_DOCUMENT_BYTES) return parseFields(decodeUtf8(readFileSync(path), path)) ?? {};
  const limit = formatBytes(MAX_DOCUMENT_BYTES);
  throw new TenaxError(
    "limit_exceeded",
    `${path} is past the limit of ${limit} for a transcript in one JSON document.`,
  );
}

/** Batches of steps that are all in memory. The watermark is a count of steps. */
export function* batchesOf(steps: readonly Step[], last: Watermark | undefined): Generator<Batch> {
  const sealAt = (through: number): string => fingerprint(JSON.stringify([steps[0], steps[through - 1]]));
  for (let from = last && last.seal === sealAt(last.through) ? last.through : 0; from < steps.length; ) {
    const through = Math.min(steps.length, from + BATCH.steps);
    const watermark = { through, from: through, seal: sealAt(through) };
    yield { steps: steps.slice(from, through), watermark, isFirst: from === 0 };
    from = through;
  }
}
