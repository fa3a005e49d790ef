// Principals, roles, grants and tokens.
import * as z from "zod/mini";
import { lazy } from "../util/lazy.ts";
import { Write } from "./change.ts";
import * as field from "./fields.ts";
import { LIMITS } from "./limits.ts";
import { Memory } from "./memory.ts";

export const ROLES = ["orchestrator", "planner", "executor", "researcher", "reviewer", "monitor"] as const;
/** The one user of a store on their own machine, and the operator of a server. */
export const LOCAL_PRINCIPAL = "local";

export type Role = (typeof ROLES)[number];

/** "editOwn" is "edit" for the memories that the agent itself saved. "system" is seeing those of that visibility. */
export type Ability = "read" | "add" | "editOwn" | "edit" | "manage" | "system";

export const ABILITIES: Record<Role, readonly Ability[]> = {
  orchestrator: ["read", "add", "editOwn", "edit", "manage", "system"],
  planner: ["read", "add", "editOwn", "edit"],
  executor: ["read", "add", "editOwn"],
  researcher: ["read", "add"],
  reviewer: ["read", "editOwn", "edit"],
  monitor: ["read", "system"],
};

export function isAble({ roles }: { roles: readonly Role[] }, ability: Ability): boolean {
  return roles.every((role) => ABILITIES[role].includes(ability));
}

export interface Rights {
  /** Makes tokens, and counts as an owner of every project. */
  admin: boolean;
  /** The caller has the abilities that all of these roles share. With no role, every ability. */
  roles: Role[];
  /** The agent that all of the caller's writes are credited to. */
  agent?: string;
  /** Of their private memories the caller sees only that agent's. */
  isSubAgent?: boolean;
  /** The only namespaces within reach, by name or id. */
  namespaces?: string[];
  /** Signed in by a link of `tenax ui`, and so the user whose machine this is. They may see its hooks and checkouts. */
  isAtHome?: boolean;
  /** Where such a caller ran `tenax ui`. */
  workingFolder?: WorkingFolder;
}

export interface WorkingFolder {
  path: string;
  /** The namespace that the settings or the environment named there. */
  namespace?: string;
}

/** A caller's identity and rights, from its token or from having none. */
export interface Identity extends Rights {
  principal: string;
  readOnly: boolean;
}

export const Narrowing = lazy(() =>
  z.strictObject({
    agent: field.optional("The sub-agent that acts", field.name()),
    roles: field.optional("It may do only what all of these may", field.list(z.enum(ROLES), LIMITS.labels)),
    readOnly: field.optional("It may not write", z.boolean()),
  }),
);
export type Narrowing = z.output<typeof Narrowing>;

/** A sub-agent is named below its parent, so that it can never pass for another's. */
export function narrowedFurther(outer: Narrowing, inner: Narrowing): Narrowing {
  return {
    agent: [outer.agent, inner.agent].filter(Boolean).join("/") || undefined,
    roles: [...new Set([...(outer.roles ?? []), ...(inner.roles ?? [])])],
    readOnly: Boolean(outer.readOnly || inner.readOnly),
  };
}

/** The context that a client sends with a call. None of it can widen its rights, and no path in it is ever opened. */
export const CallContext = lazy(() => {
  const label = z.optional(z.nullable(field.text(LIMITS.pathBytes)));
  return z.strictObject({
    namespace: field.optional("For calls that name none", field.name()),
    worktree: label,
    branch: label,
    defaultBranch: label,
    hurried: field.optional("A hook is waiting", z.boolean()),
    narrowing: z.optional(Narrowing),
  });
});
export type CallContext = z.output<typeof CallContext>;

export const PERMISSIONS = ["read", "write"] as const;

export const Grant = lazy(() =>
  z.object({ principal: z.string(), permission: z.enum(PERMISSIONS), grantedBy: z.string(), grantedAt: z.string() }),
);
export type Grant = z.output<typeof Grant>;

export const GrantView = lazy(() =>
  z.extend(Grant, {
    /** For an owner, while no working token can use the grant. */
    warning: z.optional(z.string()),
  }),
);
export type GrantView = z.output<typeof GrantView>;

