import * as z from "zod/mini";
import { filterFields } from "./browse.ts";
import * as field from "./fields.ts";
import { LIMITS } from "./limits.ts";
import { MEMORY_STATUSES } from "./memory.ts";
import { selectionFields } from "./namespace.ts";

const queryFields = () => ({
  query: field.about("A question, a prompt or keywords, in plain words", field.text(LIMITS.queryBytes)),
  ...selectionFields(),
  ...filterFields(),
  only: field.optional("Only memories, or only conversation turns", z.enum(["memories", "turns"])),
  deep: field.optional("Look harder, at some cost in time", z.boolean()),
  explain: field.optional("Break each score into its parts", z.boolean()),
});
export type QueryInput = z.output<z.ZodMiniObject<ReturnType<typeof queryFields>>>;

export const SearchInput = z.lazy(() =>
  z.strictObject({ ...queryFields(), limit: field.withDefault("How many hits", field.count(1, LIMITS.results), 10) }),
);
export type SearchInput = z.output<typeof SearchInput>;

export const RecallInput = z.lazy(() =>
  z.strictObject({
    ...queryFields(),
    budget: field.withDefault("The most tokens to return", field.count(0, LIMITS.budgetTokens), 2000),
    limit: field.withDefault("The most hits to return", field.count(1, 100), 8),
  }),
);
export type RecallInput = z.output<typeof RecallInput>;

export const ScorePart = z.lazy(() =>
  z.object({ name: z.string(), value: z.number(), weight: z.number(), contribution: z.number() }),
);
export type ScorePart = z.output<typeof ScorePart>;

export const Hit = z.lazy(() =>
  z.object({
    id: z.string(),
    type: z.enum(["memory", "turn"]),
    namespace: z.string(),
    content: z.string(),
    /** Orders the hits of one query. */
    score: z.number(),
    /** From 0 to 1, and comparable between queries. Recall's floor applies to this. */
    relevance: z.number(),
    /** What found it. */
    source: z.enum(["keyword", "vector", "date", "context"]),
    at: z.string(),
    // A memory's:
    uri: z.optional(z.string()),
    abstract: z.optional(z.string()),
    category: z.optional(z.string()),
    tags: z.optional(z.array(z.string())),
    entities: z.optional(z.array(z.string())),
    importance: z.optional(z.number()),
    status: z.optional(z.enum(MEMORY_STATUSES)),
    // A turn's:
    ref: z.optional(z.string()),
    session: z.optional(z.string()),
    speaker: z.optional(z.string()),
    /** From recall: the tier or cut of the content that went into the text. */
    shown: z.optional(z.string()),
    /** The contributions add up to the score. */
    explanation: z.optional(z.array(ScorePart)),
  }),
);
export type Hit = z.output<typeof Hit>;

export const SEARCH_MODES = ["hybrid", "keyword"] as const;
export type SearchMode = (typeof SEARCH_MODES)[number];

export const SearchResult = z.lazy(() => z.object({ mode: z.enum(SEARCH_MODES), hits: z.array(Hit) }));
export type SearchResult = z.output<typeof SearchResult>;

export const RecallResult = z.lazy(() =>
  z.object({ mode: z.enum(SEARCH_MODES), text: z.string(), tokens: z.number(), hits: z.array(Hit) }),
);
export type RecallResult = z.output<typeof RecallResult>;
