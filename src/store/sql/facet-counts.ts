// Counts of memories that are kept as they are written, so that no figure costs a pass over all of them.
// A row carries the columns that decide who sees a memory, and so the same rule can pick the rows to add up.
import { type Expression, type RawBuilder, type SqlBool, sql } from "kysely";
import { CONFIDENCE_STEPS, type Facet, type FacetCount } from "../../model/memory.ts";
import type { MemoryFilter } from "../store.ts";
import { executeCompiled } from "./compiled.ts";
import type { Scope } from "./dialect.ts";
import type { Tables } from "./tables.ts";
import { seesMemory, viewed } from "./visibility.ts";

/** SQL on a row of `memories`. A change here needs a migration that counts again. */
function facetValues(): [Facet, string][] {
  const steps = CONFIDENCE_STEPS.slice(1).map((step) => `when confidence >= ${step} then '${step}'`);
  return [
    ["category", "category"],
    ["type", "type"],
    ["emotion", "coalesce(emotion, '')"],
    ["term", "term"],
    ["pinned", "cast(pinned as text)"],
    ["confidence", `case ${steps.reverse().join(" ")} else '0.0' end`],
    ["day", "substr(created_at, 1, 10)"],
  ];
}

export const FACET_KEY = "namespace_id, facet, status, value, visibility, principal, agent";

/** The rows of `tallies` that the namespace's memories make, or some of them. */
export function facetCountsOf(
  namespaceId: string,
  which: Expression<SqlBool> = sql`true`,
  sign = 1,
): RawBuilder<unknown> {
  const columns = facetValues().map(([facet, value]) => `${value} as ${facet}_value`);
  const values = facetValues().map(([facet]) => `when '${facet}' then ${facet}_value`);
  const facets = facetValues().map(([facet]) => `select '${facet}' as facet`);
  const places = Array.from({ length: 5 + columns.length }, (_, index) => index + 1);
  // Memories that are alike are counted first, so that far fewer rows are repeated for each facet.
  return sql`select namespace_id, facet, status, case facet ${sql.raw(values.join(" "))} end as value, visibility,
      principal, agent, ${sql.lit(sign)} * cast(sum(size) as bigint) as memories
    from (select namespace_id, status, visibility, case visibility when 'public' then '' else principal end as principal,
            case visibility when 'public' then '' else coalesce(agent, '') end as agent,
            ${sql.raw(columns.join())}, count(*) as size
          from memories where namespace_id = ${namespaceId} and ${which} group by ${sql.raw(places.join())}) as alike
    cross join (${sql.raw(facets.join(" union all "))}) as facets
    where true group by 1, 2, 3, 4, 5, 6, 7`;
}

function adding({ namespaceId, dialect }: Scope, ids: readonly string[], sign: 1 | -1): RawBuilder<unknown> {
  return sql`insert into tallies ${facetCountsOf(namespaceId, dialect.among("id", ids), sign)}
    on conflict (${sql.raw(FACET_KEY)}) do update set memories = tallies.memories + excluded.memories`;
}

/** Once the memories' rows are written. */
export async function countIn(scope: Scope, ids: readonly string[]): Promise<void> {
  await executeCompiled(scope, ["facets.countIn"], () => adding(scope, ids, 1), ids);
}

/** Before their rows change or go. No empty count stays, since a category is a word that a purge must take too. */
export async function countOut(scope: Scope, ids: readonly string[]): Promise<void> {
  const taking = () => sql<Tables["tallies"]>`${adding(scope, ids, -1)} returning *`;
  const rows = await executeCompiled(scope, ["facets.countOut"], taking, ids);
  for (const emptied of rows.filter(({ memories }) => Number(memories) === 0)) {
    await scope.db
      .deleteFrom("tallies")
      .where((eb) => eb.and(emptied))
      .execute();
  }
}

export async function readFacetCounts(
  scope: Scope,
  facets: readonly Facet[],
  status?: FacetCount["status"],
): Promise<FacetCount[]> {
  const all = scope.db.selectFrom("tallies").where("namespaceId", "=", scope.namespaceId).where("facet", "in", facets);
  const key = ["facet", "status", "value"] as const;
  const rows = await viewed(scope, status ? all.where("status", "=", status) : all, seesMemory, "tallies")
    .select(({ fn }) => [...key, fn.sum("memories").as("count")])
    .groupBy(key)
    .execute();
  return rows.map((row) => ({ ...row, count: Number(row.count) }));
}

type Choice = [facet: Facet, admits: (value: string) => boolean];

/** Undefined when the filter asks more than one facet can tell. */
function choiceOf({ statuses, minConfidence, confidenceBelow, ...fields }: MemoryFilter): Choice | undefined {
  const given = Object.entries(fields).filter(([, value]) => value !== undefined);
  if (minConfidence !== undefined || confidenceBelow !== undefined) {
    const isStep = (bound = 0): boolean => CONFIDENCE_STEPS.some((step) => Number(step) === bound);
    if (given.length > 0 || !isStep(minConfidence) || !isStep(confidenceBelow)) return undefined;
    return ["confidence", (step) => Number(step) >= (minConfidence ?? 0) && Number(step) < (confidenceBelow ?? 1)];
  }
  if (given.length === 0) return ["term", () => true];
  const [facet] = (["category", "type", "emotion", "term", "pinned"] as const).filter((name) => name === given[0]?.[0]);
  if (!facet || given.length > 1) return undefined;
  const wanted = facet === "pinned" ? String(Number(fields.pinned)) : (fields[facet] ?? "");
  return [facet, (value) => value === wanted];
}

/** How many memories pass the filter, where the facet counts know. */
export async function countFromFacets(scope: Scope, filter: MemoryFilter): Promise<number | undefined> {
  const [facet, admits] = choiceOf(filter) ?? [];
  if (!facet || !admits) return undefined;
  return (await readFacetCounts(scope, [facet]))
    .filter(({ status, value }) => (filter.statuses?.includes(status) ?? true) && admits(value))
    .reduce((sum, { count }) => sum + count, 0);
}
