import type { StoredMemory } from "../../model/memory.ts";
import type { Namespace } from "../../model/namespace.ts";
import { ageInDays } from "../../text/dates.ts";
import type { Engine } from "../engine.ts";
import { changeWhere } from "../pages.ts";
import { predecessorsOf, revise } from "../remember/revise.ts";
import { hasFaded, strengthOf } from "./strength.ts";

const QUERIES_READ = 500;

export function promoteStrong(engine: Engine, namespace: Namespace): Promise<number> {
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

/** Being recalled adds no strength, or it would feed on itself. But what agents are still given must not vanish. */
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

export async function archiveFaded(engine: Engine, namespace: Namespace): Promise<number> {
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
