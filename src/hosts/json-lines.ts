// Reads a JSON Lines transcript from where the last reading stopped, in bounded memory.
import { closeSync, openSync, readSync, statSync } from "node:fs";
import type { HostName, Step, Watermark } from "../model/conversation.ts";
import { fingerprint } from "../model/ids.ts";
import { byteLinesOf } from "../providers/files/decode.ts";
import { type Fields, parseFields, timeOf } from "../util/json.ts";
import type { Batch, RowFormat, Transcript } from "./transcript.ts";

const BATCH = { steps: 50, bytes: 4 * 1024 * 1024 };
const SEALED_BYTES = 512;
const ROWS_FOR_HEADER = 200;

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
