import * as z from "zod/mini";
import * as field from "./fields.ts";
import { lazy } from "./lazy.ts";
import { LIMITS } from "./limits.ts";
import { Memory } from "./memory.ts";

export const RECORD_TYPES = ["namespace", "memory", "turn", "session", "link", "conflict", "alias"] as const;
export type RecordType = (typeof RECORD_TYPES)[number];

// biome-ignore format: one line
const ACTIONS = ["added", "updated", "reinforced", "superseded", "archived", "restored", "pinned", "unpinned", "promoted", "ended", "resolved", "removed"] as const;
export type ChangeAction = (typeof ACTIONS)[number];

/** What a comparison of two statements can find. */
export const GROUNDS = ["restated", "value-changed", "switched", "negated", "reversed", "reworded"] as const;
export type Ground = (typeof GROUNDS)[number];

/** Why a change was made. A code, because the log must hold none of the user's text. */
// biome-ignore format: one line
const REASONS = [...GROUNDS, "requested", "repeated", "resolution", "alias", "undo", "feedback", "similar", "enriched", "strong", "faded", "consolidated", "source-changed", "retention", "purged", "purged-private", "llm", "imported", "moved", "reviewed", "withheld"] as const;
export type ChangeReason = (typeof REASONS)[number];

/** One row of a namespace's append-only log. */
export const Change = lazy(() =>
  z.object({
    /** Counts from 1 in each namespace. Only the restore of a backup leaves a gap, so that no number is used twice. */
    number: z.number(),
    /** The number of the first change of the same transaction. */
    batch: z.number(),
    at: z.string(),
    principal: z.string(),
    agent: z.nullable(z.string()),
    recordType: z.enum(RECORD_TYPES),
    recordId: z.string(),
    action: z.enum(ACTIONS),
    reason: z.enum(REASONS),
    /** The number of the change that this one took back. */
    undoes: z.nullable(z.number()),
  }),
);
export type Change = z.output<typeof Change>;

/** Who writes, and when. */
export type Author = Pick<Change, "at" | "principal" | "agent">;

/** Why a writer makes a change. */
export interface Cause {
  reason: ChangeReason;
  undoes?: number;
}

/** With the abstract that its memory has now. */
const DescribedChange = lazy(() => z.extend(Change, { abstract: z.optional(z.string()) }));

export const ChangesInput = lazy(() =>
  z.strictObject({
    namespace: field.namespace(),
    since: field.optional("Only changes from this time on", field.time()),
    after: field.optional("Only changes past this number", field.count(0, 2 ** 31 - 1)),
    limit: field.withDefault("How many. Without since or after, the latest", field.count(1, LIMITS.results), 50),
  }),
);
export type ChangesInput = z.output<typeof ChangesInput>;

export const ChangeList = lazy(() =>
  z.object({
    changes: z.array(DescribedChange),
    /** Pass it as `after` for the next page; null on the last. */
    next: z.nullable(z.number()),
  }),
);
export type ChangeList = z.output<typeof ChangeList>;

export const History = lazy(() =>
  z.object({
    id: z.string(),
    /** Its own changes, oldest first, each with the text and the folded wordings that it had afterwards. */
    changes: z.array(z.extend(Change, { content: z.string(), sources: z.array(z.string()) })),
    /** It, what it replaced and what replaced it, oldest first. */
    chain: z.array(Memory),
  }),
);
export type History = z.output<typeof History>;

export const UndoInput = lazy(() =>
  z.strictObject({
    namespace: field.namespace(),
    id: z.optional(field.memoryReference("Take back the latest change to this memory")),
    change: field.optional("Take back the change with this number", field.count(1, 2 ** 31 - 1)),
    batch: field.optional("Take back the whole write whose changes have this batch", field.count(1, 2 ** 31 - 1)),
  }),
);
export type UndoInput = z.output<typeof UndoInput>;

export const UndoResult = lazy(() => z.object({ undone: z.array(DescribedChange) }));
export type UndoResult = z.output<typeof UndoResult>;
