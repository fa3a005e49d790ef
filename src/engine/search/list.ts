import type { ListInput, MemoryOrder, MemoryPage } from "../../model/list.ts";
import { newestFirst } from "../../model/memory.ts";
import type { Namespace } from "../../model/namespace.ts";
import type { MemoryFilter, MemoryRank } from "../../store/store.ts";
import type { Engine } from "../core/engine.ts";
import { forReading } from "../core/namespaces.ts";
import { type HeldMemory, present } from "../core/records.ts";
import { filterOf, referenceTimeOf } from "./filter.ts";

export const ORDERS: Record<MemoryOrder, (a: MemoryRank, b: MemoryRank) => number> = {
  newest: newestFirst,
  oldest: (a, b) => newestFirst(b, a),
  importance: (a, b) => b.importance - a.importance || newestFirst(a, b),
  confidence: (a, b) => b.confidence - a.confidence || newestFirst(a, b),
};

interface Paging {
  order: MemoryOrder;
  limit: number;
  offset: number;
}

/** One page of several namespaces' memories, as if they were one list. */
export async function pageFrom(
  { store }: Engine,
  namespaces: readonly Namespace[],
  filter: MemoryFilter,
  { order, limit, offset }: Paging,
): Promise<HeldMemory[]> {
  const readers = namespaces.map((namespace) => ({ namespace, memories: store.read(namespace.id).memories }));
  const ranks = await Promise.all(readers.map(({ memories }) => memories.first(filter, order, offset + limit)));
  const page = ranks
    .flat()
    .sort(ORDERS[order])
    .slice(offset, offset + limit);
  const held: HeldMemory[] = [];
  for (const { namespace, memories } of readers) {
    for (const memory of await memories.byIds(page.map(({ id }) => id))) held.push({ namespace, memory });
  }
  return held.sort((a, b) => ORDERS[order](a.memory, b.memory));
}

/** The same with the total, which takes a pass over all that match. */
export async function listFrom(
  engine: Engine,
  namespaces: readonly Namespace[],
  filter: MemoryFilter,
  paging: Paging,
): Promise<{ held: HeldMemory[]; total: number }> {
  const counts = await Promise.all(namespaces.map(({ id }) => engine.store.read(id).memories.count(filter)));
  const held = await pageFrom(engine, namespaces, filter, paging);
  return { held, total: counts.reduce((sum, count) => sum + count, 0) };
}

export async function list(engine: Engine, input: ListInput): Promise<MemoryPage> {
  const { namespaces } = await forReading(engine, input);
  const filter = await filterOf(engine, namespaces, input, await referenceTimeOf(engine, input.now));
  const { held, total } = await listFrom(engine, namespaces, filter, { ...input, order: input.sort });
  const next = input.offset + input.limit;
  return { memories: held.map(present), total, nextOffset: next < total ? next : null };
}
