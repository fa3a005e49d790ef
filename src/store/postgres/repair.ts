// Checks, repairs and compacts a PostgreSQL store.
import { setTimeout } from "node:timers/promises";
import { sql } from "kysely";
import type { RawRow, Sizes } from "../maintenance.ts";
import { postingOf, termSetOf } from "../search-index.ts";
import {
  type Database,
  type Dialect,
  MODULUS,
  type RepairDialect,
  type Scope,
  type Space,
  type TokenChecksum,
} from "../sql/dialect.ts";
import { entryPages, paged } from "../sql/repair/derived.ts";
import { SLOW } from "../sql/repair/queries.ts";
import { NAMESPACED_TABLES } from "../sql/tables.ts";

const ROWS_PER_PAGE = 2000;
const FIRST_UUID = "00000000-0000-0000-0000-000000000000";

function checksums(db: Database): AsyncGenerator<TokenChecksum[]> {
  return paged<TokenChecksum & { shelf: string; term: string }>(async (last) => {
    const page = sql<TokenChecksum & { shelf: string; term: string }>`${SLOW}
      select namespace_id as "group", shelf, term, shelf || ' ' || term as token, count(*) as count,
             cast(sum(posting) % ${sql.lit(MODULUS)} as bigint) as sum
      from keywords where (namespace_id, shelf, term) > (${last?.group ?? FIRST_UUID}, ${last?.shelf ?? ""}, ${last?.term ?? ""})
      group by namespace_id, shelf, term order by namespace_id, shelf, term limit ${sql.lit(ROWS_PER_PAGE)}`;
    return (await page.execute(db)).rows;
  });
}

async function* badVectors({ db, namespaceId }: Scope): AsyncGenerator<{ key: number; model: string }[]> {
  const { rows: models } = await sql<{ model: string; usual: number }>`${SLOW}
    select model, mode() within group (order by dimensions) as usual from vectors
    where namespace_id = ${namespaceId} group by model`.execute(db);
  for (const { model, usual } of models) {
    yield* paged<{ key: number; model: string }>(async (last) => {
      const page = sql<{ key: number; model: string }>`${SLOW} select key, model from vectors
        where namespace_id = ${namespaceId} and model = ${model} and key > ${last?.key ?? -1}
          and (dimensions <> ${usual} or vector_dims(embedding) <> greatest(dimensions, width) or not exists (
            select 1 from entries where entries.key = vectors.key and entries.namespace_id = vectors.namespace_id
              and entries.shelf = vectors.shelf))
        order by key limit ${sql.lit(ROWS_PER_PAGE)}`;
      return (await page.execute(db)).rows;
    });
  }
}

async function invalidIndexes(db: Database): Promise<string[]> {
  const { rows } = await sql<{ name: string }>`select cast(cast(indexrelid as regclass) as text) as name
    from pg_index where not indisvalid and pg_table_is_visible(indrelid)`.execute(db);
  return rows.map(({ name }) => name);
}

export function postgresRepair(db: Database, dialect: Dialect): RepairDialect {
  return {
    snapshot: (work) =>
      dialect.snapshot(async (snapshot) => {
        // So that a page of facet counts comes from the index, and does not read the whole table.
        await sql`set local enable_hashagg = off`.execute(snapshot);
        return work(snapshot);
      }),
    verify: async (snapshot) => (await invalidIndexes(snapshot)).map((name) => `the index ${name} is invalid`),
    async reindex() {
      for (const name of await invalidIndexes(db)) await sql`${SLOW} reindex index ${sql.raw(name)}`.execute(db);
    },
    async parts() {
      const { rows } = await sql<Sizes["parts"][number]>`
        select part.relname as name, coalesce(owner.relname, part.relname) as "table", part.relkind = 'i' as is_index,
               pg_table_size(part.oid) as bytes
        from pg_class as part left join pg_index on indexrelid = part.oid left join pg_class as owner on owner.oid = indrelid
        where part.relkind in ('r', 'i')
          and part.relnamespace = (select relnamespace from pg_class where oid = cast('tenax_format' as regclass))
        order by bytes desc, name`.execute(db);
      return rows;
    },
    groupOf: (namespaceId) => namespaceId,
    tokensOf: (_, entry) => [...termSetOf(entry)].flatMap((term) => (term ? `${entry.shelf} ${term}` : [])),
    checksums,
    rebuildKeywords: (namespaceId) =>
      dialect.locked(namespaceId, async (transaction) => {
        await sql`${SLOW} delete from keywords where namespace_id = ${namespaceId}`.execute(transaction);
        for await (const entries of entryPages(transaction, namespaceId)) {
          const rows = entries.map((entry) => ({ posting: postingOf(entry), shelf: entry.shelf, terms: entry.terms }));
          await sql`insert into keywords (posting, namespace_id, shelf, term)
            select distinct posting, cast(${namespaceId} as uuid), shelf, term
            from json_to_recordset(cast(cast(${JSON.stringify(rows)} as text) as json)) as entry (posting bigint, shelf text, terms text),
                 string_to_table(terms, ' ') as term
            where term <> ''`.execute(transaction);
        }
      }),
    vectorDimensions: sql`dimensions`,
    vectorBytes: sql`pg_column_size(embedding)`,
    badVectors,
    async postingsOf(snapshot, namespaceId, entry) {
      const { rows } = await sql<RawRow>`select term as token, posting from keywords
        where namespace_id = ${namespaceId} and shelf = ${entry.shelf} and posting = ${postingOf(entry)}
          and term = any(cast(${[...termSetOf(entry)]} as text[]))`.execute(snapshot);
      return rows;
    },
  };
}

const TABLES = [...NAMESPACED_TABLES, "namespaces", "keywords", "vectors", "receipts"];
const TRIES = 20;
const PAUSE_MS = 100;

const NOT_WIPED =
  "PostgreSQL keeps deleted rows in its files until `tenax compact` rewrites them. Its WAL, replicas and dumps are out of reach.";

async function fileOf(db: Database, table: string): Promise<unknown> {
  const { rows } = await sql<{
    file: unknown;
  }>`select pg_relation_filenode(cast(${table} as regclass)) as file`.execute(db);
  return rows[0]?.file;
}

/** Waiting for the table's lock would hold up every query behind it. A table that is passed over raises no error. */
async function rewrite(db: Database, table: string): Promise<boolean> {
  const before = await fileOf(db, table);
  for (let tries = 0; tries < TRIES; tries++) {
    // The planner's statistics hold samples of each column.
    await sql`/* slow */ vacuum (full, analyze, skip_locked) ${sql.table(table)}`.execute(db);
    if ((await fileOf(db, table)) !== before) return true;
    await setTimeout(PAUSE_MS);
  }
  return false;
}

export function postgresSpace(db: Database): Space {
  return {
    // A rewrite stops the whole team for as long as it takes, so it is the operator's choice.
    wipe: async () => ({ wiped: false, warnings: [NOT_WIPED] }),
    async compact() {
      const left: string[] = [];
      for (const table of TABLES) if (!(await rewrite(db, table))) left.push(table);
      const warning = `PostgreSQL did not rewrite ${left.join(", ")}. Run it again as the tables' owner, when they are not in use.`;
      return { wiped: left.length === 0, warnings: left.length > 0 ? [warning] : [] };
    },
    async dropKeywords({ db: transaction, namespaceId }) {
      await sql`/* slow */ delete from keywords where namespace_id = ${namespaceId}`.execute(transaction);
    },
  };
}
