// A table of memories, with commas, semicolons, tabs or bars between its cells.
import { pipeline } from "node:stream";
import { type Options, parse } from "csv-parse";
import { parse as parseText } from "csv-parse/sync";
import { TenaxError } from "../model/errors.ts";
import { formatBytes, LIMITS } from "../model/limits.ts";
import { unguarded } from "../text/readable/csv.ts";
import { fieldNamed } from "./fields.ts";
import { type Entry, listSource } from "./list.ts";
import type { ImportSource, ReadOptions } from "./source.ts";
import { cutShort, piecesOf } from "./text.ts";

/** The tab is first for a table of one column, whose commas are then text. */
const DELIMITERS = ["\t", ",", ";", "|"];
const ROWS_FOR_HEADER = 30;
const TOTAL = /^(?:grand )?totals?:?$/i;
const TOO_LONG = "CSV_MAX_RECORD_SIZE";
const LENIENT: Options = {
  record_delimiter: ["\r\n", "\n", "\r"],
  relax_column_count: true,
  relax_quotes: true,
  trim: true,
};

export interface Header {
  delimiter: string;
  /** Counted from 1, as a spreadsheet does. */
  row: number;
  cells: string[];
  /** How many of the cells name a field. */
  known: number;
}

const filled = (cells: string[]): number => cells.reduce((count, cell) => count + (cell.trim() ? 1 : 0), 0);

function headerWith(delimiter: string, head: string): Header | undefined {
  const rows: string[][] = parseText(head, {
    ...LENIENT,
    delimiter,
    to: ROWS_FOR_HEADER,
    skip_records_with_error: true,
  });
  const found = rows.flatMap((cells, index) => {
    const fields = cells.flatMap((cell) => fieldNamed(cell) ?? []);
    return fields.includes("content") ? [{ delimiter, row: index + 1, cells, known: fields.length }] : [];
  });
  const [first] = found;
  // A title such as "Notes" looks like the header of one column.
  return first && filled(first.cells) === 1 ? (found.find(({ cells }) => filled(cells) > 1) ?? first) : first;
}

export function headerIn(head: string): Header | undefined {
  const headers = DELIMITERS.flatMap((delimiter) => headerWith(delimiter, head) ?? []);
  return headers.sort((a, b) => b.known - a.known || filled(b.cells) - filled(a.cells))[0];
}

function namesOf(cells: string[]): string[] {
  const seen = new Set<string>();
  return cells.map((cell, index) => {
    const name = cell.trim() || `column ${index + 1}`;
    return seen.size < seen.add(name).size ? name : `${name} (${index + 1})`;
  });
}

function faultOf(error: unknown, path: string, row: number): unknown {
  const { code } = error as { code?: string };
  if (code === "CSV_QUOTE_NOT_CLOSED")
    return cutShort(path, `inside the quotes that open in row ${row}`, "Close them, or copy or export it again.");
  if (code !== TOO_LONG) return code?.includes("QUOTE") ? strayQuote(path, row) : error;
  const fault = `is past the limit of ${formatBytes(LIMITS.turnBytes)}. Look for a quote that is not closed.`;
  return new TenaxError("limit_exceeded", `${path}, row ${row}, ${fault}`);
}

function strayQuote(path: string, row: number): TenaxError {
  const remedy = "Put quotes around the whole cell, and double those inside it.";
  return new TenaxError("invalid_input", `${path}, row ${row}, has a cell whose quotes do not end with it. ${remedy}`);
}

/** A quote that opens a cell and is never closed takes the next rows with it, up to any other quote. */
function hasStrayQuote(cells: string[], raw: string): boolean {
  return cells.some((cell) => cell.startsWith('"') && /[\r\n]/.test(cell) && !raw.includes(cell.replaceAll('"', '""')));
}

/** The parser's own limit counts only what is in the cells, and would let it hold any number of empty ones. */
async function* boundedPieces(path: string): AsyncGenerator<string> {
  let unbroken = 0;
  for await (const piece of piecesOf(path)) {
    unbroken = /[\r\n]/.test(piece) ? 0 : unbroken + piece.length;
    if (unbroken > LIMITS.turnBytes) throw Object.assign(new Error(), { code: TOO_LONG });
    yield piece;
  }
}

async function* entriesOf(path: string, header: Header): AsyncGenerator<Entry> {
  const [names, { delimiter }] = [namesOf(header.cells), header];
  const parser = parse({ ...LENIENT, delimiter, raw: true, max_record_size: LIMITS.turnBytes });
  // The parser passes any error on to its reader.
  pipeline(boundedPieces(path), parser, () => {});
  let [row, isEven] = [0, true];
  try {
    for await (const { record: cells, raw } of parser as AsyncIterable<{ record: string[]; raw: string }>) {
      if (++row <= header.row || filled(cells) === 0 || raw.trim() === "```") continue;
      if (names.length > 1 && header.cells.every((name, index) => name === cells[index])) continue;
      if (hasStrayQuote(cells, raw)) throw strayQuote(path, row);
      const isShort = cells.length < names.length;
      if (isShort && isEven && !/[\r\n]$/.test(raw))
        throw cutShort(path, `inside row ${row}`, "Copy it again or, if it is whole, end it with a line break.");
      isEven &&= !isShort;
      const position = `row ${row}`;
      if (cells.length > names.length && filled(cells.slice(names.length)) > 0)
        yield { position, fault: `It has more cells than the header. Put quotes around text that has "${delimiter}".` };
      else if (TOTAL.test(cells[0] ?? "") && !raw.startsWith('"')) yield { position, fault: "It is a row of totals." };
      else yield { position, value: Object.fromEntries(cells.map((cell, at) => [names[at], unguarded(cell)])) };
    }
  } catch (error) {
    throw faultOf(error, path, parser.info.records + 1);
  }
}

export function csvSource(path: string, header: Header, options: ReadOptions): ImportSource {
  const isTabs = header.delimiter === "\t" && header.cells.length > 1;
  return listSource(isTabs ? "TSV" : "CSV", path, () => entriesOf(path, header), options);
}
