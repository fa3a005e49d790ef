// Walks the graph of memories and entities: neighbours, paths, subgraphs and PageRank. Its edges are links,
// supersessions, and memories' mentions of entities.
import { quote, TenaxError } from "../../../model/errors.ts";
import type {
  Edge,
  Graph,
  Neighbours,
  NeighboursInput,
  PageRank,
  PageRankInput,
  PathInput,
  SubgraphInput,
  TraverseInput,
} from "../../../model/graph.ts";
import { LIMITS } from "../../../model/limits.ts";
import type { Link } from "../../../model/link.ts";
import type { StoredMemory } from "../../../model/memory.ts";
import { GLOBAL, type Namespace, type Selection } from "../../../model/namespace.ts";
import type { NamespaceReader } from "../../../store/store.ts";
import { tiersOf } from "../../../text/shorten.ts";
import { inPages, inTurn } from "../../../util/async.ts";
import { indicesOfLargest } from "../../../util/collections.ts";
import type { Engine } from "../../core/engine.ts";
import { forReading, target } from "../../core/namespaces.ts";
import { linkPagesOf, pagesOf } from "../../core/pages.ts";
import { findMemory } from "../../core/records.ts";
import { builtInEdges, type EdgeReader } from "./edges.ts";
import { entityNode, entityOfNode, isEntityNode, resolveEntity, resolveNode } from "./nodes.ts";

/** A walk may stop early, so it reads only so far ahead. */
const NODES_AHEAD = 200;
const ENTITIES_PER_STEP = 16;
const DAMPING = 0.85;
const ROUNDS = 40;

/** The links of a walk. The database follows them ahead of it, so that a chain costs two queries, not one a step. */
class LinkCache {
  readonly #namespaces: { links: EdgeReader; byNode: Map<string, Link[]> }[];

  constructor(readers: readonly EdgeReader[]) {
    this.#namespaces = readers.map((links) => ({ links, byNode: new Map() }));
  }

  /** By namespace, then oldest first. `further` is how many steps the walk may take after this one. */
  async touching(nodeIds: readonly string[], further: number): Promise<Link[]> {
    const found = await inTurn(this.#namespaces, async ({ links, byNode }) => {
      const unread = nodeIds.filter((id) => !byNode.has(id));
      if (unread.length > 0) {
        const ahead = further > 0 ? await links.reachable(unread, further, NODES_AHEAD) : [];
        const read = new Map([...unread, ...ahead].map((id): [string, Link[]] => [id, []]));
        for (const link of await links.touching([...read.keys()]))
          for (const end of [link.source, link.target]) read.get(end)?.push(link);
        for (const [id, own] of read) byNode.set(id, own);
      }
      const byId = new Map(nodeIds.flatMap((id) => byNode.get(id) ?? []).map((link) => [link.id, link]));
      return [...byId.values()].sort((a, b) => (a.id < b.id ? -1 : 1));
    });
    return found.flat();
  }
}

type Node = Graph["nodes"][number];

export function edgesOfMemory({ id, entities, supersededBy }: StoredMemory): Edge[] {
  const mentions = entities.map(
    (name): Edge => ({ source: id, target: entityNode(name), type: "mentions", weight: 1 }),
  );
  return supersededBy ? [...mentions, { source: supersededBy, target: id, type: "supersedes", weight: 1 }] : mentions;
}

/** Memories first, by the page. Entities come a few at a time, since each may have thousands of edges. */
function partsOf(frontier: readonly string[]): string[][] {
  return [
    ...inPages(frontier.filter((id) => !isEntityNode(id))),
    ...inPages(frontier.filter(isEntityNode), ENTITIES_PER_STEP),
  ];
}

class Walk {
  readonly nodes = new Map<string, Node>();
  readonly edges = new Map<string, Edge>();
  /** The edge by which each node was first reached. */
  readonly reachedBy = new Map<string, Edge>();
  truncated = false;
  readonly #readers: NamespaceReader[];
  readonly #edgeReaders: readonly EdgeReader[];
  readonly #links: LinkCache;
  readonly #memories = new Map<string, StoredMemory>();
  readonly #names = new Map<string, string>();

