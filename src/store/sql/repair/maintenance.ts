// The SQL store's maintenance: sizes, raw rows, audit and repair.
import { type RawBuilder, sql } from "kysely";
import type { Maintenance, RawRow, Sizes } from "../../maintenance.ts";
import type { Database, Dialect, RepairDialect } from "../dialect.ts";
import { nextGeneration } from "../erasure.ts";
import { audit } from "./audit.ts";
import type { FiledEntry } from "./derived.ts";
import { countRows, SLOW } from "./queries.ts";
import { rebuild, underLock } from "./rebuild.ts";

const MOST_ROWS = 1000;
const RECORD_TABLES = ["memories", "turns", "sessions", "links", "conflicts", "namespaces"];

/** PostgreSQL gives a sum as text. */
function withNumbers<Row extends object>(rows: Row[], ...columns: (keyof Row)[]): Row[] {
  return rows.map((row) => ({ ...row, ...Object.fromEntries(columns.map((column) => [column, Number(row[column])])) }));
}

async function sizes(db: Database, repair: RepairDialect): Promise<Sizes> {
  const own = (table: string, value: string) =>
    sql`(select ${sql.raw(value)} from ${sql.table(table)} where namespace_id = namespaces.id)`;
  const textOf = (table: string) => own(table, "coalesce(sum(octet_length(content)), 0)");
  const namespaces = await sql<Sizes["namespaces"][number]>`${SLOW}
    select name, owner, ${own("memories", "count(*)")} as memories, ${own("turns", "count(*)")} as turns,
           ${textOf("memories")} + ${textOf("turns")} as text_bytes
    from namespaces order by text_bytes desc, name`.execute(db);
  const models = await sql<Sizes["models"][number]>`${SLOW}
    select model, max(${repair.vectorDimensions}) as dimensions, count(*) as vectors, sum(${repair.vectorBytes}) as bytes
    from vectors where ${repair.vectorBytes} is not null group by model order by model`.execute(db);
  return {
    parts: await repair.parts(),
    namespaces: withNumbers(namespaces.rows, "memories", "turns", "textBytes"),
    models: withNumbers(models.rows, "dimensions", "vectors", "bytes"),
  };
}

async function rowsOf(db: Database, repair: RepairDialect, id: string): Promise<Record<string, RawRow[]>> {
  const found: Record<string, RawRow[]> = {};
  const collect = async (table: string, where: RawBuilder<unknown>, columns: RawBuilder<unknown> = sql`*`) => {
    const { rows } = await sql<RawRow>`${SLOW} select ${columns} from ${sql.table(table)} where ${where}
      limit ${sql.lit(MOST_ROWS)}`.execute(db);
    if (rows.length > 0) found[table] = [...(found[table] ?? []), ...rows];
  };
  for (const table of RECORD_TABLES) await collect(table, sql`id = ${id}`);
  await collect("entries", sql`record = ${id}`);
  const [record] = Object.values(found).flat();
  if (!record) return found;

  const own = sql`namespace_id = ${record.namespaceId ?? id}`;
  const entry = found.entries?.[0] as FiledEntry | undefined;
  if (entry) {
    found.keywords = await repair.postingsOf(db, entry.namespaceId, entry);
    const shape = sql`key, model, shelf, ${repair.vectorDimensions} as dimensions, ${repair.vectorBytes} as bytes`;
    await collect("vectors", sql`key = ${entry.key}`, shape);
  }
  if (found.memories) {
    for (const table of ["labels", "revisions", "feedback"]) await collect(table, sql`${own} and memory_id = ${id}`);
    for (const [table, end] of [
      ["links", "source"],
      ["links", "target"],
      ["conflicts", "older"],
      ["conflicts", "newer"],
    ] as const)
      await collect(table, sql`${own} and ${sql.ref(end)} = ${id}`);
  }
  await collect("changes", sql`${own} and record_id = ${id} order by number`);
  return found;
}

export async function maintenanceOf(db: Database, dialect: Dialect): Promise<Maintenance> {
  const repair = await dialect.repair();
  return {
    audit: () => audit(dialect, repair),
    repair: (fault, now) => rebuild(db, dialect, repair, fault, now),
    dropVectors: (namespaceId, which) =>
      underLock({ db, dialect, namespaceId }, async (locked) => {
        const model = "of" in which ? sql`model = ${which.of}` : sql`model <> ${which.except}`;
        const rows = sql`from vectors where namespace_id = ${namespaceId} and ${model}`;
        const count = await countRows(locked.db, sql`${rows} and ${repair.vectorBytes} is not null`);
        await sql`${SLOW} delete ${rows}`.execute(locked.db);
        // Other processes learn of deleted vectors in no other way.
        if (count > 0) await nextGeneration(locked.db);
        return count;
      }),
    sizes: () => sizes(db, repair),
    rowsOf: (id) => repair.snapshot((snapshot) => rowsOf(snapshot, repair, id)),
  };
}
