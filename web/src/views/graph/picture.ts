// The graph that is drawn: several responses merged into one, of bounded size.
import type { Edge, Graph } from "../../../../src/model/graph.ts";

export type { Edge, Graph };
export type Node = Graph["nodes"][number];

export const MOST_NODES = 150;

export interface Picture {
  nodes: Map<string, Node>;
  edges: Map<string, Edge>;
  isFull: boolean;
}

export const edgeId = ({ source, type, target }: Edge): string => `${source}\n${type}\n${target}`;
export const wordsOf = (type: Edge["type"]): string => type.replace("_", " ");

/** When there are too many nodes, those of the earlier graphs are kept. */
export function pictureOf(graphs: readonly (Graph | undefined)[], most = MOST_NODES): Picture {
  const all = new Map<string, Node>();
  for (const node of graphs.flatMap((graph) => graph?.nodes ?? [])) if (!all.has(node.id)) all.set(node.id, node);
  const nodes = new Map([...all].slice(0, most));
  const edges = graphs
    .flatMap((graph) => graph?.edges ?? [])
    .filter(({ source, target }) => nodes.has(source) && nodes.has(target));
  return { nodes, edges: new Map(edges.map((edge) => [edgeId(edge), edge])), isFull: all.size > nodes.size };
}

const BACKWARDS: Record<Edge["type"], string> = {
  mentions: "mentioned by",
  related_to: "related to",
  caused_by: "caused",
  part_of: "has part",
  preceded: "followed",
  contradicts: "contradicts",
  supports: "supported by",
  depends_on: "needed by",
  derived_from: "source of",
  supersedes: "superseded by",
};

/** The edge in words, as read from one of its ends. */
export const relationFrom = (id: string, { source, type }: Edge): string =>
  source === id ? wordsOf(type) : BACKWARDS[type];

/** Each with the ways in which it is joined. */
export function neighboursOf({ nodes, edges }: Picture, id: string): { node: Node; note: string }[] {
  const touching = [...edges.values()].filter(({ source, target }) => source === id || target === id);
  return [...Map.groupBy(touching, ({ source, target }) => (source === id ? target : source))].map(([other, own]) => ({
    node: nodes.get(other) as Node,
    note: own.map((edge) => relationFrom(id, edge)).join(", "),
  }));
}
