// Periodic upkeep, and the steps of it that can be run alone.

import { newId } from "../../../model/ids.ts";
import { LIMITS } from "../../../model/limits.ts";
import type { StoredMemory } from "../../../model/memory.ts";
import type { Namespace, NamespaceInput } from "../../../model/namespace.ts";
import type { AutoLinks, Merges, Rejudged, UpkeepInput, UpkeepResult } from "../../../model/upkeep.ts";
import { ageInDays } from "../../../text/dates.ts";
import type { Engine } from "../../core/engine.ts";
import { existingNamespace, maintainedNamespaces } from "../../core/namespaces.ts";
import { changeWhere } from "../../core/pages.ts";
import { settleIn } from "../../core/pending-vectors.ts";
import { pruneQueries } from "../../search/query-log.ts";
import { hasFaded, strengthOf } from "../../search/strength.ts";
import { expireTurns } from "../../sessions/retention.ts";
import { predecessorsOf, revise } from "../../write/revise.ts";
import { learnIn } from "../learning/learn.ts";
import { backfillIn, linkUnlinked } from "./backfill.ts";
import { consolidateIn } from "./consolidate.ts";
import { rejudgeIn } from "./rejudge.ts";

const QUERIES_READ = 500;

function promoteStrong(engine: Engine, namespace: Namespace): Promise<number> {
  const [now, { tuning }] = [engine.clock(), engine.config];
  const { promoteUses, promoteStrength } = tuning.lifecycle;
  const isUsed = ({ term, useCount }: StoredMemory): boolean => term === "short" && useCount >= promoteUses;
  return changeWhere(engine, namespace, isUsed, async (memory, writer) => {
    const conflicts = await writer.conflicts.involving([memory.id], "open");
    if (strengthOf(memory, conflicts.length, now, tuning) < promoteStrength) return false;
    await revise(writer, memory, { term: "long" }, { action: "promoted", reason: "strong" });
    return true;
  });
}

/** Recall adds no strength, which would be a feedback loop. But a memory that is still recalled is not archived. */
async function recentlyRecalled({ store, queries, clock, config }: Engine, { id }: Namespace): Promise<Set<string>> {
  await queries.flush();
  const { usage } = store.read(id);
  const recalled = new Set<string>();
  for (let page = await usage.queries(QUERIES_READ); page.length > 0; ) {
    const recent = page.filter(({ at }) => ageInDays(at, clock()) < config.tuning.lifecycle.archiveAfterDays);
    for (const { id, given } of recent.flatMap(({ candidates }) => candidates)) if (given) recalled.add(id);
    page = recent.length === QUERIES_READ ? await usage.queries(QUERIES_READ, recent.at(-1)?.id) : [];
  }
  return recalled;
}

async function archiveFaded(engine: Engine, namespace: Namespace): Promise<number> {
  const [now, { tuning }] = [engine.clock(), engine.config];
  const recalled = await recentlyRecalled(engine, namespace);
  const isSpared = ({ id, helped, failed }: StoredMemory): boolean => recalled.has(id) && failed <= helped;
  const isFaded = (memory: StoredMemory): boolean => !isSpared(memory) && hasFaded(memory, now, tuning);
  return changeWhere(engine, namespace, isFaded, async (memory, writer) => {
    // The current end of a chain stays, or what it replaced would have no answer at all.
    if ((await predecessorsOf(writer.memories, memory.id)).length > 0) return false;
    await revise(writer, memory, { status: "archived" }, { action: "archived", reason: "faded" });
    return true;
  });
}

/** An imported memory can have an end date and no successor. */
function archiveExpired(engine: Engine, namespace: Namespace): Promise<number> {
  const now = engine.clock().toISOString();
  const hasExpired = ({ validUntil, supersededBy, pinned }: StoredMemory): boolean =>
    validUntil !== null && validUntil <= now && !supersededBy && !pinned;
  return changeWhere(engine, namespace, hasExpired, async (memory, writer) => {
    // Someone has undone it.
    if ((await writer.changes.of(memory.id)).some(({ reason }) => reason === "expired")) return false;
    await revise(writer, memory, { status: "archived" }, { action: "archived", reason: "expired" });
    return true;
  });
}

export async function autoLink(engine: Engine, input: NamespaceInput): Promise<AutoLinks> {
  const namespace = await existingNamespace(engine, input.namespace);
  const start = newId();
  const linked = await linkUnlinked(engine, namespace);
  const since = await engine.store.read(namespace.id).links.page(start, LIMITS.results);
  return { linked, links: since.filter(({ automatic }) => automatic) };
}

export async function mergeDuplicates(engine: Engine, input: NamespaceInput): Promise<Merges> {
  const namespace = await existingNamespace(engine, input.namespace);
  return { merged: (await consolidateIn(engine, namespace, { force: true, maxBatch: 0 })).merged };
}

/**
 * Every step works from what is stored and commits as it goes, so a second run adds nothing and any run can be cut
 * short.
 */
export async function upkeep(engine: Engine, input: UpkeepInput): Promise<UpkeepResult> {
  const done = {
    enriched: 0,
    linked: 0,
    promoted: 0,
    archived: 0,
    merged: 0,
    retired: 0,
    disputed: 0,
    restored: 0,
    dismissed: 0,
    summarised: 0,
    weightsAdopted: 0,
    queriesPruned: 0,
    turnsExpired: 0,
  };
  for (const namespace of input.namespace
    ? [await existingNamespace(engine, input.namespace)]
    : await maintainedNamespaces(engine)) {
    done.turnsExpired += await expireTurns(engine, namespace);
    await settleIn(engine, namespace.id);
    // First, so that no outdated memory is linked or summed up.
    const rejudged = await rejudgeIn(engine, namespace);
    for (const name of Object.keys(rejudged) as (keyof Rejudged)[]) done[name] += rejudged[name];
    done.archived += await archiveExpired(engine, namespace);
    done.enriched += await backfillIn(engine, namespace);
    done.linked += await linkUnlinked(engine, namespace);
    done.archived += await archiveFaded(engine, namespace);
    const { merged, summaries } = await consolidateIn(engine, namespace, { isLinked: true });
    done.merged += merged.length;
    done.summarised += summaries.length;
    done.promoted += await promoteStrong(engine, namespace);
    done.queriesPruned += await pruneQueries(engine, namespace);
    done.weightsAdopted += (await learnIn(engine, namespace)).changed;
    await settleIn(engine, namespace.id);
  }
  return done;
}
