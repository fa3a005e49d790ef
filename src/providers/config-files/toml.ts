// Adds, changes and removes one table of a TOML file. No markers frame it, since the host adds tables of its own.
import { parseDocument, patch, stringify, type TomlDocument } from "@decimalturn/toml-patch";
import { type Fields, fieldsOf } from "../../util/json.ts";
import { type Editable, isSame, unfit } from "./draft.ts";
import { appendParagraph, cutParagraph } from "./text.ts";

type TableName = readonly [group: string, name: string];

function documentOf({ path, text }: Editable): { cst: TomlDocument["cst"]; values: Fields } {
  try {
    const document = parseDocument(text);
    return { cst: document.cst, values: document.toJsObject };
  } catch (error) {
    // The parser's message quotes the text, secrets and all.
    const { line } = fieldsOf(error);
    throw unfit(path, `is not valid TOML${typeof line === "number" ? ` on line ${line}` : ""}`);
  }
}

export function readToml(file: Editable): Fields {
  return documentOf(file).values;
}

function withTable(values: Fields, [group, name]: TableName, table: Fields | undefined): Fields {
  return { ...values, [group]: { ...fieldsOf(values[group]), [name]: table } };
}

/** Takes the new text only if it means the old one with that table changed. */
function commit(file: Editable, text: string, at: TableName, table: Fields | undefined): void {
  const expected = withTable(readToml(file), at, table);
  try {
    const values = readToml({ ...file, text });
    if (isSame({ [at[0]]: {}, ...values }, expected)) {
      file.text = text;
      return;
    }
  } catch {
    // An inline table cannot be added to.
  }
  throw unfit(file.path, `must have each of its ${at[0]} as a table of its own, such as [${at.join(".")}]`);
}

/** Where the table and each of its subtables are, from the header to the last row. */
function spansOf(file: Editable, at: TableName): { start: number; end: number }[] {
  const lines = [...file.text.matchAll(/(?<=^|\n)[^\r\n]*/g)];
  return documentOf(file).cst.flatMap((block) => {
    if (!("items" in block) || !at.every((part, index) => block.key.item.value[index] === part)) return [];
    const lastRow = block.items.filter((item) => "key" in item).at(-1) ?? block.key;
    const [first, last] = [lines[block.key.loc.start.line - 1], lines[lastRow.loc.end.line - 1]];
    return first && last ? { start: first.index, end: last.index + last[0].length } : [];
  });
}

function textWith(file: Editable, at: TableName, table: Fields): string {
  const spans = spansOf(file, at);
  const [first, last] = [spans[0], spans.at(-1)];
  if (!first || !last) {
    const rows = stringify(table, { inlineTableStart: 0, bracketSpacing: false }).trimEnd();
    return appendParagraph(file.text, `[${at.join(".")}]\n${rows}`);
  }
  // Given the whole file, the library would also tidy the spacing elsewhere.
  const text = file.text.slice(first.start, last.end);
  const patched = patch(text, withTable(readToml({ ...file, text }), at, table));
  return file.text.slice(0, first.start) + patched + file.text.slice(last.end);
}

export function putTable(file: Editable, at: TableName, table: Fields): void {
  if (!isSame(fieldsOf(readToml(file)[at[0]])[at[1]], table)) commit(file, textWith(file, at, table), at, table);
}

export function removeTable(file: Editable, at: TableName): void {
  const text = spansOf(file, at).reduceRight((rest, { start, end }) => cutParagraph(rest, start, end), file.text);
  commit(file, text, at, undefined);
}
