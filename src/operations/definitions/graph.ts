import {
  AliasInput,
  AliasResult,
  EntityList,
  FindEntitiesInput,
  FoundEntities,
  Graph,
  ListEntitiesInput,
  Neighbours,
  NeighboursInput,
  PageRank,
  PageRankInput,
  PathInput,
  RecentGraphInput,
  SubgraphInput,
  TraverseInput,
} from "../../model/graph.ts";
import { Link, RelateInput, UnrelateInput } from "../../model/link.ts";
import { onDemand, operation } from "../operation.ts";

const edit = () => import("../../engine/write/graph.ts");
const entities = () => import("../../engine/search/graph/entities.ts");
const walk = () => import("../../engine/search/graph/walk.ts");
const recent = () => import("../../engine/search/graph/recent.ts");

export const graphOperations = {
  relate: operation({
    summary: "Link two memories or entities.",
    permission: "write",
    input: RelateInput,
    output: Link,
    run: onDemand(edit, "relate"),
  }),
  unrelate: operation({
    summary: "Remove a link.",
    permission: "write",
    input: UnrelateInput,
    output: Link,
    run: onDemand(edit, "unrelate"),
  }),
  listEntities: operation({
    summary: "List the entities that memories are about, the most mentioned first.",
    permission: "read",
    input: ListEntitiesInput,
    output: EntityList,
    run: onDemand(entities, "listEntities"),
  }),
  findEntities: operation({
    summary: "Find entities by the start of their names.",
    permission: "read",
    input: FindEntitiesInput,
    output: FoundEntities,
    run: onDemand(entities, "findEntities"),
  }),
  addAlias: operation({
    summary: "Give an entity another name, and file its memories under one.",
    permission: "write",
    input: AliasInput,
    output: AliasResult,
    run: onDemand(edit, "addAlias"),
  }),
  traverse: operation({
    summary: "Give the graph around a memory or an entity.",
    permission: "read",
    input: TraverseInput,
    output: Graph,
    run: onDemand(walk, "traverse"),
  }),
  listNeighbours: operation({
    summary: "Give what is one edge away from a memory or an entity, and how many there are.",
    permission: "read",
    input: NeighboursInput,
    output: Neighbours,
    run: onDemand(walk, "listNeighbours"),
  }),
  shortestPath: operation({
    summary: "Give the shortest path between two memories or entities.",
    permission: "read",
    input: PathInput,
    output: Graph,
    run: onDemand(walk, "shortestPath"),
  }),
  subgraph: operation({
    summary: "Give an entity's memories, and what those mention or are linked to.",
    permission: "read",
    input: SubgraphInput,
    output: Graph,
    run: onDemand(walk, "subgraph"),
  }),
  recentGraph: operation({
    summary: "Give the entities that the latest memories mention most, and the memories that join them.",
    permission: "read",
    input: RecentGraphInput,
    output: Graph,
    run: onDemand(recent, "recentGraph"),
  }),
  pageRank: operation({
    summary: "Rank memories and entities by how central they are.",
    permission: "read",
    input: PageRankInput,
    output: PageRank,
    run: onDemand(walk, "pageRank"),
  }),
};
