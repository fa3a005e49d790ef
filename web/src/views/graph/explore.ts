// The address says where the graph starts, what was expanded and which path is wanted. This fetches all of it.
import { type UseQueryResult, useQueries, useQuery } from "@tanstack/react-query";
import { read } from "../../api/client.ts";
import { useRead } from "../../api/hooks.ts";
import { useParams, useScope } from "../../shell/address.ts";
import { type Graph, type Picture, pictureOf } from "./picture.ts";

const FIRST_NODES = 30;
const NODES_PER_EXPANSION = 50;
const MOST_EXPANSIONS = 20;
const NODES_SEARCHED = 8000;

export interface Exploration {
  /** What the picture started from. */
  base: UseQueryResult<Graph>;
  picture: Picture;
  selected: string | undefined;
  /** By the node that was expanded. */
  expansions: Map<string, UseQueryResult<Graph>>;
  canExpand: boolean;
  /** Where a path starts. Until its other end is chosen, `path` is undefined. */
  from: string | undefined;
  path: UseQueryResult<Graph> | undefined;
  /** Selects a node, or ends the path there. */
  choose(id: string | undefined): void;
  /** The same for a node that may not be drawn yet, which then becomes the start. */
  goTo(id: string): void;
  toggle(id: string): void;
  startAt(id: string | undefined): void;
  startPath(id: string | undefined): void;
}

export function useExploration(): Exploration {
  const [[params, setParams], { selection }] = [useParams(), useScope()];
  const [start, from, to, chosen] = ["node", "from", "to", "selected"].map((name) => params.get(name) || undefined);
  // An entity's name may hold a comma, but never a line break.
  const opened = [...new Set(params.get("open")?.split("\n").filter(Boolean))].slice(0, MOST_EXPANSIONS);

  const recent = useRead("recentGraph", { ...selection, limit: FIRST_NODES }, { enabled: !start });
  const around = useRead("traverse", { ...selection, id: start ?? "", limit: FIRST_NODES }, { enabled: !!start });
  const ends = { ...selection, source: from ?? "", target: to ?? "", limit: NODES_SEARCHED };
  // A search for a path may visit thousands of nodes, so it is not repeated on every change to the store.
  const path = useQuery({
    queryKey: ["shortestPath", ends],
    queryFn: ({ signal }) => read("shortestPath", ends, { signal }),
    enabled: !!from && !!to,
    staleTime: "static",
    gcTime: 0,
  });
  const expansions = useQueries({
    queries: opened.map((id) => {
      const input = { ...selection, id, limit: NODES_PER_EXPANSION };
      return {
        queryKey: ["listNeighbours", input],
        queryFn: ({ signal }: { signal: AbortSignal }) => read("listNeighbours", input, { signal }),
      };
    }),
  });

  const base = start ? around : recent;
  // A query that fails keeps its last answer, which may show what has been purged since.
  const picture = pictureOf([path, base, ...expansions].map(({ data, isError }) => (isError ? undefined : data)));
  // The server's id, since the address may name an entity by an alias or in capitals.
  const selected = [chosen, start && base.data?.nodes[0]?.id].find((id) => id !== undefined);
  const isPicking = !!from && !to;
  const cleared = { q: undefined, from: undefined, to: undefined };

  const choose = (id: string | undefined): void => {
    if (!isPicking) setParams({ q: undefined, selected: id ?? (start && "none") }, { replace: true });
    else if (id && id !== from) setParams({ q: undefined, to: id, selected: start && "none" });
  };
  const startAt = (node: string | undefined): void =>
    setParams({ ...cleared, node, open: undefined, selected: undefined });
  return {
    base,
    picture,
    selected: selected && picture.nodes.has(selected) ? selected : undefined,
    expansions: new Map(opened.map((id, index) => [id, expansions[index] as UseQueryResult<Graph>])),
    canExpand: opened.length < MOST_EXPANSIONS && !picture.isFull,
    from,
    path: from && to ? path : undefined,
    choose,
    goTo: (id) => (isPicking || picture.nodes.has(id) ? choose(id) : startAt(id)),
    toggle(id) {
      const next = opened.includes(id) ? opened.filter((other) => other !== id) : [...opened, id];
      setParams({ open: next.join("\n"), selected: id });
    },
    startAt,
    startPath: (id) => setParams({ ...cleared, from: id }),
  };
}
