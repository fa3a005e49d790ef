// Inputs and results of browsing, inspecting and reviewing memories.
import * as z from "zod/mini";
import { lazy } from "../util/lazy.ts";
import { Change, Write } from "./change.ts";
import * as field from "./fields.ts";
import { LIMITS } from "./limits.ts";
import { Link } from "./link.ts";
import { filterFields, MEMORY_ORDERS, StaleFile, StaleList, TurnList } from "./list.ts";
import { MEMORY_STATUSES, Memory } from "./memory.ts";
import { selectionFields } from "./namespace.ts";
import { redactionField } from "./save.ts";
import { ScorePart } from "./search.ts";

const MOST_AT_ONCE = 100;

export const BrowseInput = lazy(() =>
  z.strictObject({
    ...selectionFields(),
    ...filterFields(),
    query: field.optional(
      "Words to look for, of which the last may be half typed. An id or URI finds that memory in any status",
      field.note(LIMITS.queryBytes),
    ),
    sort: field.optional("The order. Default: the best match first, or else the newest", z.enum(MEMORY_ORDERS)),
    limit: field.withDefault("How many memories", field.count(1, LIMITS.results), 50),
    offset: field.withDefault("How many to skip", field.count(0, 2 ** 31 - 1), 0),
  }),
);
export type BrowseInput = z.output<typeof BrowseInput>;

/** What a line of a list shows. */
export const MemoryRow = lazy(() =>
  z.extend(
    // biome-ignore format: one line
    z.pick(Memory, { id: true, namespace: true, abstract: true, category: true, tags: true, status: true, pinned: true, at: true, agent: true, importance: true, confidence: true, visibility: true, principal: true }),
    { openConflicts: z.number() },
  ),
);
export type MemoryRow = z.output<typeof MemoryRow>;

export const BrowsePage = lazy(() =>
  z.object({
    memories: z.array(MemoryRow),
    total: z.number(),
    /** Counting stopped at `total`, and there may be more. */
    isTotalCut: z.boolean(),
    nextOffset: z.nullable(z.number()),
  }),
);
export type BrowsePage = z.output<typeof BrowsePage>;

export const ListMatchingInput = lazy(() =>
  z.extend(z.omit(BrowseInput, { sort: true, limit: true, offset: true }), {
    among: field.optional("Only these memories, by whole id", field.list(field.name(), LIMITS.selected)),
  }),
);
export type ListMatchingInput = z.output<typeof ListMatchingInput>;

export const Matching = lazy(() =>
  z.object({
    memories: z.array(z.pick(Memory, { id: true, namespace: true, status: true, pinned: true, principal: true })),
  }),
);
export type Matching = z.output<typeof Matching>;
/** Enough of a memory to know which bulk actions apply to it. */
export type MemoryState = Matching["memories"][number];

export const BrowseTurnsInput = lazy(() =>
  z.strictObject({
    ...selectionFields(),
    query: field.about("Words to look for, or a turn's id", field.text(LIMITS.queryBytes)),
    limit: field.withDefault("How many turns", field.count(1, LIMITS.results), 20),
  }),
);
export type BrowseTurnsInput = z.output<typeof BrowseTurnsInput>;

export const TurnRows = lazy(() =>
  z.object({ turns: z.array(z.omit(TurnList.shape.turns.def.element, { memories: true })) }),
);
export type TurnRows = z.output<typeof TurnRows>;

/** Why upkeep will not archive a memory, however weak it gets. */
export const SAFEGUARDS = ["pinned", "standing", "vouched", "replaces"] as const;
export type Safeguard = (typeof SAFEGUARDS)[number];

export const Decay = lazy(() =>
  z.object({
    strength: z.number(),
    parts: z.array(ScorePart),
    now: z.string(),
    /** From its last use on, if it is not used again. As in upkeep, conflicts do not count. */
    curve: z.array(z.object({ at: z.string(), strength: z.number() })),
    archiveBelow: z.number(),
    /** From when upkeep would archive it. Null for never. */
    fadesAt: z.nullable(z.string()),
    safeguard: z.nullable(z.enum(SAFEGUARDS)),
  }),
);
export type Decay = z.output<typeof Decay>;

