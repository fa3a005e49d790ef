import * as z from "zod/mini";
import * as field from "./fields.ts";
import { lazy } from "./lazy.ts";

/** Marks a memory that was an entry of another system's profile. */
export const PROFILE_TAG = "profile";

const evidence = () =>
  z.array(
    z.object({ text: z.string(), at: z.string(), session: z.nullable(z.string()), turn: z.nullable(z.string()) }),
  );

export const ProfileInput = lazy(() =>
  z.strictObject({
    allProjects: field.optional("Also the preferences of other projects that are not sealed", z.boolean()),
  }),
);
export type ProfileInput = z.output<typeof ProfileInput>;

export const Profile = lazy(() =>
  z.object({
    preferences: z.array(
      z.object({
        id: z.string(),
        /** Where it holds: "global", or a project's name. */
        category: z.string(),
        description: z.string(),
        confidence: z.number(),
        evidence: evidence(),
        lastUpdated: z.string(),
      }),
    ),
    /** What recurs in the user's sessions. The frequency counts sessions. */
    patterns: z.array(
      z.object({
        category: z.string(),
        description: z.string(),
        frequency: z.number(),
        lastSeen: z.string(),
        evidence: evidence(),
      }),
    ),
    workflows: z.array(
      z.object({ description: z.string(), steps: z.array(z.string()), frequency: z.number(), evidence: evidence() }),
    ),
    /** What happened to the preferences, the latest first. */
    history: z.array(z.object({ at: z.string(), action: z.string(), id: z.string(), description: z.string() })),
    /** Rises with each change to a preference. */
    version: z.number(),
    lastAnalyzed: z.nullable(z.string()),
  }),
);
export type Profile = z.output<typeof Profile>;
