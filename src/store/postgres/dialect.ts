// PostgreSQL's side of the shared SQL store: its types, locks and access functions.
import { sql } from "kysely";
import { within } from "../../util/async.ts";
import { type Database, type Dialect, SCHEMA_LOCK, type SchemaDialect } from "../sql/dialect.ts";
import type { Connected } from "./driver.ts";
import { lockedOut } from "./errors.ts";
import { insertRows } from "./insert-rows.ts";
import { KEYWORD_SCHEMA, keywordIndex } from "./keyword-index.ts";
import type { Settings } from "./pipeline.ts";
import { VECTOR_SCHEMA, vectorIndex } from "./vector-index.ts";

function permits(name: string, grant: string): string[] {
  return [
    `create function ${name}(p_agent_id text, p_namespace_id text) returns boolean language sql stable as $$
      select exists (select 1 from namespaces where id = p_namespace_id and owner = p_agent_id)
        or exists (select 1 from grants where namespace_id = p_namespace_id and principal = p_agent_id and ${grant}) $$`,
    `create function ${name}(p_agent_id text, p_namespace_id uuid) returns boolean language sql stable as $$
      select ${name}(p_agent_id, cast(p_namespace_id as text)) $$`,
  ];
}

const MEMORIES = `returns table (id text, type text, content text, importance_score double precision,
  namespace_id text, namespace_name text, created_at timestamptz) language sql stable`;

/**
 * For those who query the database themselves. They answer as the engine does for a token of that principal with no
 * role and no admin rights, and run with the rights of whoever calls them.
 */
const ACCESS_FUNCTIONS = [
  ...permits("can_read_namespace", "true"),
  ...permits("can_write_namespace", "permission = 'write'"),
  `create function get_agent_memories(p_agent_id text, p_namespace_id text default null, p_limit integer default 100)
    ${MEMORIES} as $$
    select memories.id, type, content, importance, namespaces.id, name, cast(memories.created_at as timestamptz)
    from namespaces join memories on memories.namespace_id = namespaces.id
    where (p_namespace_id is null or namespaces.id = p_namespace_id) and can_read_namespace(p_agent_id, namespaces.id)
      and status = 'active'
      and (visibility = 'public' or principal = p_agent_id
        or (visibility = 'team' and can_write_namespace(p_agent_id, namespaces.id))
        or (visibility = 'system' and owner = p_agent_id))
    order by importance desc, at desc, memories.id desc limit p_limit $$`,
  `create function get_agent_memories(p_agent_id text, p_namespace_id uuid, p_limit integer default 100)
    ${MEMORIES} as $$ select * from get_agent_memories(p_agent_id, cast(p_namespace_id as text), p_limit) $$`,
];

// One writer for each namespace, among all servers. An entry takes its key under that lock, so within a namespace keys
// become visible in order, as on SQLite: whoever has read up to a key never misses a lower one.

const keyOf = (name: string) => sql`hashtextextended(${`tenax ${name}`}, 0)`;

/** Every write shares the schema's lock, so a migration never runs beside one. */
async function lock(transaction: Database, name: string): Promise<void> {
  const schema = name === SCHEMA_LOCK ? sql`` : sql`pg_advisory_xact_lock_shared(${keyOf(SCHEMA_LOCK)}),`;
  await sql`select ${schema} pg_advisory_xact_lock(${keyOf(name)})`.execute(transaction);
}

/** Writers queue here before they take a connection, or one busy namespace would fill the pool with waiters. */
function locksOver(db: Database, { location, lockTimeoutMs }: Settings): Dialect["locked"] {
  const queues = new Map<string, Promise<unknown>>();
  return (name, work) => {
    const earlier = queues.get(name);
    const run = async () => {
      if (earlier && !(await within(lockTimeoutMs, earlier))) throw lockedOut(location);
      return db.transaction().execute(async (transaction) => {
        await lock(transaction, name);
        return work(transaction);
      });
    };
    const result = run();
    const queue = Promise.allSettled([earlier, result]).then(() => {
      if (queues.get(name) === queue) queues.delete(name);
      return true;
    });
    queues.set(name, queue);
    return result;
  };
}

/** Columns as SQLite has them: text in the order of its bytes whatever the locale, and integers of 64 bits. */
function adapt(statement: string): string {
  if (!/^(?:create|alter) table /.test(statement)) return statement;
  return statement.replace(/ text\b/g, ' text collate "C"').replace(/ integer\b/g, " bigint");
}

function schemaDialect(): SchemaDialect {
  let isStamped = false;
  return {
    serialKey: "bigint generated always as identity primary key",
    clustered: "",
    dropsConstraints: true,
    searchIndexes: [...KEYWORD_SCHEMA, ...VECTOR_SCHEMA],
    accessFunctions: ACCESS_FUNCTIONS,
    adapt,
    async version(db) {
      // Asked first, because reading a table that is not there would abort the transaction.
      const stamp = sql`select 1 from pg_tables where tablename = 'tenax_format' and schemaname = any(current_schemas(false))`;
      isStamped ||= (await stamp.execute(db)).rows.length > 0;
      if (!isStamped) return 0;
      return (await sql<{ version: number }>`select version from tenax_format`.execute(db)).rows[0]?.version ?? 0;
    },
    async setVersion(db, version) {
      await sql`create table if not exists tenax_format (version integer primary key)`.execute(db);
      await sql`delete from tenax_format`.execute(db);
      await sql`insert into tenax_format values (${version})`.execute(db);
    },
  };
}

export function postgresDialect({ db }: Connected, settings: Settings): Dialect {
  return {
    schema: schemaDialect(),
    keywords: keywordIndex,
    vectors: vectorIndex,
    insertRows,
    among: (column, values) => sql`${sql.ref(column)} = any(${values})`,
    holds: (text, pattern) => sql`${text} ~ ${pattern}`,
    locked: locksOver(db, settings),
    space: async () => (await import("./repair.ts")).postgresSpace(db),
    snapshot: (work) =>
      db.transaction().execute(async (transaction) => {
        await sql`set transaction isolation level repeatable read, read only`.execute(transaction);
        // Whoever reads the export may be slow.
        await sql`set local idle_in_transaction_session_timeout = 0`.execute(transaction);
        return work(transaction);
      }),
    async describe() {
      const { rows } = await sql<{ engine: string; bytes: number }>`
        select 'PostgreSQL ' || split_part(current_setting('server_version'), ' ', 1) || ', pgvector ' || extversion as engine,
               pg_database_size(current_database()) as bytes
        from pg_extension where extname = 'vector'`.execute(db);
      return { engine: "PostgreSQL", bytes: 0, ...rows[0], location: settings.location };
    },
    async repair() {
      return (await import("./repair.ts")).postgresRepair(db, this);
    },
    close: () => db.destroy(),
  };
}
