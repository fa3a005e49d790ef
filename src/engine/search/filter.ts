import type { FilterInput } from "../../model/list.ts";
import { canonicalCategory, MEMORY_STATUSES } from "../../model/memory.ts";
import type { Namespace } from "../../model/namespace.ts";
import type { MemoryFilter } from "../../store/store.ts";
import { readPeriod, readTime, toIso } from "../../text/dates.ts";
import type { Engine } from "../core/engine.ts";
import { resolveEntity } from "./graph/nodes.ts";

const BANDS = { verified: [0.9], likely: [0.6, 0.9], uncertain: [0, 0.6] };

/** The moment that a call's relative dates and ages are measured from. */
export async function referenceTimeOf(engine: Engine, now: string | undefined): Promise<Date> {
  return now ? new Date(await readTime(now, engine.clock())) : engine.clock();
}

export async function filterOf(
  engine: Engine,
  namespaces: readonly Namespace[],
  input: FilterInput,
  now: Date,
): Promise<MemoryFilter> {
  const { status, category, type, tags, entity, pinned, minImportance, minConfidence, certainty, emotion, term } =
    input;
  const [from, below] = certainty ? BANDS[certainty] : [];
  const time = (value: string | undefined): Promise<string> | undefined => (value ? readTime(value, now) : undefined);
  const usual = input.asOf ? (["active", "superseded"] as const) : (["active"] as const);
  return {
    statuses: status === "all" ? MEMORY_STATUSES : status ? [status] : usual,
    category: category && canonicalCategory(category),
    type,
    tags: tags?.length ? tags : undefined,
    entity: entity && (await resolveEntity(engine, namespaces, entity)),
    pinned,
    minImportance,
    minConfidence: from === undefined ? minConfidence : Math.max(from, minConfidence ?? 0),
    confidenceBelow: below,
    emotion: emotion === "neutral" ? null : emotion,
    term,
    after: await time(input.after),
    before: await time(input.before),
    createdAfter: await time(input.createdAfter),
    createdBefore: await time(input.createdBefore),
    // As of a day means once that day was over.
    asOf: input.asOf && toIso((await readPeriod(input.asOf, now)).end - 1),
  };
}
