import * as z from "zod/mini";
import { lazy } from "../util/lazy.ts";
import * as field from "./fields.ts";
import { ORPHANED_AFTER_HOURS } from "./session.ts";

export const ComplianceInput = lazy(() =>
  z.strictObject({
    namespace: field.optional("Only this project. Default: the current one, and all that are not sealed", field.name()),
    days: field.withDefault("Count the sessions that started in so many days", field.count(1, 36_500), 30),
    idleHours: field.withDefault(
      "An active session is orphaned after so many hours without a sign of life",
      field.count(0, 876_000),
      ORPHANED_AFTER_HOURS,
    ),
  }),
);
export type ComplianceInput = z.output<typeof ComplianceInput>;

/** Null where there is nothing to divide by. */
const ratio = () => z.nullable(z.number());

const figures = () => ({
  sessionCompliance: z.object({
    /** Those that are over: ended, transferred or orphaned. Every rate is of these. */
    total: z.number(),
    ended: z.number(),
    /** Of `ended`, those that the host's hook ended, and not the agent itself. */
    endedByHost: z.number(),
    transferred: z.number(),
    orphaned: z.number(),
    /** Still at work, and so not judged yet. */
    running: z.number(),
    compliancePct: ratio(),
  }),
  memorySaveRate: z.object({
    totalMemories: z.number(),
    /** Of those, the ones that were saved on purpose, and the ones that capture found. */
    saved: z.number(),
    captured: z.number(),
    avgPerSession: ratio(),
    sessionsWithZeroSaves: z.number(),
    zeroSavePct: ratio(),
    /** Saves that belong to no session, and count in no rate. */
    outsideSessions: z.number(),
  }),
  contextLoadRate: z.object({
    sessionsWithLoad: z.number(),
    totalSessions: z.number(),
    loadPct: ratio(),
    outsideSessions: z.number(),
  }),
  transferSuccess: z.object({
    transferred: z.number(),
    pickedUp: z.number(),
    /** No session has started on their branch since, so they count in no rate. */
    waiting: z.number(),
    pickupPct: ratio(),
    medianPickupMinutes: ratio(),
  }),
});

export type ComplianceFigures = z.output<z.ZodMiniObject<ReturnType<typeof figures>>>;

export const Compliance = lazy(() =>
  z.object({
    windowDays: z.number(),
    /** Null for all of them. */
    project: z.nullable(z.string()),
    ...figures(),
    perAgent: z.array(z.object({ agent: z.string(), ...figures() })),
    perProject: z.array(z.object({ project: z.string(), ...figures() })),
    /** Sessions that Tenax did not see happen, and hooked ones in which nothing was asked. */
    leftOut: z.object({ unobserved: z.number(), empty: z.number() }),
    /** The projects that had more than can be read at once, each with the time from which it is counted. */
    truncated: z.array(z.object({ project: z.string(), since: z.string() })),
  }),
);
export type Compliance = z.output<typeof Compliance>;
