// What the SQL repositories share: their base class, and reading and writing rows in batches.
import type { InsertObject, SelectQueryBuilder } from "kysely";
import type { Database, Scope } from "./dialect.ts";
import type { Tables as StoreTables } from "./tables.ts";

/** Well within either database's limit on parameters, and few enough sizes for the statements to be reused. */
const ROWS_PER_INSERT = 50;
export const PAGE = 500;

export function* inChunks<Row>(rows: readonly Row[]): Generator<Row[]> {
  for (let start = 0; start < rows.length; start += ROWS_PER_INSERT) yield rows.slice(start, start + ROWS_PER_INSERT);
}

export async function insertAll<Table extends keyof StoreTables>(
  db: Database,
  table: Table,
  rows: readonly InsertObject<StoreTables, Table>[],
  { ignoreRepeats = false } = {},
): Promise<void> {
  for (const chunk of inChunks(rows)) {
    const insert = db.insertInto(table).values(chunk);
    await (ignoreRepeats ? insert.onConflict((conflict) => conflict.doNothing()) : insert).execute();
  }
}

export async function countOf<Tables, Table extends keyof Tables>(
  query: SelectQueryBuilder<Tables, Table, object>,
): Promise<number> {
  const rows = await query.select((eb) => eb.fn.countAll().as("count")).execute();
  // PostgreSQL's driver gives a count as a string.
  return Number((rows[0] as { count: number | string }).count);
}

export function withoutNamespace<Row extends { namespaceId: string }>({
  namespaceId,
  ...rest
}: Row): Omit<Row, "namespaceId"> {
  return rest;
}

/** Asks for the page after the last row, until one is empty. */
export async function* paged<Row>(after: (last: Row | undefined) => Promise<Row[]>): AsyncGenerator<Row[]> {
  for (let page = await after(undefined); page.length > 0; page = await after(page.at(-1))) yield page;
}

/** One kind of record, in one namespace. */
export class Repository {
  protected readonly scope: Scope;

  constructor(scope: Scope) {
    this.scope = scope;
  }
}