  constructor(readers: NamespaceReader[], edgeReaders: readonly EdgeReader[]) {
    this.#readers = readers;
    this.#edgeReaders = edgeReaders;
    this.#links = new LinkCache(edgeReaders);
  }

  async run(
    start: string,
    { depth, limit, types, goal }: Pick<TraverseInput, "depth" | "limit" | "types"> & { goal?: string },
  ): Promise<this> {
    await this.#load([start]);
    this.#visit(start, 0);
    const lastSteps = await this.#lastSteps(goal, types);
    for (let level = 1, frontier = [start]; level <= depth && frontier.length > 0; level++) {
      const near = frontier.find((id) => lastSteps.has(id));
      if (goal !== undefined && near !== undefined && !this.nodes.has(goal)) {
        this.#visit(goal, level);
        this.reachedBy.set(goal, lastSteps.get(near) as Edge);
        return this;
      }
      const next: string[] = [];
      // A path's search ends as soon as it can, which a whole level of a large graph would put off by seconds.
      for (const part of goal === undefined ? [frontier] : partsOf(frontier)) {
        if (goal !== undefined && (this.truncated || this.nodes.has(goal))) return this;
        const all = await this.#edgesOf(part, depth - level, limit);
        const edges = all.filter(({ type }) => types?.includes(type) ?? true);
        await this.#load(edges.flatMap(({ source, target }) => [source, target]));
        for (const edge of edges) {
          const far = this.nodes.has(edge.source) ? edge.target : edge.source;
          if (!this.nodes.has(far) && this.#isShown(far, edge, goal)) {
            this.truncated ||= this.nodes.size >= limit && far !== goal;
            if (this.truncated && far !== goal) continue;
            this.#visit(far, level);
            this.reachedBy.set(far, edge);
            next.push(far);
          }
          if (this.nodes.has(far)) this.edges.set(`${edge.source} ${edge.type} ${edge.target}`, edge);
        }
      }
      frontier = next;
    }
    return this;
  }

