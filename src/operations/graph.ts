import { addAlias, listEntities } from "../engine/graph/entities.ts";
import { pageRank } from "../engine/graph/pagerank.ts";
import { relate, unrelate } from "../engine/graph/relate.ts";
import { shortestPath, subgraph, traverse } from "../engine/graph/walk.ts";
import {
  AliasInput,
  AliasResult,
  EntityList,
  Graph,
  ListEntitiesInput,
  PageRank,
  PageRankInput,
  PathInput,
  SubgraphInput,
  TraverseInput,
} from "../model/graph.ts";
import { Link, RelateInput, UnrelateInput } from "../model/link.ts";
import { operation } from "./operation.ts";

export const graphOperations = {
  relate: operation({
    summary: "Link two memories or entities.",
    permission: "write",
    input: RelateInput,
    output: Link,
    run: relate,
  }),
  unrelate: operation({
    summary: "Remove a link.",
    permission: "write",
    input: UnrelateInput,
    output: Link,
    run: unrelate,
  }),
  listEntities: operation({
    summary: "List the entities that memories are about, the most mentioned first.",
    permission: "read",
    input: ListEntitiesInput,
    output: EntityList,
    run: listEntities,
  }),
  addAlias: operation({
    summary: "Give an entity another name, and file its memories under one.",
    permission: "write",
    input: AliasInput,
    output: AliasResult,
    run: addAlias,
  }),
  traverse: operation({
    summary: "Give the graph around a memory or an entity.",
    permission: "read",
    input: TraverseInput,
    output: Graph,
    run: traverse,
  }),
  shortestPath: operation({
    summary: "Give the shortest path between two memories or entities.",
    permission: "read",
    input: PathInput,
    output: Graph,
    run: shortestPath,
  }),
  subgraph: operation({
    summary: "Give an entity's memories, and what those mention or are linked to.",
    permission: "read",
    input: SubgraphInput,
    output: Graph,
    run: subgraph,
  }),
  pageRank: operation({
    summary: "Rank memories and entities by how central they are.",
    permission: "read",
    input: PageRankInput,
    output: PageRank,
    run: pageRank,
  }),
};
