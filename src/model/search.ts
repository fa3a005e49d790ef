// Inputs and results of search, recall and prioritising.
import * as z from "zod/mini";
import { lazy } from "../util/lazy.ts";
import * as field from "./fields.ts";
import { LIMITS } from "./limits.ts";
import { filterFields, StaleFile } from "./list.ts";
import { MEMORY_STATUSES } from "./memory.ts";
import { selectionFields } from "./namespace.ts";

// biome-ignore format: one line
export const RECIPES = ["default", "rank_fusion", "graph_blend", "vex", "balanced", "relevance_focused", "recency_focused", "diversity_focused", "entity_focused", "importance_focused"] as const;
const FACTORS = ["similarity", "importance", "recency", "diversity", "entityCoverage"] as const;

export type RecipeName = (typeof RECIPES)[number];

const priorities = (description: string) =>
  field.optional(
    description,
    z.record(z.string(), z.number().check(z.gte(0, "must not be negative")), "must map names to numbers"),
  );

const queryFields = () => ({
  query: field.about("A question, a prompt or keywords, in plain words", field.text(LIMITS.queryBytes)),
  ...selectionFields(),
  ...filterFields(),
  only: field.optional("Only memories, or only conversation turns", z.enum(["memories", "turns"])),
  deep: field.optional("Rerank with a cross-encoder, which takes up to a second and a 91 MB download", z.boolean()),
  propagate: field.optional("Follow the graph further than the usual one hop", z.boolean()),
  propagateDepth: field.optional("How many hops. Default: 1, or 2 with propagate", field.count(0, LIMITS.graphDepth)),
  propagateDecay: field.optional("The share of a score that each hop passes on. Default: 0.5", field.score()),
  recipe: field.optional("Another way to score", z.enum(RECIPES)),
  typePriorities: priorities("Multiplies the scores of a type or category"),
  namespacePriorities: priorities("Multiplies the scores of a namespace"),
  files: field.optional(
    "The files in play. Memories about them go a little ahead",
    field.list(field.text(LIMITS.pathBytes), LIMITS.labels),
  ),
  checkFiles: field.withDefault("Say when a memory's files have changed, which may start git", z.boolean(), true),
  explain: field.optional("Break each score into its parts", z.boolean()),
});
export type QueryInput = z.output<z.ZodMiniObject<ReturnType<typeof queryFields>>>;

export const SearchInput = lazy(() =>
  z.strictObject({
    ...queryFields(),
    limit: field.withDefault("How many hits", field.count(1, LIMITS.results), 10),
    quote: field.optional(
      "Give a turn's best passage as `shown`, and leave out turns that recall would not quote",
      z.boolean(),
    ),
  }),
);
export type SearchInput = z.output<typeof SearchInput>;

export const RecallInput = lazy(() =>
  z.strictObject({
    ...queryFields(),
    budget: field.withDefault("The most tokens to return", field.count(0, LIMITS.budgetTokens), 2000),
    ...field.alreadyKnown(),
    excludeSession: field.optional("Leave out what came from this session", field.name()),
    limit: field.optional("The most hits. Default: 8 memories, and as many passages as fit", field.count(1, 100)),
  }),
);
export type RecallInput = z.output<typeof RecallInput>;

export const ScorePart = lazy(() =>
  z.object({ name: z.string(), value: z.number(), weight: z.number(), contribution: z.number() }),
);
export type ScorePart = z.output<typeof ScorePart>;

export const Hit = lazy(() =>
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
    source: z.enum(["keyword", "vector", "date", "context", "graph"]),
    at: z.string(),
    /** Who wrote it, if not the caller. */
    author: z.optional(z.string()),
    // A memory's:
    uri: z.optional(z.string()),
    abstract: z.optional(z.string()),
    category: z.optional(z.string()),
    tags: z.optional(z.array(z.string())),
    entities: z.optional(z.array(z.string())),
    importance: z.optional(z.number()),
    status: z.optional(z.enum(MEMORY_STATUSES)),
    entity: z.optional(z.nullable(z.string())),
    /** Its open conflicts, each with the other memory. */
    conflicts: z.optional(
      z.array(z.object({ id: z.string(), memory: z.string(), abstract: z.string(), otherIsNewer: z.boolean() })),
    ),
    /** Its files that have changed since. */
    stale: z.optional(z.array(StaleFile)),
    // A turn's:
    ref: z.optional(z.string()),
    session: z.optional(z.string()),
    speaker: z.optional(z.string()),
    /** From recall: what went into the text: a memory's tier, or a turn's passages. */
    shown: z.optional(z.string()),
    /** The contributions add up to the score. */
    explanation: z.optional(z.array(ScorePart)),
  }),
);
export type Hit = z.output<typeof Hit>;

