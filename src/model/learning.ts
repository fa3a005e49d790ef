import * as z from "zod/mini";
import { lazy } from "../util/lazy.ts";
import * as field from "./fields.ts";
import { LIMITS } from "./limits.ts";
import { SEARCH_MODES } from "./search.ts";

export const FEEDBACK_KINDS = ["used", "ignored", "corrected"] as const;
export type FeedbackKind = (typeof FEEDBACK_KINDS)[number];

export interface Feedback {
  memoryId: string;
  kind: FeedbackKind;
  /** The logged query or the session that it is about. One occasion counts once. */
  occasion: string;
  at: string;
}

export const FeedbackInput = lazy(() =>
  z.strictObject({
    id: field.memoryReference(),
    kind: field.about("It helped, it was beside the point, or it was wrong", z.enum(FEEDBACK_KINDS)),
    session: field.optional(
      "The session that it is about. Default: the latest recall that gave the memory",
      field.name(),
    ),
  }),
);
export type FeedbackInput = z.output<typeof FeedbackInput>;

export const FeedbackResult = lazy(() =>
  z.object({
    id: z.string(),
    /** False when the same feedback was already given for this occasion. */
    applied: z.boolean(),
    importance: z.number(),
  }),
);
export type FeedbackResult = z.output<typeof FeedbackResult>;

export const FeedbackStats = lazy(() => {
  const rated = z.array(z.object({ id: z.string(), abstract: z.string(), usefulness: z.number() }));
  return z.object({
    total: z.number(),
    memories: z.number(),
    byKind: z.record(z.string(), z.number()),
    /** The mean, over the memories, of the share of their feedback that was "used". */
    usefulness: z.nullable(z.number()),
    mostUseful: rated,
    leastUseful: rated,
  });
});
export type FeedbackStats = z.output<typeof FeedbackStats>;

export const LoggedQuery = lazy(() =>
  z.object({
    id: z.string(),
    at: z.string(),
    /** Redacted, or in hashed mode a hash. */
    query: z.string(),
    mode: z.enum(SEARCH_MODES),
    budget: z.number(),
    tokens: z.number(),
    candidates: z.array(z.object({ id: z.string(), given: z.boolean(), features: z.record(z.string(), z.number()) })),
  }),
);
export type LoggedQuery = z.output<typeof LoggedQuery>;

export const QueryLogInput = lazy(() =>
  z.strictObject({
    namespace: field.namespace(),
    before: field.optional("Only queries before the one with this id, for the next page", field.name()),
    limit: field.withDefault("How many, the latest first", field.count(1, LIMITS.results), LIMITS.results),
  }),
);
export type QueryLogInput = z.output<typeof QueryLogInput>;

export const QueryLog = lazy(() => z.object({ queries: z.array(LoggedQuery) }));
export type QueryLog = z.output<typeof QueryLog>;

export const Deletion = lazy(() => z.object({ deleted: z.number() }));
export type Deletion = z.output<typeof Deletion>;

export const LearnInput = lazy(() =>
  z.strictObject({
    namespace: field.namespace(),
    reset: field.optional("Go back to the default weights", z.boolean()),
  }),
);
export type LearnInput = z.output<typeof LearnInput>;

export const Learned = lazy(() =>
  z.object({
    fits: z.array(
      z.object({
        mode: z.enum(SEARCH_MODES),
        /** Logged queries that have feedback. */
        queries: z.number(),
        needed: z.number(),
        adopted: z.boolean(),
        /** Mean reciprocal rank on the held-back queries; null when there are too few. */
        defaultScore: z.nullable(z.number()),
        fittedScore: z.nullable(z.number()),
        /** The weights now in use. */
        weights: z.record(z.string(), z.number()),
      }),
    ),
  }),
);
export type Learned = z.output<typeof Learned>;