const ACCESS_LEVELS = ["read", "write", "own"] as const;
export type Access = (typeof ACCESS_LEVELS)[number];

export const NamespaceView = lazy(() =>
  z.object({
    id: z.string(),
    /** As the caller names it: `~owner/name` where the name alone would be ambiguous. */
    name: z.string(),
    owner: z.string(),
    description: z.nullable(z.string()),
    access: z.enum(ACCESS_LEVELS),
    /** A sealed one cannot be shared. */
    sealed: z.boolean(),
    grants: z.array(GrantView),
    /** Present when it hides a shared namespace of the same name. */
    notice: z.optional(z.string()),
    createdAt: z.string(),
    updatedAt: z.string(),
  }),
);
export type NamespaceView = z.output<typeof NamespaceView>;

export const NamespaceList = lazy(() => z.object({ namespaces: z.array(NamespaceView) }));
export type NamespaceList = z.output<typeof NamespaceList>;

export const PermissionList = lazy(() =>
  z.object({
    namespace: z.string(),
    owner: z.string(),
    grants: z.array(GrantView),
    /** After a grant: a token that is missing, what was kept from the new reader, and what they have to do. */
    notice: z.optional(z.string()),
  }),
);
export type PermissionList = z.output<typeof PermissionList>;

export const CreateNamespaceInput = lazy(() =>
  z.strictObject({
    name: field.about("Its name", field.name()),
    description: field.optional("What it is for", field.text(LIMITS.memoryBytes)),
  }),
);
export type CreateNamespaceInput = z.output<typeof CreateNamespaceInput>;

const named = () => field.about("Its name or id", field.name());

export const DeleteNamespaceInput = lazy(() =>
  z.strictObject({
    namespace: named(),
    force: field.optional("Even if it holds memories or turns", z.boolean()),
    includeRetired: field.optional("Even if it holds archived or superseded memories, but no others", z.boolean()),
  }),
);
export type DeleteNamespaceInput = z.output<typeof DeleteNamespaceInput>;

export const GrantInput = lazy(() =>
  z.strictObject({
    namespace: named(),
    principal: field.about("The person or agent", field.name()),
    permission: field.withDefault("Writing includes reading", z.enum(PERMISSIONS), "read"),
  }),
);
export type GrantInput = z.output<typeof GrantInput>;

export const JoinInput = lazy(() => z.strictObject({ namespace: named() }));
export type JoinInput = z.output<typeof JoinInput>;

export const Joined = lazy(() =>
  z.object({
    namespace: z.string(),
    owner: z.string(),
    /** How many memories came along from the caller's own namespace of that name. */
    moved: z.number(),
    /** The new name of the caller's own namespace, which keeps its conversations and its history. */
    setAside: z.nullable(z.string()),
  }),
);
export type Joined = z.output<typeof Joined>;

export const PublishInput = lazy(() =>
  z.strictObject({
    ids: field.optional("The ids or URIs of memories", field.list(field.memoryReference(), LIMITS.bulkItems)),
    session: field.optional("What was captured in this session, except what is about you", field.name()),
    all: field.optional("All that was captured in the namespace, except what is about you", z.boolean()),
    local: field.optional("What a team's project holds only on this machine, except what is about you", z.boolean()),
    namespace: field.namespace(),
    keepPrivate: field.optional("Keep them yours instead, so that only their ids can publish them", z.boolean()),
    dryRun: field.optional("Only list what would be published", z.boolean()),
  }),
);
export type PublishInput = z.output<typeof PublishInput>;

export const Published = lazy(() =>
  z.object({
    memories: z.array(Memory),
    dryRun: z.boolean(),
    /** Given to `undo`, each takes back what was done in that namespace. An upload from this machine is not among them. */
    writes: z.array(Write),
  }),
);
export type Published = z.output<typeof Published>;

export const ShareTranscriptInput = lazy(() =>
  z.strictObject({
    namespace: field.namespace(),
    session: field.about("The session's id", field.name()),
    shared: field.withDefault("False makes it private again", z.boolean(), true),
  }),
);
export type ShareTranscriptInput = z.output<typeof ShareTranscriptInput>;