export const SEARCH_MODES = ["hybrid", "keyword"] as const;
export type SearchMode = (typeof SEARCH_MODES)[number];

export const SearchResult = lazy(() =>
  z.object({
    mode: z.enum(SEARCH_MODES),
    hits: z.array(Hit),
    /** Present when the namespace hides a shared one of the same name, or an outside index did not answer. */
    notice: z.optional(z.string()),
  }),
);
export type SearchResult = z.output<typeof SearchResult>;

/**
 * "had" is one that the caller excluded. "known" is what the known text says already. "limit" is one past the most
 * memories that are given. "passed-over" is a passage that had no room, repeated another, or was since corrected.
 */
const OMISSIONS = ["floor", "had", "known", "repeat", "limit", "budget", "passed-over"] as const;
export type Omission = (typeof OMISSIONS)[number];

/** `repeats` is the id of the hit that says the same. */
export const LeftOut = lazy(() => z.extend(Hit, { because: z.enum(OMISSIONS), repeats: z.optional(z.string()) }));
export type LeftOut = z.output<typeof LeftOut>;

export const RecallResult = lazy(() =>
  z.extend(SearchResult, {
    text: z.string(),
    tokens: z.number(),
    /** With `explain`: the best hits that were not given. */
    leftOut: z.optional(z.array(LeftOut)),
  }),
);
export type RecallResult = z.output<typeof RecallResult>;

export const RecallFilesInput = lazy(() =>
  z.strictObject({
    files: field.about("Paths from the project's root", field.list(field.text(LIMITS.pathBytes), LIMITS.labels)),
    namespace: field.namespace(),
    budget: field.withDefault("The most tokens to return", field.count(0, LIMITS.budgetTokens), 2000),
    ...field.alreadyKnown(),
    excludeSession: field.optional("Leave out what came from this session", field.name()),
  }),
);
export type RecallFilesInput = z.output<typeof RecallFilesInput>;

/** `files` are those that the hits are about. */
export const RecallFilesResult = lazy(() =>
  z.object({ text: z.string(), tokens: z.number(), hits: z.array(Hit), files: z.array(z.string()) }),
);
export type RecallFilesResult = z.output<typeof RecallFilesResult>;

export const ReadTurnInput = lazy(() =>
  z.strictObject({
    id: field.about("The id of a turn, or of a session with a written handoff", field.name()),
    reach: field.withDefault("How many turns on each side", field.count(0, 20), 2),
  }),
);
export type ReadTurnInput = z.output<typeof ReadTurnInput>;

export const TurnInContext = lazy(() => {
  const said = { speaker: z.nullable(z.string()), at: z.string(), content: z.string() };
  const turn = z.object({ id: z.string(), ...said, author: z.optional(z.string()) });
  return z.object({ namespace: z.string(), session: z.string(), before: z.array(turn), turn, after: z.array(turn) });
});
export type TurnInContext = z.output<typeof TurnInContext>;

export type Factor = (typeof FACTORS)[number];

export const MOST_CANDIDATES = 500;

export const PrioritiseInput = lazy(() =>
  z.strictObject({
    query: field.about("A question, a prompt or keywords, in plain words", field.text(LIMITS.queryBytes)),
    ...selectionFields(),
    weights: field.optional(
      "What each factor counts for; one that is left out, nothing. Default: the usual ranking",
      z.partialRecord(z.enum(FACTORS), field.score()),
    ),
    budget: field.withDefault("The most tokens of content", field.count(0, LIMITS.budgetTokens), 2000),
    minScore: field.optional("The lowest score", field.score()),
    maxOverlap: field.withDefault("Leave out what shares more of its terms with an earlier pick", field.score(), 1),
    lambda: field.withDefault("How much the score counts against unlikeness to earlier picks", field.score(), 1),
    limit: field.withDefault("How many candidates to consider", field.count(1, MOST_CANDIDATES), 100),
  }),
);
export type PrioritiseInput = z.output<typeof PrioritiseInput>;

export const Prioritised = lazy(() =>
  z.object({
    mode: z.enum(SEARCH_MODES),
    hits: z.array(Hit),
    tokens: z.number(),
    candidates: z.number(),
    /** How many were left out for their overlap. */
    repeats: z.number(),
  }),
);
export type Prioritised = z.output<typeof Prioritised>;
