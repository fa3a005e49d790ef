import * as z from "zod/mini";

/** The categories that Tenax infers. Any other word is kept as given. */
export const CATEGORIES = ["preference", "entity", "decision", "event", "case", "pattern"] as const;
export type Category = (typeof CATEGORIES)[number];

export const MEMORY_TYPES = ["semantic", "episodic", "procedural", "emotional"] as const;
export type MemoryType = (typeof MEMORY_TYPES)[number];

export const MEMORY_STATUSES = ["active", "superseded", "archived"] as const;
export type MemoryStatus = (typeof MEMORY_STATUSES)[number];

export const ORIGINS = ["saved", "said", "inferred", "observed", "imported"] as const;
export type Origin = (typeof ORIGINS)[number];

export const VISIBILITIES = ["public", "team", "private", "system"] as const;

export const Memory = z.lazy(() =>
  z.object({
    id: z.string(),
    uri: z.string(),
    namespace: z.string(),
    /** L2: the whole text. */
    content: z.string(),
    /** L1: about 500 tokens. */
    overview: z.string(),
    /** L0: about 100 tokens. */
    abstract: z.string(),
    category: z.string(),
    type: z.enum(MEMORY_TYPES),
    tags: z.array(z.string()),
    entities: z.array(z.string()),
    importance: z.number(),
    confidence: z.number(),
    emotion: z.nullable(z.string()),
    metadata: z.record(z.string(), z.unknown()),
    visibility: z.enum(VISIBILITIES),
    pinned: z.boolean(),
    status: z.enum(MEMORY_STATUSES),
    supersededBy: z.nullable(z.string()),
    /** When it became true, or happened. */
    at: z.string(),
    /** When it stopped being true. */
    validUntil: z.nullable(z.string()),
    /** When we learned it. */
    createdAt: z.string(),
    updatedAt: z.string(),
    useCount: z.number(),
    lastUsedAt: z.nullable(z.string()),
    origin: z.enum(ORIGINS),
    principal: z.string(),
    agent: z.nullable(z.string()),
    session: z.nullable(z.string()),
    sourceTurn: z.nullable(z.string()),
    branch: z.nullable(z.string()),
    commit: z.nullable(z.string()),
    files: z.array(z.string()),
  }),
);
export type Memory = z.output<typeof Memory>;

/** A memory as the store holds it. A tier is null when it is derived from the content. */
export interface StoredMemory extends Omit<Memory, "uri" | "namespace" | "abstract" | "overview"> {
  slug: string;
  abstract: string | null;
  overview: string | null;
}

export function typeOfCategory(category: string): MemoryType {
  if (category === "event" || category === "case") return "episodic";
  return category === "pattern" ? "procedural" : "semantic";
}