export const SharedTranscript = lazy(() => z.object({ session: z.string(), shared: z.boolean(), turns: z.number() }));
export type SharedTranscript = z.output<typeof SharedTranscript>;

export const Token = lazy(() =>
  z.object({
    id: z.string(),
    principal: z.string(),
    agent: z.nullable(z.string()),
    role: z.nullable(z.enum(ROLES)),
    readOnly: z.boolean(),
    admin: z.boolean(),
    namespaces: z.nullable(z.array(z.string())),
    createdAt: z.string(),
    expiresAt: z.nullable(z.string()),
    revokedAt: z.nullable(z.string()),
  }),
);
export type Token = z.output<typeof Token>;

export const TokenView = lazy(() =>
  z.extend(Token, {
    /** While its scope names a namespace that its principal has no access to. */
    warning: z.optional(z.string()),
  }),
);
export type TokenView = z.output<typeof TokenView>;

export const CreateTokenInput = lazy(() =>
  z.strictObject({
    user: field.optional(
      'The person that it acts as; "local" is this machine\'s user. Default: the agent',
      field.name(),
    ),
    agent: field.optional("The agent that all its writes are credited to", field.name()),
    role: field.optional("Limits it to what this role may do", z.enum(ROLES)),
    readOnly: field.optional("It may not write", z.boolean()),
    admin: field.optional("It may make tokens, and manage every project", z.boolean()),
    namespaces: field.optional("The only namespaces that it reaches", field.names()),
    expires: field.optional('A time, or a span such as "12h" or "30d". Default: never', field.time()),
  }),
);
export type CreateTokenInput = z.output<typeof CreateTokenInput>;

/** The only time that the token itself is seen. */
export const NewToken = lazy(() => z.extend(TokenView, { token: z.string() }));
export type NewToken = z.output<typeof NewToken>;

export const TokenList = lazy(() => z.object({ tokens: z.array(TokenView) }));
export type TokenList = z.output<typeof TokenList>;

export const TokenInput = lazy(() => z.strictObject({ id: field.about("The token's id", field.name()) }));
export type TokenInput = z.output<typeof TokenInput>;

export const WhoAmI = lazy(() =>
  z.object({
    principal: z.string(),
    agent: z.nullable(z.string()),
    admin: z.boolean(),
    readOnly: z.boolean(),
    roles: z.array(z.enum(ROLES)),
    namespaces: z.nullable(z.array(z.string())),
    /** While they have no access to one of those. */
    warning: z.optional(z.string()),
    /** True for the user who signed in through `tenax ui`. */
    isAtHome: z.optional(z.boolean()),
  }),
);
export type WhoAmI = z.output<typeof WhoAmI>;

/** How this machine stands with a team's server. */
export const ServerStatus = lazy(() =>
  z.object({
    url: z.string(),
    principal: z.nullable(z.string()),
    /** To within a minute. */
    contactedAt: z.nullable(z.string()),
    /** Why the last contact failed. */
    trouble: z.nullable(z.string()),
    /** The changed records that have yet to be sent, by kind. */
    waiting: z.record(z.string(), z.number()),
    /** How many private memories `publish` would share with `local`. */
    local: z.number(),
    /** Refused changes and erased replicas, of the last 30 days. */
    notices: z.array(z.object({ at: z.string(), message: z.string() })),
  }),
);
export type ServerStatus = z.output<typeof ServerStatus>;

/** A team's server, for the projects that the path or the remote covers, or without either for all. */
export const ServerSettings = lazy(() =>
  z.strictObject({
    url: field.text(LIMITS.pathBytes),
    token: z.optional(field.name()),
    tokenEnv: z.optional(field.name()),
    path: z.optional(field.text(LIMITS.pathBytes)),
    remote: z.optional(field.text(LIMITS.pathBytes)),
    namespace: z.optional(field.name()),
  }),
);
export type ServerSettings = z.output<typeof ServerSettings>;
