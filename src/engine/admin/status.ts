// Counts of what a namespace holds.
import type { Census } from "../../model/list.ts";
import { MEMORY_TYPES } from "../../model/memory.ts";
import { GLOBAL, type Selection } from "../../model/namespace.ts";
import type { Status } from "../../model/repair.ts";
import type { NamespaceReader } from "../../store/store.ts";
import { fold } from "../../text/terms.ts";
import { inTurn } from "../../util/async.ts";
import type { Engine } from "../core/engine.ts";
import { allNamespaces, forReading, target } from "../core/namespaces.ts";
import { pendingVectors } from "../core/pending-vectors.ts";

const ALL = 2 ** 31 - 1;

export async function status(engine: Engine): Promise<Status> {
  const namespaces = await allNamespaces(engine);
  const totalOf = async (count: (reader: NamespaceReader) => Promise<number>): Promise<number> =>
    (await inTurn(namespaces, ({ id }) => count(engine.store.read(id)))).reduce((sum, each) => sum + each, 0);
  const byStatus = { active: 0, superseded: 0, archived: 0 };
  const byCategory = new Map<string, number>();
  for (const { id } of namespaces) {
    for (const { status, category, count } of await engine.store.read(id).memories.counts()) {
      byStatus[status] += count;
      if (status === "active") byCategory.set(category, (byCategory.get(category) ?? 0) + count);
    }
  }
  return {
    namespace: (await target(engine, undefined)).name,
    projects: namespaces.filter(({ name }) => name !== GLOBAL).length,
    memories: byStatus.active + byStatus.superseded + byStatus.archived,
    byStatus,
    byCategory: Object.fromEntries(byCategory),
    turns: await totalOf(({ turns }) => turns.count()),
    sessions: await totalOf(({ sessions }) => sessions.count()),
    activeSessions: await totalOf(({ sessions }) => sessions.count("active")),
    links: await totalOf(({ links }) => links.count()),
    openConflicts: await totalOf(
      async ({ conflicts }) => (await conflicts.counts()).find((each) => each.status === "open")?.count ?? 0,
    ),
    embedder: engine.embeddings.embedder?.model ?? null,
    pendingVectors: await pendingVectors(engine),
    // Its size would tell of namespaces that the caller cannot see.
    store: { ...(await engine.store.describe()), ...(!engine.rights.admin && { location: "the server", bytes: 0 }) },
  };
}

type Count = [key: string, count: number];

function summed(counts: readonly Count[]): Record<string, number> {
  const sums = new Map<string, number>();
  for (const [key, count] of counts) sums.set(key, (sums.get(key) ?? 0) + count);
  return Object.fromEntries(sums);
}

export async function census(engine: Engine, selection: Selection): Promise<Census> {
  const [types, categories]: [Count[], Count[]] = [MEMORY_TYPES.map((type) => [type, 0]), []];
  const entityTypes = new Map<string, string>();
  for (const { id } of (await forReading(engine, selection)).namespaces) {
    const { memories, entities } = engine.store.read(id);
    for (const type of MEMORY_TYPES) types.push([type, await memories.count({ statuses: ["active"], type })]);
    for (const { status, category, count } of await memories.counts())
      if (status === "active") categories.push([category, count]);
    for (const { name, type } of await entities.top(undefined, ALL)) entityTypes.set(fold(name), type);
  }
  return {
    memories: types.reduce((sum, [, count]) => sum + count, 0),
    byType: summed(types),
    byCategory: summed(categories),
    entities: entityTypes.size,
    byEntityType: summed([...entityTypes.values()].map((type) => [type, 1])),
  };
}
