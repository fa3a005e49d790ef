// What capture hands to a store, here or on a server.
import * as z from "zod/mini";
import * as field from "./fields.ts";
import { HOSTS } from "./hosts.ts";
import { lazy } from "./lazy.ts";
import { LIMITS } from "./limits.ts";
import { ORIGINS } from "./memory.ts";

export const Recording = lazy(() => {
  const instant = z.iso.datetime({ precision: 3, error: "must be a time such as 2026-03-01T10:00:00.000Z" });
  const prose = z.nullable(field.note(LIMITS.memoryBytes));
  const turn = z.strictObject({
    ref: field.name(),
    speaker: field.name(),
    content: field.text(LIMITS.turnBytes),
    at: instant,
  });
  const find = z.strictObject({
    content: field.text(LIMITS.memoryBytes),
    category: field.name(),
    origin: z.enum(ORIGINS),
    at: instant,
    ref: field.optional("The turn that it came from", field.name()),
    files: z.optional(field.list(field.text(LIMITS.pathBytes), LIMITS.labels)),
    personal: field.optional("The person said that it holds in every project", z.boolean()),
  });
  return z.strictObject({
    namespace: field.namespace(),
    host: z.enum(HOSTS),
    key: field.about("The host's id for the conversation", field.name()),
    isOver: z.boolean(),
    ending: field.optional("What ended it, where its hooks saw that", z.enum(["host", "silence"])),
    loaded: field.optional(
      "When a hook last gave it the context, and whose handoff that had",
      z.strictObject({ at: instant, handoff: z.nullable(field.ulid()) }),
    ),
    sealed: field.optional("A rule seals the folder that the agent worked in", z.boolean()),
    startedAt: z.optional(instant),
    seenAt: z.optional(instant),
    branch: field.optional("Of a past session. One that is under way is on the caller's", field.note(LIMITS.pathBytes)),
    handoff: z.optional(z.strictObject({ intent: prose, summary: prose, workingState: prose })),
    commands: z.optional(field.list(field.note(LIMITS.pathBytes), LIMITS.labels)),
    turns: field.list(turn, LIMITS.bulkItems),
    finds: field.list(find, LIMITS.bulkItems),
  });
});
export type Recording = z.output<typeof Recording>;

export const Recorded = lazy(() =>
  z.object({
    session: z.string(),
    /** How many were new. */
    turns: z.number(),
    memories: z.array(z.object({ id: z.string(), namespace: z.string(), category: z.string(), content: z.string() })),
  }),
);
export type Recorded = z.output<typeof Recorded>;
