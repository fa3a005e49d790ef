// Reads the rows of a PostgreSQL dump, and stages them by table.
import { TenaxError } from "../../../model/errors.ts";
import { formatBytes } from "../../../model/limits.ts";
import { piecesOf } from "../../text.ts";
import { namesOf, objectOf, type Row, textOf } from "../cells.ts";
import type { DiskMap, Scratch } from "../scratch.ts";

const LONGEST_STATEMENT = 64 * 1024 * 1024;
const MARK = /^-- PostgreSQL database (cluster )?dump( complete)?$/;

type Value = string | null;

interface Table {
  schema: string;
  name: string;
  columns?: string[];
}

/** Gathers lines into statements. A semicolon inside a text or a function's body ends none. */
class Statements {
  length = 0;
  #lines: string[] = [];
  #closer: string | undefined;

  add(line: string): string | undefined {
    this.#lines.push(line);
    this.length += line.length + 1;
    const opener = /--|['"]|\$\w{0,63}\$/g;
    for (;;) {
      if (this.#closer) {
        const end = line.indexOf(this.#closer, opener.lastIndex);
        if (end < 0) return undefined;
        opener.lastIndex = end + this.#closer.length;
      }
      this.#closer = opener.exec(line)?.[0];
      if (this.#closer === "--") this.#closer = undefined;
      if (!this.#closer) break;
    }
    if (!line.endsWith(";")) return undefined;
    const statement = this.#lines.join("\n");
    this.#lines = [];
    this.length = 0;
    return statement;
  }
}

const NAME = '"[^"]{1,200}"|[^\\s."(]{1,200}';
const HEADING = new RegExp(`^(COPY|INSERT INTO|CREATE TABLE) (?:(${NAME})\\.)?(${NAME}) *`);
const unquoted = (name: string): string => name.trim().replaceAll('"', "");

function headingOf(statement: string): { verb: string; table: Table; rest: string } | undefined {
  const [heading, verb, schema = "public", name] = HEADING.exec(statement) ?? [];
  if (!heading || !verb || !name) return undefined;
  const table = { schema: unquoted(schema), name: unquoted(name) };
  const rest = statement.slice(heading.length);
  if (verb === "CREATE TABLE" || !rest.startsWith("(")) return { verb, table, rest };
  const end = rest.indexOf(")");
  return { verb, table: { ...table, columns: rest.slice(1, end).split(",").map(unquoted) }, rest: rest.slice(end + 1) };
}

/** pg_dump writes one column to a line, and leaves out those that a label of Apache AGE inherits. */
function columnsCreated(body: string): string[] {
  if (/\nINHERITS \(.{0,200}_ag_label_edge"?\)/.test(body)) return ["id", "start_id", "end_id", "properties"];
  if (/\nINHERITS \(.{0,200}_ag_label_vertex"?\)/.test(body)) return ["id", "properties"];
  return [...body.matchAll(/^ {4}(?!CONSTRAINT )(\S+) /gm)].map(([, name]) => unquoted(name as string));
}

const ESCAPES: Record<string, string> = { b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };

/** COPY never writes an octal or a hexadecimal escape. */
function copiedValues(line: string): Value[] {
  return line
    .split("\t")
    .map((cell) => (cell === "\\N" ? null : cell.replace(/\\(.)/gs, (_, letter) => ESCAPES[letter] ?? letter)));
}

function endOfText(sql: string, start: number): number {
  let end = sql.indexOf("'", start);
  while (end >= 0 && sql[end + 1] === "'") end = sql.indexOf("'", end + 2);
  return end < 0 ? sql.length : end;
}

/** The rows of `VALUES (…), (…)`. */
function* insertedRows(sql: string): Iterable<Value[]> {
  const token = /[()']|[^\s(),']+/g;
  let values: Value[] | undefined;
  for (let word = token.exec(sql)?.[0]; word; word = token.exec(sql)?.[0]) {
    if (word === "(") values = [];
    else if (word === ")") {
      yield values ?? [];
      values = undefined;
    } else if (word === "'") {
      const end = endOfText(sql, token.lastIndex);
      values?.push(sql.slice(token.lastIndex, end).replaceAll("''", "'"));
      token.lastIndex = end + 1;
    } else values?.push(word === "NULL" || word === "DEFAULT" ? null : word);
  }
  if (values) yield [];
}

/** The items of an array of one dimension, such as `{api,"order api"}`. */
export function arrayItems(value: unknown): string[] {
  if (typeof value !== "string") return [];
  return [...value.matchAll(/"((?:[^"\\]|\\.){0,1000})"|[^{},"]+/gs)]
    .filter(([item]) => item !== "NULL")
    .map(([item, inQuotes]) => inQuotes?.replace(/\\(.)/gs, "$1") ?? item);
}

interface DumpedRow {
  table: Table;
  line: number;
  row: Record<string, Value>;
}

function refusal(message: string): TenaxError {
  return new TenaxError("invalid_input", `${message} Make it again with \`pg_dump -f dump.sql vex_memory\`.`);
}

const tooLong = (path: string): TenaxError =>
  refusal(`${path} has a row or a statement past the limit of ${formatBytes(LONGEST_STATEMENT)}.`);

/** Split at line feeds alone, since an INSERT holds a carriage return as it is. */
async function* linesOf(path: string): AsyncIterable<string[]> {
  let unfinished = "";
  for await (const piece of piecesOf(path)) {
    const lines = piece.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() as string;
    if (unfinished.length > LONGEST_STATEMENT) throw tooLong(path);
    yield lines;
  }
  yield [unfinished];
}

/** Returns the names of the tables that the dump has, with or without rows. */
async function readDump(
  path: string,
  isWanted: (table: Table) => boolean,
  take: (row: DumpedRow) => void,
): Promise<Set<string>> {
  const statements = new Statements();
  const created = new Map<string, string[]>();
  const tables = new Set<string>();
  let copying: Table | undefined;
  let line = 0;
  let statementLine = 0;
  let unfinishedDumps = 0;
  // A dump that went through a terminal has CRLF throughout. In any other a carriage return is data.
  let hasCrlf: boolean | undefined;

  const add = (table: Table, values: Value[], at: number): void => {
    const columns = table.columns ?? created.get(table.name);
    if (!columns) throw refusal(`${path} does not name its columns, as --inserts with --data-only leaves them out.`);
    if (values.length !== columns.length)
      throw refusal(`${path} is damaged or cut short: line ${at} does not have ${columns.length} values.`);
    take({ table, line: at, row: Object.fromEntries(columns.map((name, i) => [name, values[i] as Value])) });
  };

  const run = (statement: string): void => {
    const heading = headingOf(statement);
    if (!heading) return;
    const { verb, table, rest } = heading;
    tables.add(table.name);
    if (verb === "COPY") copying = table;
    else if (verb === "CREATE TABLE") created.set(table.name, columnsCreated(rest));
    else if (isWanted(table)) for (const values of insertedRows(rest)) add(table, values, statementLine);
  };

  for await (const lines of linesOf(path)) {
    for (const raw of lines) {
      line++;
      hasCrlf ??= raw.endsWith("\r");
      const text = hasCrlf && raw.endsWith("\r") ? raw.slice(0, -1) : raw;
      if (copying) {
        if (text === "\\.") copying = undefined;
        else if (isWanted(copying)) add(copying, copiedValues(text), line);
        continue;
      }
      if (statements.length === 0) {
        const mark = MARK.exec(text);
        if (mark) unfinishedDumps += mark[2] ? -1 : 1;
        if (/^(?:--|\\|\s*$)/.test(text)) continue;
        statementLine = line;
      }
      const statement = statements.add(text);
      if (statements.length > LONGEST_STATEMENT) throw tooLong(path);
      if (statement) run(statement);
    }
  }
  if (unfinishedDumps > 0) throw refusal(`${path} is cut short: it lacks the closing "dump complete".`);
  return tables;
}

const TABLES = [
  "memory_namespaces",
  "memory_nodes",
  "entities",
  "memory_relations",
  "memory_conflicts",
  "memory_feedback",
] as const;
const MENTIONS = "memory_entity_mentions";
/** Apache AGE keeps a graph as a schema, with a table for each label. */
const GRAPH = "memory_graph";

export interface Staged {
  row: Row;
  position: string;
}

export type Tables = Record<(typeof TABLES)[number], DiskMap<Staged>> & {
  /** The ids of the entities that a memory mentions. */
  mentions: DiskMap<string[]>;
  /** The memory that a vertex stands for. */
  vertices: DiskMap<string>;
  edges: DiskMap<Staged & { label: string }>;
};

function isWanted({ schema, name }: Table): boolean {
  return schema === GRAPH || name === MENTIONS || TABLES.some((table) => table === name);
}

function stage(tables: Tables, { table, line, row: { embedding, ...row } }: DumpedRow): void {
  const staged = { row, position: `${table.name}, line ${line}` };
  const id = String(table.name === "memory_namespaces" ? row.namespace_id : row.id);
  if (table.schema === GRAPH) {
    if ("start_id" in row) tables.edges.set(id, { ...staged, label: table.name });
    else tables.vertices.set(id, textOf(objectOf(row.properties)?.id) ?? "");
  } else if (table.name === MENTIONS) {
    const memory = String(row.memory_id);
    tables.mentions.set(memory, namesOf([...(tables.mentions.get(memory) ?? []), row.entity_id]));
  } else {
    const rows = tables[table.name as (typeof TABLES)[number]];
    // A repeated id is for the engine to report.
    rows.set(rows.get(id) ? `${id} ${line}` : id, staged);
  }
}

/** A dump's tables come in any order, so they are staged on disk and joined there. */
export async function stagedTables(path: string, scratch: Scratch): Promise<Tables> {
  const names = [...TABLES, "mentions", "vertices", "edges"];
  const tables = Object.fromEntries(names.map((name) => [name, scratch.map()])) as Tables;
  const present = await readDump(path, isWanted, (row) => stage(tables, row));
  if (present.has("memory_nodes")) return tables;
  throw new TenaxError(
    "invalid_input",
    `${path} is a dump of PostgreSQL without Vex Memory's table memory_nodes. Dump the database vex_memory.`,
  );
}
