// Somewhere to start in the graph, at a cost that does not follow the store's size.
import type { Edge, Graph, RecentGraphInput } from "../../../model/graph.ts";
import { isSummary, newestFirst, type StoredMemory } from "../../../model/memory.ts";
import type { NamespaceReader } from "../../../store/store.ts";
import { tiersOf } from "../../../text/shorten.ts";
import { inTurn } from "../../../util/async.ts";
import type { Engine } from "../../core/engine.ts";
import { forReading } from "../../core/namespaces.ts";
import { entityNode } from "./nodes.ts";
import { edgesOfMemory } from "./walk.ts";

const CONSIDERED = 300;
/** The rest of the nodes are memories. */
const ENTITY_SHARE = 0.4;

interface Topic {
  id: string;
  name: string;
  /** The latest first. */
  memories: StoredMemory[];
}

async function latestOf(readers: readonly NamespaceReader[]): Promise<StoredMemory[]> {
  const ranks = await inTurn(readers, ({ memories }) => memories.first({ statuses: ["active"] }, "newest", CONSIDERED));
  const latest = ranks.flat().sort(newestFirst).slice(0, CONSIDERED);
  const held = await inTurn(readers, ({ memories }) => memories.byIds(latest.map(({ id }) => id)));
  // A summary names all that its sources do, and would stand in for each of them.
  return held
    .flat()
    .filter((memory) => !isSummary(memory))
    .sort(newestFirst);
}

/** The most mentioned first. */
function topicsOf(memories: readonly StoredMemory[]): Topic[] {
  const topics = new Map<string, Topic>();
  for (const memory of memories) {
    for (const name of memory.entities) {
      const topic = topics.get(entityNode(name)) ?? { id: entityNode(name), name, memories: [] };
      topic.memories.push(memory);
      topics.set(topic.id, topic);
    }
  }
  return [...topics.values()].sort((a, b) => b.memories.length - a.memories.length);
}

/** The topics take turns, so that the largest does not fill the picture. Each gives first what joins it to others. */
function inTurns(topics: readonly Topic[]): StoredMemory[] {
  const joined = new Map<StoredMemory, number>();
  for (const memory of topics.flatMap(({ memories }) => memories)) joined.set(memory, (joined.get(memory) ?? 0) + 1);
  return topics
    .flatMap(({ memories }) =>
      memories
        .toSorted((a, b) => (joined.get(b) ?? 0) - (joined.get(a) ?? 0))
        .map((memory, round) => ({ memory, round })),
    )
    .sort((a, b) => a.round - b.round)
    .map(({ memory }) => memory);
}

export async function recentGraph(engine: Engine, { limit, ...selection }: RecentGraphInput): Promise<Graph> {
  const readers = (await forReading(engine, selection)).namespaces.map(({ id }) => engine.store.read(id));
  const latest = await latestOf(readers);
  const allTopics = topicsOf(latest);
  const topics = allTopics.slice(0, Math.floor(limit * ENTITY_SHARE));
  const memories = [...new Set([...inTurns(topics), ...latest])].slice(0, limit - topics.length);
  const nodes: Graph["nodes"] = [
    ...topics.map(({ id, name }) => ({ id, kind: "entity", label: name, depth: 0 }) as const),
    ...memories.map(
      (memory) => ({ id: memory.id, kind: "memory", label: tiersOf(memory).abstract, depth: 1 }) as const,
    ),
  ];
  const ids = new Set(nodes.map(({ id }) => id));
  const links = (await inTurn(readers, (reader) => reader.links.touching([...ids]))).flat();
  const edges = [
    ...links.map(({ source, target, type, weight }): Edge => ({ source, target, type, weight })),
    ...memories.flatMap(edgesOfMemory),
  ];
  return {
    nodes,
    edges: edges.filter(({ source, target }) => ids.has(source) && ids.has(target)),
    truncated: nodes.length < latest.length + allTopics.length,
  };
}
