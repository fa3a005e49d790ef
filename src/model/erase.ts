// Inputs and results of forgetting by filter, purging and compacting.
import * as z from "zod/mini";
import { lazy } from "../util/lazy.ts";
import * as field from "./fields.ts";
import { LIMITS } from "./limits.ts";
import { filterFields } from "./list.ts";

/** How many memories, and how many turns, a result names. Its counts cover all of them. */
export const MOST_NAMED = 100;

const dryRun = () => field.optional("Say what would happen, and change nothing", z.boolean());

export const ForgetManyInput = lazy(() =>
  z.strictObject({ namespace: field.namespace(), ...filterFields(), dryRun: dryRun() }),
);
export type ForgetManyInput = z.output<typeof ForgetManyInput>;

export const Forgotten = lazy(() =>
  z.object({
    dryRun: z.boolean(),
    namespace: z.string(),
    archived: z.number(),
    memories: z.array(z.object({ id: z.string(), abstract: z.string() })),
  }),
);
export type Forgotten = z.output<typeof Forgotten>;

export const PurgeInput = lazy(() =>
  z.strictObject({
    id: z.optional(field.memoryReference("Purge this memory, by id or URI")),
    ids: field.optional("Purge these memories together", field.list(field.memoryReference(), LIMITS.selected)),
    session: field.optional("Purge this session, with its turns and memories", field.name()),
    archived: field.optional("Purge the namespace's archived memories", z.boolean()),
    everything: field.optional("Purge the whole namespace, which must be named", z.boolean()),
    namespace: field.namespace(),
    dryRun: dryRun(),
  }),
);
export type PurgeInput = z.output<typeof PurgeInput>;

/** What a client needs in order to remove the purged text from its local state. */
export const Traces = lazy(() =>
  z.object({ ids: z.array(z.string()), texts: z.array(z.string()), hostSessions: z.array(z.string()) }),
);
export type Traces = z.output<typeof Traces>;

export const Purged = lazy(() =>
  z.object({
    dryRun: z.boolean(),
    namespace: z.string(),
    /** Counts of the deleted records that the caller can see. */
    deleted: z.object({
      memories: z.number(),
      turns: z.number(),
      sessions: z.number(),
      links: z.number(),
      conflicts: z.number(),
    }),
    /** Counts of the records that stay, with the purged text cut out. */
    edited: z.object({ memories: z.number(), sessions: z.number(), links: z.number() }),
    memories: z.array(
      z.object({
        id: z.string(),
        namespace: z.string(),
        /** "kept" holds the text too, but is in another namespace, is not the caller's to purge, or says something else. */
        fate: z.enum(["deleted", "edited", "kept"]),
        /** Only in a dry run. */
        abstract: z.optional(z.string()),
        /** Only in a dry run, of one that is deleted: how many earlier texts go with it. */
        earlierTexts: z.optional(z.number()),
        /** Only in a dry run, of one that is deleted. */
        isSummary: z.optional(z.boolean()),
      }),
    ),
    /** Only with `ids`: those that were not found, or are not the caller's to purge. */
    refused: z.optional(z.array(z.object({ id: z.string(), reason: z.string() }))),
    /** Only in a dry run: the turns that go, unless the whole namespace does. */
    turns: z.optional(
      z.array(z.object({ id: z.string(), session: z.string(), speaker: z.nullable(z.string()), abstract: z.string() })),
    ),
    /** Only in a dry run. */
    traces: z.optional(Traces),
    /** This machine's backups that hold the text. A caller on another machine is told of none. */
    backups: z.array(z.object({ path: z.string(), createdAt: z.string() })),
    /** False in a dry run, and when a database's files could not be cleared of what was deleted. */
    wiped: z.boolean(),
    /** Where else the text may be, and what to do about it. */
    warnings: z.array(z.string()),
  }),
);
export type Purged = z.output<typeof Purged>;

export const FindPurgedInput = lazy(() =>
  z.strictObject({ namespace: field.namespace(), texts: field.list(field.text(LIMITS.memoryBytes), LIMITS.bulkItems) }),
);
export type FindPurgedInput = z.output<typeof FindPurgedInput>;

export const FoundPurged = lazy(() => z.object({ purged: z.array(z.boolean()) }));
export type FoundPurged = z.output<typeof FoundPurged>;

export const CompactInput = lazy(() => z.strictObject({ dryRun: field.optional("Only measure", z.boolean()) }));
export type CompactInput = z.output<typeof CompactInput>;

export const Compacted = lazy(() => {
  const bytes = z.object({ before: z.number(), after: z.number() });
  return z.object({ store: bytes, journal: bytes, warnings: z.array(z.string()) });
});
export type Compacted = z.output<typeof Compacted>;