export const Inspection = lazy(() => {
  const mention = z.object({ id: z.string(), abstract: z.string(), status: z.enum(MEMORY_STATUSES), at: z.string() });
  return z.object({
    memory: Memory,
    /** The turns that it and its restatements came from, as far as the caller may read them. A long one is cut. */
    turns: z.array(
      z.object({
        id: z.string(),
        session: z.string(),
        speaker: z.nullable(z.string()),
        at: z.string(),
        excerpt: z.string(),
      }),
    ),
    /** The latest first. One that changed the text has the text before it. */
    changes: z.array(z.extend(Change, { earlierText: z.optional(z.string()), isUndone: z.boolean() })),
    changeCount: z.number(),
    /** The nearest of what it replaced, itself, and what replaced it, oldest first. */
    chain: z.array(mention),
    /** Each with the memory at its other end, unless that is an entity. */
    links: z.array(z.extend(Link, { other: z.optional(mention) })),
    linkCount: z.number(),
    conflicts: z.array(z.object({ id: z.string(), other: mention })),
    /** Null unless it is active. */
    decay: z.nullable(Decay),
    stale: z.array(StaleFile),
  });
});
export type Inspection = z.output<typeof Inspection>;

const BULK_ACTIONS = ["pin", "unpin", "archive", "restore", "tag", "untag"] as const;
export type BulkAction = (typeof BULK_ACTIONS)[number];

export const ChangeManyInput = lazy(() =>
  z.strictObject({
    ids: field.about("The memories' ids", field.list(field.name(), LIMITS.bulkItems)),
    action: field.about("What to do to each", z.enum(BULK_ACTIONS)),
    tag: field.optional("For tag and untag: the tag", field.name()),
  }),
);
export type ChangeManyInput = z.output<typeof ChangeManyInput>;

export const ChangeManyResult = lazy(() =>
  z.object({
    /** Not counting those that were already in that state. */
    changed: z.array(z.string()),
    /** Those of `changed` that were not named: summaries, archived along with one of their sources. */
    summaries: z.array(z.string()),
    refused: z.array(z.object({ id: z.string(), reason: z.string() })),
    /** Given to `undo`, each takes back exactly what was done in that namespace. */
    writes: z.array(Write),
  }),
);
export type ChangeManyResult = z.output<typeof ChangeManyResult>;

export const ReviewInput = lazy(() =>
  z.strictObject({
    ...selectionFields(),
    limit: field.withDefault("How many of each kind, the latest first", field.count(1, MOST_AT_ONCE), 20),
  }),
);
export type ReviewInput = z.output<typeof ReviewInput>;

/** "corrected" is feedback, "review" an agent's flag, whose reason is the note, and "uncertain" a low confidence. */
const Flag = lazy(() => z.object({ kind: z.enum(["corrected", "review", "uncertain"]), note: z.optional(z.string()) }));
export type Flag = z.output<typeof Flag>;

export const ReviewList = lazy(() =>
  z.object({
    /** What Tenax or its model retired within the last `days`, and nobody has looked at. */
    supersessions: z.array(z.object({ retired: Memory, replacement: Memory, change: Change })),
    days: z.number(),
    flagged: z.array(z.object({ memory: Memory, flags: z.array(Flag) })),
  }),
);
export type ReviewList = z.output<typeof ReviewList>;

export const CheckStaleInput = lazy(() =>
  z.strictObject({
    ...selectionFields(),
    before: field.optional("Go on from here: the last answer's next", field.name()),
  }),
);
export type CheckStaleInput = z.output<typeof CheckStaleInput>;

export const StalePage = lazy(() =>
  z.extend(StaleList, {
    /** How many memories were compared with their files. */
    checked: z.number(),
    /** False when no checkout is there for the caller to compare with. */
    hasCheckout: z.boolean(),
    next: z.nullable(z.string()),
  }),
);
export type StalePage = z.output<typeof StalePage>;

const VERDICTS = ["accept", "keep_both", "keep_retired", "confirm", "archive"] as const;
export type Verdict = (typeof VERDICTS)[number];

export const SettleReviewInput = lazy(() =>
  z.strictObject({
    ids: field.about("The memories", field.list(field.memoryReference(), MOST_AT_ONCE)),
    verdict: field.about(
      "For a superseded memory: accept leaves it so, keep_both restores it, and keep_retired also retires its replacement. For a current one: confirm clears its flags and stale marks, and archive forgets it",
      z.enum(VERDICTS),
    ),
    content: field.optional("With confirm and one memory: its corrected text", field.text(LIMITS.memoryBytes)),
  }),
);
export type SettleReviewInput = z.output<typeof SettleReviewInput>;

export const SettledReview = lazy(() =>
  z.object({
    /** Inputs for `undo`, which in this order take it all back. */
    undo: z.array(z.object({ namespace: z.string(), change: z.number() })),
    ...redactionField(),
  }),
);
export type SettledReview = z.output<typeof SettledReview>;
