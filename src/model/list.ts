// Inputs and results of listing, fetching and changing many memories.
import * as z from "zod/mini";
import { lazy } from "../util/lazy.ts";
import * as field from "./fields.ts";
import { LIMITS } from "./limits.ts";
import { EMOTIONS, MEMORY_STATUSES, MEMORY_TYPES, Memory, TERMS } from "./memory.ts";
import { selectionFields } from "./namespace.ts";

export const filterFields = () => ({
  category: field.optional("Only this category", field.name()),
  type: field.optional("Only this type", z.enum(MEMORY_TYPES)),
  tags: field.optional("Only memories with all of these tags", field.names()),
  entity: field.optional("Only memories about this entity", field.name()),
  status: field.optional("Only this status. Default: active", z.enum([...MEMORY_STATUSES, "all"])),
  pinned: field.optional("Only pinned, or only unpinned, memories", z.boolean()),
  minImportance: field.optional("The lowest importance, from 0 to 1", field.score()),
  minConfidence: field.optional("The lowest confidence, from 0 to 1", field.score()),
  certainty: field.optional(
    "A band of confidence: from 0.9, from 0.6, or below",
    z.enum(["verified", "likely", "uncertain"]),
  ),
  emotion: field.optional("Only this emotion", z.enum([...EMOTIONS, "neutral"])),
  term: field.optional("Only short-term, or only long-term, memories", z.enum(TERMS)),
  after: field.optional("Only what is dated at or after this time", field.time()),
  before: field.optional("Only what is dated before this time", field.time()),
  createdAfter: field.optional("Only memories saved at or after this time", field.time()),
  createdBefore: field.optional("Only memories saved before this time", field.time()),
  asOf: field.optional("What was true at this time, even if it was superseded since", field.time()),
  now: field.optional("The moment that relative dates and ages are measured from", field.time()),
});
export type FilterInput = z.output<z.ZodMiniObject<ReturnType<typeof filterFields>>>;

export const MEMORY_ORDERS = ["newest", "oldest", "importance", "confidence"] as const;
export type MemoryOrder = (typeof MEMORY_ORDERS)[number];

export const ListInput = lazy(() =>
  z.strictObject({
    ...selectionFields(),
    ...filterFields(),
    session: field.optional("Only memories that came from this session, or were repeated in it", field.name()),
    sort: field.withDefault("The order", z.enum(MEMORY_ORDERS), "newest"),
    limit: field.withDefault("How many memories", field.count(1, LIMITS.results), 20),
    offset: field.withDefault("How many to skip", field.count(0, 2 ** 31 - 1), 0),
  }),
);
export type ListInput = z.output<typeof ListInput>;

export const MemoryPage = lazy(() =>
  z.object({
    memories: z.array(Memory),
    total: z.number(),
    nextOffset: z.nullable(z.number()),
    notice: z.optional(z.string()),
  }),
);
export type MemoryPage = z.output<typeof MemoryPage>;

export const TimelineInput = lazy(() =>
  z.strictObject({
    ...selectionFields(),
    anchor: z.optional(field.memoryReference("The id or URI of the memory to look around")),
    before: field.withDefault("How many memories before the anchor", field.count(0, LIMITS.results), 3),
    after: field.withDefault("How many memories after the anchor", field.count(0, LIMITS.results), 3),
    by: field.withDefault("Pick the anchor's neighbours by time or by hotness", z.enum(["time", "hotness"]), "time"),
    entity: field.optional("The person, tool or service whose history to give", field.name()),
    from: field.optional("The start of a date range", field.time()),
    to: field.optional("The end of a date range, included", field.time()),
    during: field.optional('A period such as "last week" or "since January"', field.time()),
    limit: field.withDefault("Without an anchor: keep this many, the latest", field.count(1, LIMITS.results), 100),
    now: field.optional("The moment that relative dates and ages are measured from", field.time()),
  }),
);
export type TimelineInput = z.output<typeof TimelineInput>;

export const Timeline = lazy(() =>
  z.object({
    /** Oldest first. When sorted by hotness, the hottest are nearest to the anchor. */
    memories: z.array(Memory),
    anchor: z.nullable(z.string()),
    total: z.number(),
  }),
);
export type Timeline = z.output<typeof Timeline>;

/** What became of a file since a memory named it. */
export const StaleFile = lazy(() =>
  z.object({
    path: z.string(),
    change: z.enum(["deleted", "renamed", "rewritten"]),
    renamedTo: z.optional(z.string()),
  }),
);
export type StaleFile = z.output<typeof StaleFile>;

export const StaleList = lazy(() => z.object({ memories: z.array(z.extend(Memory, { stale: z.array(StaleFile) })) }));
export type StaleList = z.output<typeof StaleList>;

export function describeStale({ path, change, renamedTo }: StaleFile): string {
  return `${path} was ${change === "rewritten" ? "largely rewritten" : change}${renamedTo ? ` to ${renamedTo}` : ""}`;
}

export const IdsInput = lazy(() => z.strictObject({ ids: field.list(field.name(), LIMITS.bulkItems) }));
export type IdsInput = z.output<typeof IdsInput>;

export const FetchedMemories = lazy(() =>
  z.object({
    memories: z.array(
      z.extend(Memory, {
        namespaceId: z.string(),
        /** Its retention on the forgetting curve, from 1 down to 0. */
        retention: z.number(),
      }),
    ),
  }),
);
export type FetchedMemories = z.output<typeof FetchedMemories>;

export const Census = lazy(() => {
  const counts = z.record(z.string(), z.number());
  return z.object({
    memories: z.number(),
    byType: counts,
    byCategory: counts,
    entities: z.number(),
    byEntityType: counts,
  });
});
export type Census = z.output<typeof Census>;

export const ListTurnsInput = lazy(() =>
  z.strictObject({
    ...selectionFields(),
    speaker: field.optional("Only this speaker's", field.name()),
    limit: field.withDefault("How many turns", field.count(1, LIMITS.results), 20),
    offset: field.withDefault("How many to skip", field.count(0, 2 ** 31 - 1), 0),
  }),
);
export type ListTurnsInput = z.output<typeof ListTurnsInput>;

/** The ids of the active memories that came from a turn. */
const derived = () => z.array(z.string());

export const TurnList = lazy(() =>
  z.object({
    turns: z.array(
      z.object({
        id: z.string(),
        namespace: z.string(),
        session: z.string(),
        speaker: z.nullable(z.string()),
        content: z.string(),
        at: z.string(),
        memories: derived(),
      }),
    ),
    total: z.number(),
  }),
);
export type TurnList = z.output<typeof TurnList>;

export const DeletedTurns = lazy(() => z.object({ deleted: z.number(), memories: derived() }));
export type DeletedTurns = z.output<typeof DeletedTurns>;
