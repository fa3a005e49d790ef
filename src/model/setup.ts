import * as z from "zod/mini";
import { lazy } from "../util/lazy.ts";
import { ALL_HOSTS } from "./conversation.ts";
import * as field from "./fields.ts";
import { LIMITS } from "./limits.ts";
import { Rule } from "./namespace.ts";

export const SCOPES = ["user", "project"] as const;
export type Scope = (typeof SCOPES)[number];

export const SetupInput = lazy(() =>
  z.strictObject({
    hosts: field.optional("Default: those that are installed", field.list(z.enum(ALL_HOSTS), LIMITS.labels)),
    scope: field.withDefault("Whose settings to edit: the user's, or the current project's", z.enum(SCOPES), "user"),
    dryRun: field.optional("Say what would change, and change nothing", z.boolean()),
  }),
);
export type SetupInput = z.output<typeof SetupInput>;

export const SetupReport = lazy(() =>
  z.object({
    scope: z.enum(SCOPES),
    dryRun: z.boolean(),
    hosts: z.array(
      z.object({
        host: z.enum(ALL_HOSTS),
        changed: z.boolean(),
        /** What set-up gives it at this scope, such as "hooks" and "MCP server". */
        parts: z.array(z.string()),
        /** What the user has to do or know. */
        notes: z.array(z.string()),
        /** Why a file was left alone. */
        problems: z.array(z.string()),
      }),
    ),
    files: z.array(z.object({ path: z.string(), action: z.enum(["create", "edit", "delete"]), diff: z.string() })),
  }),
);
export type SetupReport = z.output<typeof SetupReport>;

export const RuleTarget = lazy(() =>
  z
    .strictObject({
      path: field.optional("The rule's folder or glob", field.text(LIMITS.pathBytes)),
      remote: field.optional("The rule's remote", field.text(LIMITS.pathBytes)),
    })
    .check(z.refine(({ path, remote }) => !path !== !remote, "must have either a path or a remote")),
);
export type RuleTarget = z.output<typeof RuleTarget>;

export const Rules = lazy(() => z.object({ rules: z.array(Rule) }));
export type Rules = z.output<typeof Rules>;
