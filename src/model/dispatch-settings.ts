// How the issues of each repository are dispatched. It comes from the user's own settings, never from a repository.
import * as z from "zod/mini";
import { lazy } from "../util/lazy.ts";
import { HEADLESS_HOSTS } from "./conversation.ts";
import * as field from "./fields.ts";
import { LIMITS } from "./limits.ts";

export function repoField(): z.ZodMiniString<string> {
  const error = "must be owner/name, or host/owner/name";
  return z.string().check(z.regex(/^(?:\w[\w.-]*\/)?\w[\w-]*\/(?!\.+$)[\w.-]+$/, error));
}

function amount(most: number): z.ZodMiniNumber<number> {
  const error = `must be a number above 0, and at most ${most}`;
  return z.number(error).check(z.gt(0, error), z.lte(most, error));
}

/** What a flag can override. */
export const choiceFields = () => ({
  agent: field.optional("The agent that does the work. Default: claude-code", z.enum(HEADLESS_HOSTS)),
  model: field.optional("The agent's model. Default: its own", field.name()),
  retries: field.optional("How many attempts a run makes in all. Default: 3", field.count(1, 20)),
  timeLimit: field.optional("Minutes for a whole run. Default: 60", amount(7 * 24 * 60)),
  maxBudget: field.optional("US dollars for all attempts of a run. Default: no limit", amount(100_000)),
});

const lines = () => field.list(field.text(LIMITS.pathBytes), LIMITS.labels);
const named = (usual: string) => z._default(field.name(), usual);
const price = () => z.number().check(z.gte(0, "must not be negative"));

const repoSettings = () =>
  z.strictObject({
    repo: repoField(),
    path: z.optional(field.text(LIMITS.pathBytes)),
    base: z.optional(field.name()),
    setup: z._default(lines(), []),
    gate: lines(),
    allow: z._default(lines(), []),
    protect: z._default(lines(), []),
    ...choiceFields(),
    command: z.optional(field.text(LIMITS.pathBytes)),
    args: z.optional(lines()),
    prices: z.optional(z.strictObject({ input: price(), output: price() })),
    merge: z._default(z.enum(["merge", "squash", "rebase"]), "merge"),
    board: z.optional(
      z.strictObject({
        number: field.count(1, 2 ** 31 - 1),
        owner: z.optional(field.name()),
        field: named("Status"),
        columns: z.prefault(
          z.strictObject({
            ready: named("Ready-For-Dev"),
            inProgress: named("In Progress"),
            review: named("Ready-For-Review"),
            approved: named("Cherry-Picked"),
            done: named("Done"),
          }),
          {},
        ),
      }),
    ),
  });

export const DispatchSettings = lazy(repoSettings);
export type DispatchSettings = z.output<typeof DispatchSettings>;
export type BoardSettings = NonNullable<DispatchSettings["board"]>;
export type Column = keyof BoardSettings["columns"];
