import * as z from "zod/mini";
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

/** A typed edge, read as "source, type, target". */
export const Link = z.lazy(() =>
  z.object({
    id: z.string(),
    source: z.string(),
    target: z.string(),
    type: z.enum(LINK_TYPES),
    reason: z.nullable(z.string()),
    createdAt: z.string(),
  }),
);
export type Link = z.output<typeof Link>;

export const RelateInput = z.lazy(() =>
  z.strictObject({
    source: field.memoryReference(),
    target: field.memoryReference(),
    type: field.withDefault("How the source relates to the target", z.enum(LINK_TYPES), "related_to"),
    reason: field.optional("Why they are related", field.text(LIMITS.memoryBytes)),
  }),
);
export type RelateInput = z.output<typeof RelateInput>;

export const LinkedMemory = z.lazy(() => z.extend(Memory.def.getter(), { links: z.array(Link) }));
export type LinkedMemory = z.output<typeof LinkedMemory>;
