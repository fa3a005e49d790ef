import * as z from "zod/mini";
import { lazy } from "../util/lazy.ts";
import { Change } from "./change.ts";
import { ALL_HOSTS } from "./conversation.ts";
import * as field from "./fields.ts";
import { LlmUsage } from "./llm.ts";
import { MEMORY_STATUSES, TERMS } from "./memory.ts";
import { selectionFields } from "./namespace.ts";
import { Check } from "./repair.ts";

export const OverviewInput = lazy(() =>
  z.strictObject({
    ...selectionFields(),
    days: field.optional("How far back the growth goes. Default: to the first memory", field.count(2, 36_500)),
    timeZone: field.optional("Whose days to count by, such as Europe/Oslo. Default, or if unknown: UTC", field.name()),
  }),
);
export type OverviewInput = z.output<typeof OverviewInput>;

const shares = () => z.array(z.object({ name: z.string(), count: z.number() }));

/** From `pinned` to `growth`, it counts active memories only. */
export const Overview = lazy(() =>
  z.object({
    byStatus: z.record(z.enum(MEMORY_STATUSES), z.number()),
    pinned: z.number(),
    /** Saved today or in the six days before. */
    savedThisWeek: z.number(),
    byTerm: z.record(z.enum(TERMS), z.number()),
    /** The 20 largest, the largest first. */
    categories: shares(),
    /** The largest first, without the memories that have none. */
    emotions: shares(),
    /** Ten counts: below 0.1, from 0.1, and so on. */
    confidence: z.array(z.number()),
    /** At most 120 periods of equal length, the oldest first: the last day, what was saved in it, and up to its end. */
    growth: z.array(z.object({ day: z.string(), added: z.number(), total: z.number() })),
    sessions: z.number(),
    turns: z.number(),
    openConflicts: z.number(),
    /** The latest changes to memories, and sessions' starts and ends, the latest first. */
    activity: z.array(
      z.extend(
        z.pick(Change, {
          at: true,
          principal: true,
          agent: true,
          recordType: true,
          recordId: true,
          action: true,
          reason: true,
        }),
        {
          namespace: z.string(),
          /** The start of the memory, or of the session's intent. Null for one that is gone, or has none. */
          text: z.nullable(z.string()),
        },
      ),
    ),
  }),
);
export type Overview = z.output<typeof Overview>;

const HostHealth = lazy(() =>
  z.object({
    host: z.enum(ALL_HOSTS),
    status: Check.shape.status,
    /** False for a host that reaches Tenax through MCP alone. */
    hasHooks: z.boolean(),
    firedAt: z.nullable(z.string()),
    event: z.nullable(z.string()),
    lastCapture: z.nullable(z.object({ at: z.string(), turns: z.number(), memories: z.number() })),
    /** What is wrong, and how to repair it. */
    problems: z.array(z.string()),
  }),
);

export const MachineHealthInput = lazy(() => z.strictObject({ namespace: field.namespace() }));
export type MachineHealthInput = z.output<typeof MachineHealthInput>;

/**
 * The first that holds. "off" is the project's mode. "waiting" means that no hook has fired since set-up, and "reduced"
 * that it works, but something needs a look.
 */
const VERDICTS = ["paused", "off", "broken", "not-set-up", "waiting", "reduced", "working"] as const;

export const MachineHealth = lazy(() =>
  z.object({
    /** Null for a caller who is not this machine's user. */
    machine: z.nullable(
      z.object({
        verdict: z.enum(VERDICTS),
        hosts: z.array(HostHealth),
        /** Problems that affect every host. */
        problems: z.array(z.string()),
        model: z.omit(Check, { name: true }),
        /** One for each kept remote, and each team's server. */
        sync: z.array(
          z.extend(z.omit(Check, { name: true }), { address: z.string(), syncedAt: z.nullable(z.string()) }),
        ),
        /** With totals by day, for 30 days. */
        llm: z.pick(LlmUsage, { model: true, today: true, waiting: true, trouble: true, totals: true }),
      }),
    ),
  }),
);
export type MachineHealth = z.output<typeof MachineHealth>;
