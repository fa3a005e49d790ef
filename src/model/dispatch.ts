// Inputs and results of the operations that give issues to agents.
import * as z from "zod/mini";
import { lazy } from "../util/lazy.ts";
import { HEADLESS_HOSTS } from "./conversation.ts";
import { choiceFields, repoField } from "./dispatch-settings.ts";
import * as field from "./fields.ts";

const sharedFields = () => ({
  repo: field.about("The GitHub repository, as owner/name", repoField()),
  namespace: field.namespace(),
  ...choiceFields(),
  dangerouslySkipPermissions: field.optional("Switch the agent's permission checks off", z.boolean()),
  dryRun: field.optional("Say what would be done, and change nothing", z.boolean()),
});

export const DispatchIssueInput = lazy(() =>
  z.strictObject({ ...sharedFields(), issue: field.about("The issue's number", field.count(1, 2 ** 31 - 1)) }),
);
export type DispatchIssueInput = z.output<typeof DispatchIssueInput>;

export const DispatchBoardInput = lazy(() =>
  z.strictObject({
    ...sharedFields(),
    triage: field.optional("Comment on new issues with related memories and what is unclear", z.boolean()),
  }),
);
export type DispatchBoardInput = z.output<typeof DispatchBoardInput>;

export const Failure = lazy(() =>
  z.object({
    cause: z.enum(["gate", "no-change", "protected", "agent", "setup", "time", "budget", "interrupted", "error"]),
    /** One line. */
    reason: z.string(),
    /** The end of what a command printed. */
    output: z.optional(z.string()),
  }),
);
export type Failure = z.output<typeof Failure>;

export const IssueRun = lazy(() =>
  z.object({
    issue: z.number(),
    title: z.string(),
    outcome: z.enum(["passed", "failed", "planned"]),
    agent: z.enum(HEADLESS_HOSTS),
    branch: z.string(),
    attempts: z.number(),
    /** In order. When the run failed, the last is what ended it. */
    failures: z.array(Failure),
    /** Null when the agent named no cost. */
    dollars: z.nullable(z.number()),
    tokens: z.number(),
    session: z.nullable(z.string()),
    pullRequest: z.nullable(z.string()),
    /** Where work that was not pushed is kept. */
    worktree: z.nullable(z.string()),
    /** From a dry run. */
    plan: z.optional(z.object({ steps: z.array(z.string()), prompt: z.string() })),
  }),
);
export type IssueRun = z.output<typeof IssueRun>;

export const BoardStep = lazy(() =>
  z.object({
    issue: z.number(),
    step: z.enum(["recover", "merge", "run", "triage"]),
    outcome: z.enum(["done", "failed", "waiting", "planned", "error"]),
    detail: z.string(),
    run: z.optional(IssueRun),
  }),
);
export type BoardStep = z.output<typeof BoardStep>;

export const BoardRound = lazy(() => z.object({ paused: z.boolean(), steps: z.array(BoardStep) }));
export type BoardRound = z.output<typeof BoardRound>;
