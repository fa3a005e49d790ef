// Memories as CSV, with cells that a spreadsheet will not run. `tenax import` reads it back.
import { stringify } from "csv-stringify/sync";
import type { Memory } from "../../model/memory.ts";

/** Apostrophes that were typed count too, so that taking one off always gives back what was written. */
const LIKE_A_FORMULA = /^'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠])/;
const BETWEEN_LABELS = /[,;|\n]/;
const LISTED = /"[^"]{0,500}"(?=\s*(?:,|$))|'[^']{0,500}'(?=\s*(?:,|$))|[^,;|\s][^,;|\n]*/g;

function guarded(text: string): string {
  return LIKE_A_FORMULA.test(text) ? `'${text}` : text;
}

export function unguarded(cell: string): string {
  return cell.startsWith("'") && LIKE_A_FORMULA.test(cell) ? cell.slice(1) : cell;
}

export function labelsIn(cell: string): unknown[] {
  const list = /^\s*\[(.*)\]\s*$/s.exec(cell)?.[1];
  try {
    if (list !== undefined) return JSON.parse(cell);
  } catch {
    // YAML and Python write their lists with other quotes, or none.
  }
  const labels = list === undefined ? cell.split(BETWEEN_LABELS) : (list.match(LISTED) ?? []);
  return labels.map((label) => (list ? label.trim().replace(/^(["'])(.*)\1$/, "$2") : label.trim())).filter(Boolean);
}

/** With commas between them, or as JSON where that would be read otherwise. */
function cellOfLabels(labels: readonly string[]): string {
  const isPlain = labels.every((label) => !BETWEEN_LABELS.test(label) && !label.startsWith("["));
  return isPlain ? labels.join(", ") : JSON.stringify(labels);
}

/** The text is first, since only there do its quotes hold in a spreadsheet that expects semicolons. */
const COLUMNS: Record<string, (memory: Memory) => string | number | null> = {
  content: ({ content }) => content,
  project: ({ namespace }) => namespace,
  category: ({ category }) => category,
  status: ({ status }) => status,
  date: ({ at }) => at,
  tags: ({ tags }) => cellOfLabels(tags),
  type: ({ type }) => type,
  importance: ({ importance }) => importance,
  confidence: ({ confidence }) => confidence,
  pinned: ({ pinned }) => String(pinned),
  visibility: ({ visibility }) => visibility,
  agent: ({ agent }) => agent,
  created_at: ({ createdAt }) => createdAt,
  updated_at: ({ updatedAt }) => updatedAt,
  valid_until: ({ validUntil }) => validUntil,
  id: ({ id }) => id,
  superseded_by: ({ supersededBy }) => supersededBy,
  metadata: ({ metadata }) => (Object.keys(metadata).length > 0 ? JSON.stringify(metadata) : null),
};

const ROWS_AT_ONCE = 200;

/** It starts with a byte order mark, without which Excel does not read UTF-8. */
export async function* csvOf(memories: AsyncIterable<Memory>): AsyncIterable<string> {
  yield stringify([Object.keys(COLUMNS)], { bom: true, record_delimiter: "windows" });
  const cells = Object.values(COLUMNS);
  const rows: unknown[][] = [];
  const written = (): string =>
    stringify(rows.splice(0), { record_delimiter: "windows", quoted_string: true, cast: { string: guarded } });
  for await (const memory of memories)
    if (rows.push(cells.map((cell) => cell(memory))) >= ROWS_AT_ONCE) yield written();
  if (rows.length > 0) yield written();
}
