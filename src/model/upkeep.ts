// Inputs and results of upkeep and its steps.
import * as z from "zod/mini";
import { lazy } from "../util/lazy.ts";
import * as field from "./fields.ts";
import { LIMITS } from "./limits.ts";
import { Link } from "./link.ts";
import { SEARCH_MODES } from "./search.ts";

export const ConsolidateInput = lazy(() =>
  z.strictObject({
    namespace: field.namespace(),
    dryRun: field.optional("Say what would be done, and change nothing", z.boolean()),
    checkOnly: field.optional("Only say whether it is due", z.boolean()),
    force: field.optional("Run even when it is not due", z.boolean()),
    minSimilarity: field.optional("How alike two memories must be to share a cluster", field.score()),
    maxBatch: field.optional("The most summaries to write in one run", field.count(1, LIMITS.results)),
  }),
);
export type ConsolidateInput = z.output<typeof ConsolidateInput>;

export const Consolidation = lazy(() =>
  z.object({
    /** Whether enough time has passed, and enough is new, since the last run. */
    due: z.boolean(),
    newMemories: z.number(),
    lastRun: z.nullable(z.string()),
    ran: z.boolean(),
    merged: z.array(z.object({ kept: z.string(), folded: z.string() })),
    /** A summary has no id in a dry run. */
    summaries: z.array(z.object({ id: z.nullable(z.string()), content: z.string(), sources: z.array(z.string()) })),
  }),
);
export type Consolidation = z.output<typeof Consolidation>;

export const UpkeepInput = lazy(() =>
  z.strictObject({ namespace: field.optional("Only this namespace. Default: all of them", field.name()) }),
);
export type UpkeepInput = z.output<typeof UpkeepInput>;

/** How many records each step changed. */
export const Rejudged = lazy(() =>
  z.object({
    merged: z.number(),
    retired: z.number(),
    /** Conflicts that were opened. */
    disputed: z.number(),
    /** Memories whose automatic retirement no longer holds up. */
    restored: z.number(),
    /** Conflicts that no longer hold up. */
    dismissed: z.number(),
  }),
);
export type Rejudged = z.output<typeof Rejudged>;

export const UpkeepResult = lazy(() =>
  z.object({
    enriched: z.number(),
    linked: z.number(),
    promoted: z.number(),
    archived: z.number(),
    ...Rejudged.shape,
    summarised: z.number(),
    weightsAdopted: z.number(),
    queriesPruned: z.number(),
    turnsExpired: z.number(),
  }),
);
export type UpkeepResult = z.output<typeof UpkeepResult>;

export const BackfillResult = lazy(() => z.object({ enriched: z.number() }));
export type BackfillResult = z.output<typeof BackfillResult>;

export const AutoLinks = lazy(() =>
  z.object({
    /** How many links were made. `links` lists the first thousand. */
    linked: z.number(),
    links: z.array(Link),
  }),
);
export type AutoLinks = z.output<typeof AutoLinks>;

export const Merges = lazy(() => z.object({ merged: z.array(z.object({ kept: z.string(), folded: z.string() })) }));
export type Merges = z.output<typeof Merges>;

export const LearningStatus = lazy(() =>
  z.object({
    logsQueries: z.boolean(),
    /** For each search mode in which the namespace's own weights beat the defaults. */
    adopted: z.array(z.object({ mode: z.enum(SEARCH_MODES), weights: z.record(z.string(), z.number()) })),
  }),
);
export type LearningStatus = z.output<typeof LearningStatus>;
