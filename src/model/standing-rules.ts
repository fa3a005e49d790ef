// Inputs and results of listing the standing rules.
import * as z from "zod/mini";
import { lazy } from "../util/lazy.ts";
import * as field from "./fields.ts";
import { Silence } from "./hooks.ts";
import { Memory } from "./memory.ts";
import { includeGlobalField } from "./namespace.ts";

/** Captured rules are given with every session, so only the most needed are. */
export const RULE_BYTES = 2000;

export const StandingRulesInput = lazy(() =>
  z.strictObject({ namespace: field.namespace(), includeGlobal: includeGlobalField() }),
);
export type StandingRulesInput = z.output<typeof StandingRulesInput>;

export const StandingRule = lazy(() =>
  z.extend(Memory, {
    /** Kept from a conversation, and neither pinned nor saved since. */
    isCaptured: z.boolean(),
    /** In how many sessions it, or a rule like it, had to be said. 0 for one that was saved outside any session. */
    sessions: z.number(),
    /** Whether it fits in the start block. */
    isGiven: z.boolean(),
  }),
);
export type StandingRule = z.output<typeof StandingRule>;

export const StandingRules = lazy(() =>
  z.object({
    namespace: z.string(),
    /** In the order in which they get room. */
    rules: z.array(StandingRule),
    /** The size of the start block that a new session gets, and its limit. */
    tokens: z.number(),
    budget: z.number(),
    /** These two are null for a caller who may not see this machine. */
    silence: z.nullable(Silence),
    /** The team's server that has the project's rules. Those listed are then only what this machine kept apart. */
    server: z.nullable(z.string()),
  }),
);
export type StandingRules = z.output<typeof StandingRules>;
