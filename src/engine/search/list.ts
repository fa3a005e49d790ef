import type { ListInput, MemoryOrder, MemoryPage } from "../../model/list.ts";
import { newestFirst } from "../../model/memory.ts";
import type { Namespace } from "../../model/namespace.ts";
import type { MemoryFilter, MemoryRank } from "../../store/store.ts";
import { grouped } from "../../util/collections.ts";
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

interface Ranked {
  namespace: Namespace;
  rank: MemoryRank;
}

interface Paging {
  order: MemoryOrder;
  limit: number;
  offset: number;
}

/** The first memories of several namespaces, as if they were one list: up to `most` of each. */
export async function ranksFrom(
  { store }: Engine,
  namespaces: readonly Namespace[],
  filter: MemoryFilter,
  order: MemoryOrder,
  most: number,
): Promise<Ranked[]> {
  const lists = namespaces.map(async (namespace) =>
    (await store.read(namespace.id).memories.first(filter, order, most)).map((rank) => ({ namespace, rank })),
  );
  return (await Promise.all(lists)).flat().sort((a, b) => ORDERS[order](a.rank, b.rank));
}

export async function loadRanked(
  { store }: Engine,
  page: readonly Ranked[],
  order: MemoryOrder,
): Promise<HeldMemory[]> {
  const held: HeldMemory[] = [];
  for (const [namespace, ids] of grouped(page.map(({ namespace, rank }) => [namespace, rank.id])))
    for (const memory of await store.read(namespace.id).memories.byIds(ids)) held.push({ namespace, memory });
  return held.sort((a, b) => ORDERS[order](a.memory, b.memory));
}

/** One page of that list. */
export async function pageFrom(
  engine: Engine,
  namespaces: readonly Namespace[],
  filter: MemoryFilter,
  { order, limit, offset }: Paging,
): Promise<HeldMemory[]> {
  const ranks = await ranksFrom(engine, namespaces, filter, order, offset + limit);
  return loadRanked(engine, ranks.slice(offset, offset + limit), order);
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
  const { session, sort: order } = input;
  const { held, total } = await listFrom(engine, namespaces, { ...filter, toldIn: session }, { ...input, order });
  const next = input.offset + input.limit;
  return { memories: held.map(present), total, nextOffset: next < total ? next : null };
}
