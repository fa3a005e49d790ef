// What the hooks record and report: activity, pauses, injections, and why a prompt got what it did.
import * as z from "zod/mini";
import { lazy } from "../util/lazy.ts";
import { HOSTS, type HostName } from "./conversation.ts";
import * as field from "./fields.ts";
import { LIMITS } from "./limits.ts";
import { MEMORY_STATUSES, Memory } from "./memory.ts";
import { PROJECT_MODES, Rule } from "./namespace.ts";
import { redactionField } from "./save.ts";
import { Hit, LeftOut, SEARCH_MODES } from "./search.ts";

export interface HostActivity {
  host: HostName;
  /** When a hook last fired, and for which event. */
  firedAt: string | null;
  event: string | null;
  /** When capture last found something, and how much. */
  capturedAt: string | null;
  turns: number | null;
  memories: number | null;
  /** Why the latest capture failed, if it did. */
  error: string | null;
}

export interface Pause {
  since: string;
  /** Null until the user resumes. */
  until: string | null;
}

/** "fix" is a command that failed, and "file" one that was read or edited. */
const OCCASIONS = ["start", "compaction", "subagent", "prompt", "fix", "file"] as const;
export type Occasion = (typeof OCCASIONS)[number];

/** A memory, a memory that was given as a standing rule, or a turn from which a passage was quoted. */
const Given = lazy(() =>
  z.object({ id: z.string(), abstract: z.string(), type: z.optional(z.enum(["rule", "turn"])) }),
);

export const Injection = lazy(() =>
  z.object({
    at: z.string(),
    host: z.enum(HOSTS),
    /** The host's id for its session. */
    key: z.string(),
    namespace: z.string(),
    /** The host's name for the event. */
    event: z.string(),
    /** Null for one that an earlier version gave. */
    occasion: z.nullable(z.enum(OCCASIONS)),
    /** An estimate. */
    tokens: z.number(),
    memories: z.array(Given),
    text: z.string(),
  }),
);
export type Injection = z.output<typeof Injection>;

export const LastInput = lazy(() =>
  z.strictObject({
    namespace: field.namespace(),
    allProjects: field.optional("Whichever project it was in", z.boolean()),
    limit: field.withDefault("How many, the latest first", field.count(1, 200), 1),
  }),
);
export type LastInput = z.output<typeof LastInput>;

export const InjectionList = lazy(() => z.object({ injections: z.array(Injection) }));
export type InjectionList = z.output<typeof InjectionList>;

export const HookActivityInput = lazy(() =>
  z.strictObject({
    ...LastInput.shape,
    since: field.about("When the totals start. They go back seven days at most", field.instant()),
  }),
);
export type HookActivityInput = z.output<typeof HookActivityInput>;

const InjectionTotals = lazy(() =>
  z.object({
    injections: z.number(),
    tokens: z.number(),
    /** These three count each time that one was given. */
    memories: z.number(),
    rules: z.number(),
    passages: z.number(),
    prompts: z.number(),
    promptsWithNothing: z.number(),
  }),
);
export type InjectionTotals = z.output<typeof InjectionTotals>;

const TracedInjection = lazy(() =>
  z.extend(Injection, {
    memories: z.array(
      z.extend(Given, {
        /** Where it is now. Null if it is not in this store, as a team's memory or a shared file is not. */
        stored: z.nullable(
          z.union([
            z.object({ namespace: z.string(), status: z.enum(MEMORY_STATUSES) }),
            z.object({ namespace: z.string(), session: z.string(), isHandoff: z.boolean() }),
          ]),
        ),
      }),
    ),
  }),
);
export type TracedInjection = z.output<typeof TracedInjection>;

export const HookActivity = lazy(() =>
  z.object({
    /** Null for a caller who is not this machine's user. */
    activity: z.nullable(
      z.object({
        totals: InjectionTotals,
        /** When an agent last got something. */
        lastAt: z.nullable(z.string()),
        /** The latest, also from before `since`. The machine keeps 200, and a purge removes those of its project. */
        injections: z.array(TracedInjection),
      }),
    ),
  }),
);
export type HookActivity = z.output<typeof HookActivity>;

export const WrongInput = lazy(() =>
  z.strictObject({
    id: field.memoryReference(),
    correction: field.optional(
      "What is true instead. Without it the memory is archived",
      field.text(LIMITS.memoryBytes),
    ),
  }),
);
export type WrongInput = z.output<typeof WrongInput>;

export const WrongResult = lazy(() =>
  z.object({ retired: Memory, replacement: z.nullable(Memory), ...redactionField() }),
);
export type WrongResult = z.output<typeof WrongResult>;

export const PauseInput = lazy(() =>
  z.strictObject({ minutes: field.optional("For how long. Default: until resumed", field.count(1, 525_600)) }),
);
export type PauseInput = z.output<typeof PauseInput>;

export const Automation = lazy(() =>
  z.object({
    paused: z.boolean(),
    pausedUntil: z.nullable(z.string()),
    /** What the rules say of the working directory. */
    mode: z.enum(PROJECT_MODES),
  }),
);
export type Automation = z.output<typeof Automation>;

/** Why the hooks give nothing at all: a pause, or these rules for the folder. */
export const Silence = lazy(() =>
  z.object({ pause: z.nullable(z.object({ until: z.nullable(z.string()) })), rules: z.array(Rule) }),
);
export type Silence = z.output<typeof Silence>;

export const ExplainPromptInput = lazy(() =>
  z.strictObject({
    prompt: field.about("What the user would type to an agent", field.text(LIMITS.queryBytes)),
    namespace: field.namespace(),
    allProjects: field.optional("Take the project whose memories fit the prompt best", z.boolean()),
    host: field.withDefault("The agent, whose instruction files and limits count", z.enum(HOSTS), "claude-code"),
    budget: field.optional("The most tokens to give. Default: the hook's", field.count(0, LIMITS.budgetTokens)),
    afterStart: field.optional("Start the session first. What it is given then is not given again", z.boolean()),
  }),
);
export type ExplainPromptInput = z.output<typeof ExplainPromptInput>;

export const PromptExplanation = lazy(() =>
  z.object({
    /** The project that the agent works in. It reads global too. */
    namespace: z.string(),
    /** Where the hook runs. Null if the project has no folder here, or the caller may not see this machine. */
    folder: z.nullable(z.string()),
    /** Its memory is on a team's server, so this machine's replica answers. */
    isTeams: z.boolean(),
    silence: z.nullable(Silence),
    /** Whether this host has ever run a hook here. Null for a caller who may not see this machine. */
    hasHookRun: z.nullable(z.boolean()),
    /** With `afterStart`, the start block, if there is one. Some hosts get it with the first prompt. */
    start: z.nullable(z.object({ text: z.string(), tokens: z.number(), isWithPrompt: z.boolean() })),
    /** Null when nothing is looked up, as for a short follow-up. */
    mode: z.nullable(z.enum(SEARCH_MODES)),
    /** Word for word what the prompt hook adds. */
    text: z.string(),
    /** Estimated, as a hook does. */
    tokens: z.number(),
    /** The budget that applied, within the host's limit. */
    budget: z.number(),
    /** The budget in the settings. */
    usualBudget: z.number(),
    mostHits: z.number(),
    floor: z.nullable(z.number()),
    /** False for a caller who may not see this machine's instruction files, or whether its hooks are paused. */
    seesMachine: z.boolean(),
    paused: z.boolean(),
    given: z.array(Hit),
    /** The best hits that were left out. */
    leftOut: z.array(LeftOut),
  }),
);
export type PromptExplanation = z.output<typeof PromptExplanation>;