  graph(): Graph {
    const nodes = [...this.nodes.values()].map((node) => ({ ...node, label: this.#names.get(node.id) ?? node.label }));
    return { nodes, edges: [...this.edges.values()], truncated: this.truncated };
  }

  /** The number of neighbours of a visited node. An entity's mentions are counted, not read. */
  async degreeOf(id: string): Promise<number> {
    const edges = await this.#edgesOf([id], 0, 0);
    const farEnd = ({ source, target }: Edge): string => (source === id ? target : source);
    await this.#load(edges.map(farEnd));
    const joined = new Set(edges.filter((edge) => this.#isShown(farEnd(edge), edge, undefined)).map(farEnd));
    if (!isEntityNode(id)) return joined.size;
    const filter = { entity: entityOfNode(id), statuses: ["active"] } as const;
    const mentions = await inTurn(this.#readers, ({ memories }) => memories.count(filter));
    const onlyLinked = [...joined].filter((other) => !this.#memories.get(other)?.entities.map(entityNode).includes(id));
    return mentions.reduce((sum, count) => sum + count, onlyLinked.length);
  }

  /**
   * The edge to the goal from each of its neighbours, which spares a path's search its last and widest level.
   * An entity has too many to read first.
   */
  async #lastSteps(goal: string | undefined, types: TraverseInput["types"]): Promise<Map<string, Edge>> {
    if (goal === undefined || isEntityNode(goal)) return new Map();
    await this.#load([goal]);
    const edges = (await this.#edgesOf([goal], 0, 0)).filter(({ type }) => types?.includes(type) ?? true);
    return new Map(edges.reverse().map((edge) => [edge.source === goal ? edge.target : edge.source, edge]));
  }

  /** A retired memory is reached only as what another replaced, or when it is asked for. */
  #isShown(id: string, { type }: Edge, goal: string | undefined): boolean {
    const status = isEntityNode(id) ? "active" : this.#memories.get(id)?.status;
    return status === "active" || id === goal || (status === "superseded" && type === "supersedes");
  }

  #visit(id: string, depth: number): void {
    const memory = this.#memories.get(id);
    this.nodes.set(id, {
      id,
      kind: memory ? "memory" : "entity",
      label: memory ? tiersOf(memory).abstract : entityOfNode(id),
      depth,
    });
  }

  async #load(ids: readonly string[]): Promise<void> {
    const missing = [...new Set(ids)].filter((id) => !isEntityNode(id) && !this.#memories.has(id));
    for (const { memories } of this.#readers) {
      for (const memory of await memories.byIds(missing)) {
        this.#memories.set(memory.id, memory);
        for (const name of memory.entities) this.#names.set(entityNode(name), name);
      }
    }
  }

  /** Links come first, so that they survive the limit. */
  async #edgesOf(frontier: readonly string[], further: number, limit: number): Promise<Edge[]> {
    const links = await this.#links.touching(frontier, further);
    const edges = links.map(({ source, target, type, weight }): Edge => ({ source, target, type, weight }));
    const replaced = new Map(frontier.map((id): [string | null, string[]] => [id, []]));
    for (const { memories } of this.#readers)
      for (const { id, supersededBy } of await memories.replacedBy(frontier)) replaced.get(supersededBy)?.push(id);
    for (const id of frontier) {
      const memory = this.#memories.get(id);
      if (memory) edges.push(...edgesOfMemory(memory));
      for (const target of replaced.get(id) ?? []) edges.push({ source: id, target, type: "supersedes", weight: 1 });
      for (const reader of memory ? [] : this.#edgeReaders) {
        const sources = await reader.mentioning(entityOfNode(id), Math.min(limit, LIMITS.results));
        edges.push(...sources.map((source): Edge => ({ source, target: id, type: "mentions", weight: 1 })));
      }
    }
    return edges;
  }
}

async function walkIn(engine: Engine, namespaces: readonly Namespace[]): Promise<Walk> {
  const readers = namespaces.map(({ id }) => engine.store.read(id));
  const { graph } = engine.config;
  const outside = graph && (await (await import("./outside.ts")).outsideEdges(engine, graph, namespaces));
  return new Walk(readers, outside ?? readers.map(builtInEdges));
}

async function namespacesFor(
  engine: Engine,
  selection: Selection,
  references: readonly string[],
): Promise<Namespace[]> {
  const held = await inTurn(
    references.filter((each) => !isEntityNode(each)),
    (reference) => findMemory(engine, reference),
  );
  const project = held.find(({ namespace }) => namespace.name !== GLOBAL)?.namespace;
  return (await forReading(engine, { ...selection, namespace: project?.name ?? selection.namespace })).namespaces;
}

export async function traverse(
  engine: Engine,
  { id, depth, types, limit, ...selection }: TraverseInput,
): Promise<Graph> {
  const namespaces = await namespacesFor(engine, selection, [id]);
  const start = await resolveNode(engine, namespaces, id);
  return (await (await walkIn(engine, namespaces)).run(start, { depth, types, limit })).graph();
}

export async function listNeighbours(
  engine: Engine,
  { id, limit, ...selection }: NeighboursInput,
): Promise<Neighbours> {
  const namespaces = await namespacesFor(engine, selection, [id]);
  const start = await resolveNode(engine, namespaces, id);
  const walk = await (await walkIn(engine, namespaces)).run(start, { depth: 1, limit: limit + 1 });
  const [graph, total] = [walk.graph(), await walk.degreeOf(start)];
  return { ...graph, truncated: total >= graph.nodes.length, total };
}

/** The nodes in order from source to target; none when nothing joins them. */
export async function shortestPath(
  engine: Engine,
  { source, target, depth, types, limit, ...selection }: PathInput,
): Promise<Graph> {
  const namespaces = await namespacesFor(engine, selection, [source, target]);
  const [start, goal] = [await resolveNode(engine, namespaces, source), await resolveNode(engine, namespaces, target)];
  const walk = await (await walkIn(engine, namespaces)).run(start, { depth, types, goal, limit });
  const [ids, edges]: [string[], Edge[]] = [walk.nodes.has(goal) ? [goal] : [], []];
  for (let edge = walk.reachedBy.get(goal); edge; edge = walk.reachedBy.get(ids[0] as string)) {
    ids.unshift(edge.source === ids[0] ? edge.target : edge.source);
    edges.unshift(edge);
  }
  const nodes = walk.graph().nodes.filter(({ id }) => ids.includes(id));
  return { nodes, edges, truncated: ids.length === 0 && walk.truncated };
}

/** The entity, its memories, and whatever those mention or are linked to. */
export async function subgraph(engine: Engine, { entity, namespace, limit }: SubgraphInput): Promise<Graph> {
  const namespaces = await namespacesFor(engine, { namespace }, []);
  const start = entityNode(await resolveEntity(engine, namespaces, entity));
  const graph = (await (await walkIn(engine, namespaces)).run(start, { depth: 2, limit })).graph();
  if (graph.edges.length > 0 || graph.truncated) return graph;
  throw new TenaxError("not_found", `Nothing is known of ${quote(entity)}. See \`tenax entities\`.`);
}

/** Each edge counts both ways: what a memory depends on matters, and so does what depends on it. */
function ranksOf(ids: readonly string[], edges: readonly Edge[]): Float64Array {
  const positions = new Map(ids.map((id, position) => [id, position]));
  const arcs = edges.flatMap(({ source, target, weight }) => {
    const [a, b] = [positions.get(source), positions.get(target)];
    return a === undefined || b === undefined
      ? []
      : [
          { from: a, to: b, weight },
          { from: b, to: a, weight },
        ];
  });
  const outgoing = new Float64Array(ids.length);
  for (const { from, weight } of arcs) outgoing[from] = (outgoing[from] as number) + weight;

  let ranks = new Float64Array(ids.length).fill(1 / ids.length);
  for (let round = 0; round < ROUNDS; round++) {
    const stranded = ranks.reduce((sum, rank, position) => (outgoing[position] ? sum : sum + rank), 0);
    const next = new Float64Array(ids.length).fill((1 - DAMPING + DAMPING * stranded) / ids.length);
    for (const { from, to, weight } of arcs)
      next[to] = (next[to] as number) + (DAMPING * (ranks[from] as number) * weight) / (outgoing[from] as number);
    ranks = next;
  }
  return ranks;
}

export async function pageRank(engine: Engine, input: PageRankInput): Promise<PageRank> {
  const { namespace } = await target(engine, input.namespace);
  if (!namespace) return { nodes: [] };
  const reader = engine.store.read(namespace.id);
  const labels = new Map<string, string>();
  const edges: Edge[] = [];
  for await (const page of pagesOf(reader)) {
    for (const memory of page) {
      labels.set(memory.id, tiersOf(memory).abstract);
      for (const name of memory.entities) labels.set(entityNode(name), name);
      edges.push(...edgesOfMemory(memory));
    }
  }
  for await (const links of linkPagesOf(reader)) {
    edges.push(...links);
    for (const id of links.flatMap(({ source, target }) => [source, target]))
      if (isEntityNode(id) && !labels.has(id)) labels.set(id, entityOfNode(id));
  }
  const ids = [...labels.keys()];
  const ranks = ranksOf(ids, edges);
  const nodes = indicesOfLargest(ranks, input.limit).map((position) => {
    const id = ids[position] as string;
    return {
      id,
      kind: isEntityNode(id) ? "entity" : "memory",
      label: labels.get(id) as string,
      rank: ranks[position] as number,
    } as const;
  });
  return { nodes };
}
