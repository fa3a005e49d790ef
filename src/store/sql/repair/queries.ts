// The faults that one statement finds. Checking counts its rows, and repairing changes the same ones.
import { type RawBuilder, sql } from "kysely";
import { ENTITY_PREFIX } from "../../../model/link.ts";
import type { Database } from "../dialect.ts";
import { FACET_KEY, facetCountsOf } from "../facet-counts.ts";

/** Lifts PostgreSQL's driver's time limit, for a statement that takes as long as its table is large. */
export const SLOW = sql`/* slow */`;

type Sql = RawBuilder<unknown>;

export async function countRows(db: Database, rows: Sql): Promise<number> {
  return Number((await sql<{ count: number }>`${SLOW} select count(*) as count ${rows}`.execute(db)).rows[0]?.count);
}

export const strayEntries = (id: string): Sql => sql`from entries where namespace_id = ${id}
  and not exists (select 1 from memories where memories.id = entries.record)
  and not exists (select 1 from turns where turns.id = entries.record)
  and not exists (select 1 from sessions where sessions.id = entries.record)`;

export const partitionSizes = (
  id: string,
): Sql => sql`select namespace_id, shelf, count(*) as entries, sum(length) as terms
  from entries where namespace_id = ${id} group by namespace_id, shelf`;

export const wrongPartitionSizes = (id: string): Sql => sql`from (
  select shelf from (${partitionSizes(id)} union all select namespace_id, shelf, -entries, -terms from shelves where namespace_id = ${id}) as sizes
  group by shelf having sum(entries) <> 0 or sum(terms) <> 0) as wrong`;

export const wrongFacetCounts = (id: string): Sql => sql`from (
  select facet from (${facetCountsOf(id, undefined, -1)} union all select * from tallies where namespace_id = ${id}) as counts
  group by ${sql.raw(FACET_KEY)} having sum(memories) <> 0) as wrong`;

/** A speaker whose turns have all expired stays listed, which does no harm. */
export const missingSpeakers = (id: string): Sql => sql`
  from (select distinct namespace_id, speaker from turns where namespace_id = ${id} and speaker <> '') as heard
  where not exists (select 1 from speakers where speakers.namespace_id = heard.namespace_id and name = heard.speaker)`;

const lacks = (column: string): Sql =>
  sql`not exists (select 1 from memories as other where other.id = ${sql.raw(column)})`;
const lacksEnd = (column: string): Sql =>
  sql`(${sql.raw(column)} not like ${`${ENTITY_PREFIX}%`} and ${lacks(column)})`;

/** By table, its rows that name a memory which is not there. A source turn may be gone, since retention deletes those. */
export const DANGLING = {
  memories: sql`superseded_by is not null and ${lacks("memories.superseded_by")}`,
  links: sql`(${lacksEnd("source")} or ${lacksEnd("target")})`,
  conflicts: sql`(${lacks("older")} or ${lacks("newer")})`,
  revisions: lacks("memory_id"),
  feedback: lacks("memory_id"),
};

export const danglingRows = (id: string, table: keyof typeof DANGLING): Sql =>
  sql`from ${sql.raw(table)} where namespace_id = ${id} and ${DANGLING[table]}`;

/** A restore skips the numbers that the store had used since the backup. */
export const gapsInLog = (id: string): Sql => sql`from changes where namespace_id = ${id} and number > 1
  and not (record_type = 'namespace' and action = 'restored')
  and not exists (select 1 from changes as earlier where earlier.namespace_id = ${id} and earlier.number = changes.number - 1)`;
