import * as z from "zod/mini";
import { lazy } from "../util/lazy.ts";
import * as field from "./fields.ts";
import { LIMITS } from "./limits.ts";
import { Memory } from "./memory.ts";

export const LINK_TYPES = [
  "related_to",
  "caused_by",
  "part_of",
  "preceded",
  "contradicts",
  "supports",
  "depends_on",
  "derived_from",
  "supersedes",
] as const;
export type LinkType = (typeof LINK_TYPES)[number];

/** In a link or a graph, an entity is this and its name in lower case. A memory is its id. */
export const ENTITY_PREFIX = "entity:";

export const nodeReference = (description: string) =>
  field.memoryReference(`${description}: a memory's id or URI, or entity:NAME`);

/** A typed edge, read as "source, type, target". */
export const Link = lazy(() =>
  z.object({
    id: z.string(),
    source: z.string(),
    target: z.string(),
    type: z.enum(LINK_TYPES),
    reason: z.nullable(z.string()),
    /** 1 for a link that someone made, and the similarity of its ends for an automatic one. */
    weight: z.number(),
    automatic: z.boolean(),
    createdAt: z.string(),
  }),
);
export type Link = z.output<typeof Link>;

export const RelateInput = lazy(() =>
  z.strictObject({
    namespace: field.optional("Where a link between two entities is kept", field.name()),
    source: nodeReference("One end"),
    target: nodeReference("The other"),
    type: field.withDefault("How the source relates to the target", z.enum(LINK_TYPES), "related_to"),
    reason: field.optional("Why they are related", field.text(LIMITS.memoryBytes)),
  }),
);
export type RelateInput = z.output<typeof RelateInput>;

export const UnrelateInput = lazy(() => z.strictObject({ id: field.about("The link's id", field.name()) }));
export type UnrelateInput = z.output<typeof UnrelateInput>;

export const LinkedMemory = lazy(() => z.extend(Memory, { links: z.array(Link) }));
export type LinkedMemory = z.output<typeof LinkedMemory>;
