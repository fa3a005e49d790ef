import { statSync } from "node:fs";
import { sql } from "kysely";
import { USES_BUILT_IN_SQLITE } from "../../providers/system/sqlite.ts";
import type { BulkInsert, Database, Dialect, SchemaDialect } from "../sql/dialect.ts";
import { executeMany } from "./driver.ts";
import { corruptStore } from "./errors.ts";
import { KEYWORD_SCHEMA, keywordIndex } from "./keyword-index.ts";
import { SqliteVectorIndex, VECTOR_SCHEMA } from "./vector-index.ts";

/** "TNAX", in the file's header. */
export const APPLICATION_ID = 0x544e4158;

/**
 * Left to itself the planner takes "namespace_id = ?" to match ten rows, and reads a whole namespace to fetch a few
 * ids. Fixed statistics correct that, and give a store the same plans at every size.
 */
const PLANNER_STATISTICS = [
  "analyze sqlite_schema",
  "delete from sqlite_stat1",
  // A row's numbers are the rows in all, then those that match its first column, its first two, and so on.
  // A partial index is the smaller, or a scan of one that covers the query would seem to beat it.
  `insert into sqlite_stat1
   select owner.name, list.name,
          iif(list.partial, '10000 ', '1000000 ') || group_concat(
            iif(part.name in ('namespace_id', 'project_id', 'model', 'shelf', 'kind', 'status'), iif(list.partial, 1000, 100000), 2), ' ')
   from sqlite_schema as owner, pragma_index_list(owner.name) as list, pragma_index_info(list.name) as part
   where owner.type = 'table'
   group by list.name having max(part.seqno = 0 and part.name in ('namespace_id', 'project_id'))`,
  "analyze sqlite_schema",
];

async function scalar<Value>(db: Database, query: string): Promise<Value> {
  const { rows } = await sql.raw<Record<string, Value>>(query).execute(db);
  return Object.values(rows[0] ?? {})[0] as Value;
}

function schemaDialect(path: string): SchemaDialect {
  return {
    serialKey: "integer primary key autoincrement",
    clustered: "without rowid",
    dropsConstraints: false,
    searchIndexes: [...KEYWORD_SCHEMA, ...VECTOR_SCHEMA],
    accessFunctions: [],
    adapt: (statement) => statement,
    async version(db) {
      // One statement, so that it sees another process's first migration whole or not at all.
      const version = await scalar<number | null>(
        db,
        `select user_version from pragma_user_version, pragma_application_id
         where application_id = ${APPLICATION_ID} or not exists (select 1 from sqlite_schema)`,
      );
      if (typeof version !== "number") throw corruptStore(path, "it is another program's database");
      return version;
    },
    async setVersion(db, version) {
      const stamp = [`pragma application_id = ${APPLICATION_ID}`, `pragma user_version = ${version}`];
      for (const statement of [...stamp, ...PLANNER_STATISTICS]) await sql.raw(statement).execute(db);
    },
  };
}

/** One at a time: for a statement of several rows SQLite first copies each page that it changes to a statement journal. */
function insertRows(db: Database, { columns, rows, from }: BulkInsert): Promise<void> {
  function* parameterSets(): Generator<unknown[]> {
    for (const row of rows) yield columns.map((column) => row[column] ?? null);
  }
  return executeMany(db, from(sql`values (${sql.join(columns.map(() => null))})`), parameterSets());
}

/** `file` is where the data is, if not at `path`. A database in memory has none. */
export function sqliteDialect(db: Database, path: string, file: string | null = path): Dialect {
  const files = [path, `${path}-wal`];
  return {
    schema: schemaDialect(path),
    keywords: keywordIndex,
    vectors: new SqliteVectorIndex(),
    insertRows,
    among: (column, values) => sql`${sql.ref(column)} in (select value from json_each(${values}))`,
    holds: (text, pattern) => sql`${text} regexp ${pattern}`,
    // A transaction already holds the one write lock of the whole file.
    locked: (_name, work) => db.transaction().execute(work),
    async space() {
      return (await import("./repair.ts")).sqliteSpace(db, this);
    },
    snapshot: (work) =>
      db.connection().execute(async (connection) => {
        await sql`begin deferred`.execute(connection);
        return work(connection).finally(() => sql`rollback`.execute(connection));
      }),
    async describe() {
      const version = await scalar<string>(db, "select sqlite_version()");
      const bytes = files.reduce((sum, file) => sum + (statSync(file, { throwIfNoEntry: false })?.size ?? 0), 0);
      return { engine: `SQLite ${version}${USES_BUILT_IN_SQLITE ? " (built in)" : ""}`, location: path, bytes };
    },
    async close() {
      // SQLite's own checkpoint comes only when the last process closes. One that fails loses nothing: the log stays.
      await scalar(db, "pragma wal_checkpoint(truncate)").catch(() => {});
      await db.destroy();
    },
    repair: async () => (await import("./repair.ts")).sqliteRepair(db, path, file),
  };
}
