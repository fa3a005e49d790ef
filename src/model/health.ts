import * as z from "zod/mini";
import * as field from "./fields.ts";
import { lazy } from "./lazy.ts";

export const Status = lazy(() =>
  z.object({
    /** The namespace that a call without one would use. */
    namespace: z.string(),
    projects: z.number(),
    memories: z.number(),
    byStatus: z.record(z.string(), z.number()),
    /** Active memories only. */
    byCategory: z.record(z.string(), z.number()),
    turns: z.number(),
    sessions: z.number(),
    activeSessions: z.number(),
    links: z.number(),
    openConflicts: z.number(),
    embedder: z.nullable(z.string()),
    pendingVectors: z.number(),
    store: z.object({ engine: z.string(), location: z.string(), bytes: z.number() }),
  }),
);
export type Status = z.output<typeof Status>;

export const DoctorInput = lazy(() =>
  z.strictObject({
    fix: field.optional("Redact stored secrets, download the model and fill in missing vectors first", z.boolean()),
  }),
);
export type DoctorInput = z.output<typeof DoctorInput>;

export const Check = lazy(() =>
  z.object({
    name: z.string(),
    /** "reduced" works, with less than it could have. */
    status: z.enum(["ok", "reduced", "error"]),
    detail: z.string(),
  }),
);
export type Check = z.output<typeof Check>;

export const Diagnosis = lazy(() => z.object({ healthy: z.boolean(), checks: z.array(Check) }));
export type Diagnosis = z.output<typeof Diagnosis>;
