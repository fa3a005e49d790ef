// The log of changes, and conflicts between memories.
import * as z from "zod/mini";
import { lazy } from "../util/lazy.ts";
import * as field from "./fields.ts";
import { LIMITS } from "./limits.ts";
import { Memory } from "./memory.ts";
import { selectionFields } from "./namespace.ts";
import { redactionField } from "./save.ts";

export const RECORD_TYPES = ["namespace", "memory", "turn", "session", "link", "conflict", "alias"] as const;
export const RESOLUTIONS = ["keep_newer", "keep_older", "keep_both", "merge", "manual"] as const;

/** A conflict has lapsed when one of its memories was retired without anyone settling it. */
const CONFLICT_STATUSES = ["open", "resolved", "lapsed"] as const;

export type RecordType = (typeof RECORD_TYPES)[number];

// biome-ignore format: one line
const ACTIONS = ["added", "updated", "reinforced", "superseded", "archived", "restored", "pinned", "unpinned", "promoted", "ended", "resolved", "removed"] as const;
export type ChangeAction = (typeof ACTIONS)[number];

/** What a comparison of two statements can find. */
export const COMPARISON_REASONS = ["restated", "value-changed", "switched", "negated", "reversed", "reworded"] as const;
export type ComparisonReason = (typeof COMPARISON_REASONS)[number];

/** Why a change was made. A code, because the log must hold none of the user's text. */
// biome-ignore format: one line
const REASONS = [...COMPARISON_REASONS, "requested", "repeated", "resolution", "alias", "undo", "feedback", "similar", "enriched", "strong", "faded", "expired", "consolidated", "source-changed", "retention", "purged", "purged-private", "llm", "imported", "moved", "reviewed", "withheld", "scheduled", "rejudged", "handoff", "closed", "synced"] as const;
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

/** Why the event stream tells a client to drop what it has read: less access, a removal, or a record made private. */
export type Reset = { reason: "access" | "hidden" } | { reason: "erased"; ids: string[] };

export const isPurge = ({ reason }: Pick<Change, "reason">): boolean =>
  reason === "purged" || reason === "purged-private";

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

/** Names one write, as `undo` takes it. */
export const Write = lazy(() => z.object({ namespace: z.string(), batch: z.number() }));
export type Write = z.output<typeof Write>;

export const UndoResult = lazy(() =>
  z.object({
    undone: z.array(DescribedChange),
    /** The memories of a bulk write that stay as they are. */
    left: z.array(z.object({ id: z.string(), abstract: z.string(), reason: z.string() })),
  }),
);
export type UndoResult = z.output<typeof UndoResult>;

export type ConflictStatus = (typeof CONFLICT_STATUSES)[number];

export const Conflict = lazy(() =>
  z.object({
    id: z.string(),
    status: z.enum(CONFLICT_STATUSES),
    older: Memory,
    newer: Memory,
    ground: z.enum(COMPARISON_REASONS),
    resolution: z.nullable(z.enum(RESOLUTIONS)),
    createdAt: z.string(),
    resolvedAt: z.nullable(z.string()),
  }),
);
export type Conflict = z.output<typeof Conflict>;

/** With its memories' ids. */
export type StoredConflict = Omit<Conflict, "status" | "older" | "newer"> & { older: string; newer: string };

export const ListConflictsInput = lazy(() =>
  z.strictObject({
    ...selectionFields(),
    status: field.withDefault("Which conflicts", z.enum([...CONFLICT_STATUSES, "all"]), "open"),
    limit: field.withDefault("How many, the latest first", field.count(1, LIMITS.results), 20),
  }),
);
export type ListConflictsInput = z.output<typeof ListConflictsInput>;

export const ConflictList = lazy(() => z.object({ conflicts: z.array(Conflict) }));
export type ConflictList = z.output<typeof ConflictList>;

export const ResolveConflictInput = lazy(() =>
  z.strictObject({
    id: field.about("The conflict's id", field.name()),
    strategy: field.about(
      "keep_newer and keep_older retire the other; keep_both says that both hold; merge replaces both with one; manual replaces both with your content, or without it only closes the conflict",
      z.enum(RESOLUTIONS),
    ),
    content: field.optional("For merge and manual: the text that replaces both", field.text(LIMITS.memoryBytes)),
  }),
);
export type ResolveConflictInput = z.output<typeof ResolveConflictInput>;

/** `change` is the number by which `undo` takes the resolution back. */
export const ResolvedConflict = lazy(() => z.extend(Conflict, { change: z.number(), ...redactionField() }));
export type ResolvedConflict = z.output<typeof ResolvedConflict>;

export const ConflictStats = lazy(() =>
  z.object({
    open: z.number(),
    resolved: z.number(),
    lapsed: z.number(),
    byResolution: z.record(z.string(), z.number()),
  }),
);
export type ConflictStats = z.output<typeof ConflictStats>;

export function howToSettle(id: string): string {
  return `Settle it with \`tenax conflicts resolve ${id} keep_newer\` (or keep_older, keep_both, merge), or memory_resolve_conflict.`;
}
