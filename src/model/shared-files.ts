// Inputs and results of sharing memories as files in a repository.
import * as z from "zod/mini";
import { lazy } from "../util/lazy.ts";
import * as field from "./fields.ts";
import { LIMITS } from "./limits.ts";
import { Memory } from "./memory.ts";

export const ShareInput = lazy(() =>
  z.strictObject({
    ids: field.about("The memories' ids or URIs", field.list(field.memoryReference(), LIMITS.bulkItems)),
  }),
);
export type ShareInput = z.output<typeof ShareInput>;

export const Shared = lazy(() =>
  z.object({
    /** Each path is from the repository's root. */
    files: z.array(z.object({ id: z.string(), path: z.string(), outcome: z.enum(["added", "updated", "unchanged"]) })),
    warnings: z.array(z.string()),
  }),
);
export type Shared = z.output<typeof Shared>;

export const SuggestSharesInput = lazy(() =>
  z.strictObject({
    namespace: field.namespace(),
    limit: field.withDefault("How many to offer", field.count(1, LIMITS.results), 20),
  }),
);
export type SuggestSharesInput = z.output<typeof SuggestSharesInput>;

export const SuggestedShares = lazy(() => z.object({ namespace: z.string(), memories: z.array(Memory) }));
export type SuggestedShares = z.output<typeof SuggestedShares>;

export const SharedFile = lazy(() =>
  z.object({
    path: z.string(),
    /** Of the memory that it was written from. Null in a file that was made by hand. */
    id: z.nullable(z.string()),
    content: z.string(),
    category: z.nullable(z.string()),
    date: z.nullable(z.string()),
    entity: z.nullable(z.string()),
    package: z.nullable(z.string()),
    tags: z.array(z.string()),
    files: z.array(z.string()),
  }),
);
export type SharedFile = z.output<typeof SharedFile>;

export const SharedFiles = lazy(() =>
  z.object({
    files: z.array(SharedFile),
    /** What was skipped, and why. */
    problems: z.array(z.string()),
  }),
);
export type SharedFiles = z.output<typeof SharedFiles>;

export const SharedListing = lazy(() =>
  z.extend(SharedFiles, {
    /** The repository's root. Null outside one. */
    worktree: z.nullable(z.string()),
    /** The paths of those files that differ from the last commit. */
    uncommitted: z.array(z.string()),
  }),
);
export type SharedListing = z.output<typeof SharedListing>;

export const NO_REPOSITORY = "This folder is in no git repository. Run it in the project's repository.";
