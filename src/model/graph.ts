import * as z from "zod/mini";
import { lazy } from "../util/lazy.ts";
import * as field from "./fields.ts";
import { LIMITS } from "./limits.ts";
import { LINK_TYPES, nodeReference } from "./link.ts";
import { selectionFields } from "./namespace.ts";

const ENTITY_TYPES = ["person", "tool", "service", "file", "symbol", "name"] as const;
export type EntityType = (typeof ENTITY_TYPES)[number];

export const Entity = lazy(() =>
  z.object({ name: z.string(), type: z.enum(ENTITY_TYPES), aliases: z.array(z.string()), mentions: z.number() }),
);
export type Entity = z.output<typeof Entity>;

export const ListEntitiesInput = lazy(() =>
  z.strictObject({
    ...selectionFields(),
    type: field.optional("Only entities of this type", z.enum(ENTITY_TYPES)),
    limit: field.withDefault("How many entities", field.count(1, LIMITS.results), 50),
  }),
);
export type ListEntitiesInput = z.output<typeof ListEntitiesInput>;

export const EntityList = lazy(() => z.object({ entities: z.array(Entity) }));
export type EntityList = z.output<typeof EntityList>;

export const FindEntitiesInput = lazy(() =>
  z.strictObject({
    ...selectionFields(),
    prefix: field.about("How the name starts, in any letter case", field.name()),
    limit: field.withDefault("How many names", field.count(1, 50), 10),
  }),
);
export type FindEntitiesInput = z.output<typeof FindEntitiesInput>;

/** Each id is that of the entity's node in the graph. */
export const FoundEntities = lazy(() =>
  z.object({ entities: z.array(z.object({ id: z.string(), name: z.string() })) }),
);
export type FoundEntities = z.output<typeof FoundEntities>;

export const AliasInput = lazy(() =>
  z.strictObject({
    namespace: field.namespace(),
    entity: field.about("The entity's own name", field.name()),
    alias: field.about("Another name for it", field.name()),
  }),
);
export type AliasInput = z.output<typeof AliasInput>;

export const AliasResult = lazy(() => z.object({ entity: z.string(), alias: z.string(), updated: z.number() }));
export type AliasResult = z.output<typeof AliasResult>;

const nodeFields = () => ({ id: z.string(), kind: z.enum(["memory", "entity"]), label: z.string() });

/** A link, or a memory's mention of an entity. */
export const Edge = lazy(() =>
  z.object({ source: z.string(), target: z.string(), type: z.enum([...LINK_TYPES, "mentions"]), weight: z.number() }),
);
export type Edge = z.output<typeof Edge>;

export const Graph = lazy(() =>
  z.object({
    nodes: z.array(z.object({ ...nodeFields(), depth: z.number() })),
    edges: z.array(Edge),
    /** True when there was more than the limit allowed. */
    truncated: z.boolean(),
  }),
);
export type Graph = z.output<typeof Graph>;

const depth = (usual: number) =>
  field.withDefault("How many edges to follow", field.count(1, LIMITS.graphDepth), usual);
const nodeLimit = (usual: number) => field.withDefault("The most nodes", field.count(1, LIMITS.results), usual);
const types = () => field.optional("Follow only these types of edge", z.array(z.enum([...LINK_TYPES, "mentions"])));

export const TraverseInput = lazy(() =>
  z.strictObject({
    ...selectionFields(),
    id: nodeReference("Where to start"),
    depth: depth(2),
    types: types(),
    limit: nodeLimit(100),
  }),
);
export type TraverseInput = z.output<typeof TraverseInput>;

export const NeighboursInput = lazy(() =>
  z.strictObject({
    ...selectionFields(),
    id: nodeReference("Whose neighbours"),
    limit: field.withDefault("The most neighbours", field.count(1, LIMITS.results), 50),
  }),
);
export type NeighboursInput = z.output<typeof NeighboursInput>;

/** The node itself comes first. The total counts all its neighbours, also those past the limit. */
export const Neighbours = lazy(() => z.extend(Graph, { total: z.number() }));
export type Neighbours = z.output<typeof Neighbours>;

const MOST_VISITED = 20_000;

export const PathInput = lazy(() =>
  z.strictObject({
    ...selectionFields(),
    source: nodeReference("One end"),
    target: nodeReference("The other"),
    depth: depth(LIMITS.graphDepth),
    limit: field.withDefault("How many nodes to visit before giving up", field.count(1, MOST_VISITED), MOST_VISITED),
    types: types(),
  }),
);
export type PathInput = z.output<typeof PathInput>;

export const SubgraphInput = lazy(() =>
  z.strictObject({
    namespace: field.namespace(),
    entity: field.about("The entity's name", field.name()),
    limit: nodeLimit(100),
  }),
);
export type SubgraphInput = z.output<typeof SubgraphInput>;

export const RecentGraphInput = lazy(() => z.strictObject({ ...selectionFields(), limit: nodeLimit(30) }));
export type RecentGraphInput = z.output<typeof RecentGraphInput>;

export const PageRankInput = lazy(() => z.strictObject({ namespace: field.namespace(), limit: nodeLimit(20) }));
export type PageRankInput = z.output<typeof PageRankInput>;

export const PageRank = lazy(() => z.object({ nodes: z.array(z.object({ ...nodeFields(), rank: z.number() })) }));
export type PageRank = z.output<typeof PageRank>;
