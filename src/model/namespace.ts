// Namespaces, projects, and the rules that set a project's mode.
import * as z from "zod/mini";
import { lazy } from "../util/lazy.ts";
import * as field from "./fields.ts";
import { LIMITS } from "./limits.ts";

/** The name of each user's own namespace, which is read along with every project. */
export const GLOBAL = "global";
/** In an "off" project the agents get nothing and leave nothing. What a "sealed" one learns stays in it. */
export const PROJECT_MODES = ["on", "sealed", "off"] as const;

/** What upkeep and learning keep between their runs. */
export interface NamespaceState {
  consolidatedAt?: string;
  /** The number of the last change that consolidation has searched for duplicates. */
  mergedThrough?: number;
  /** A hash of the settings by which upkeep has scheduled its memories. */
  scheduledBy?: string;
  /** The id up to which upkeep has judged its memories: by the rules, and with the entailment model too. */
  judgedThrough?: { rules: string; model: string };
  /** Someone other than its owner can read it, or could once. */
  isShared?: boolean;
  /** Those with a grant who have not joined it, and whose writes to its bare name do not come here. */
  invited?: string[];
  /** Set by `project add`, which needs no folder. */
  isProject?: boolean;
  /** The id of the project that it was part of until its repository's remote changed. */
  splitFrom?: string;
  /** The mark of the checkout that it began with. */
  firstCheckout?: string;
  /** Its folders on the machines that it is synced with. */
  elsewhere?: PortableCheckout[];
  /** On `global`: what was captured into it from known folders has been moved out. */
  straysMoved?: boolean;
  /** The time of the first turn that was captured without the embedding model, and has not been classified since. */
  lackedModelSince?: string;
  /** The first name first. Earlier exports, backups and other tools still use them. */
  formerNames?: string[];
  /** The memory weights that beat the defaults on this namespace's feedback, for each search mode. */
  weights?: Partial<Record<"hybrid" | "keyword", Record<string, number>>>;
}

/** The unit of isolation. Its name is unique for its owner. */
export interface Namespace {
  id: string;
  name: string;
  owner: string;
  description: string | null;
  stack: string[];
  sealed: boolean;
  state: NamespaceState;
  createdAt: string;
  updatedAt: string;
}

/** A folder on this machine that belongs to a project. */
export interface Checkout {
  namespaceId: string;
  /** A folder was bound by `project add`. A workspace is one outside any repository in which an agent has worked. */
  kind: "repository" | "folder" | "workspace";
  path: string;
  /** Identifies the folder itself, whatever it is renamed to. */
  mark: string;
  remote: string | null;
  rootCommit: string | null;
}

/** What other machines learn of a checkout. Its remote is a server's, or null. */
export interface PortableCheckout extends Pick<Checkout, "kind" | "remote" | "rootCommit"> {
  /** For a folder that is no repository. */
  pathHash: string | null;
}

export const includeGlobalField = () =>
  field.optional("Read global memories too. Default: true for a project, false for any other namespace", z.boolean());

export const selectionFields = () => ({
  namespace: field.namespace(),
  allProjects: field.optional("Read every project that is not sealed", z.boolean()),
  includeGlobal: includeGlobalField(),
});

/** Which namespaces a read covers. */
export type Selection = z.output<z.ZodMiniObject<ReturnType<typeof selectionFields>>>;

export const SelectionInput = lazy(() => z.strictObject(selectionFields()));

export const Project = lazy(() =>
  z.object({
    id: z.string(),
    name: z.string(),
    uri: z.string(),
    description: z.nullable(z.string()),
    stack: z.array(z.string()),
    sealed: z.boolean(),
    paths: z.array(z.string()),
    remotes: z.array(z.string()),
    memories: z.number(),
    turns: z.number(),
    lastActive: z.string(),
    createdAt: z.string(),
    updatedAt: z.string(),
  }),
);
export type Project = z.output<typeof Project>;

export const ProjectList = lazy(() => z.object({ projects: z.array(Project) }));
export type ProjectList = z.output<typeof ProjectList>;

export const AddProjectInput = lazy(() =>
  z.strictObject({
    name: field.about("The project's name", field.name()),
    path: field.optional("A repository or folder that belongs to it", field.text(LIMITS.pathBytes)),
    description: field.optional("What the project is", field.text(LIMITS.memoryBytes)),
    stack: field.optional("Its languages and tools", field.names()),
    sealed: field.optional("Keep it out of reads from other projects", z.boolean()),
  }),
);
export type AddProjectInput = z.output<typeof AddProjectInput>;

export const RenameProjectInput = lazy(() =>
  z.strictObject({ namespace: field.namespace(), name: field.about("The new name", field.name()) }),
);
export type RenameProjectInput = z.output<typeof RenameProjectInput>;

export const NamespaceInput = lazy(() => z.strictObject({ namespace: field.namespace() }));
export type NamespaceInput = z.output<typeof NamespaceInput>;

export type ProjectMode = (typeof PROJECT_MODES)[number];

export const Rule = lazy(() =>
  z
    .strictObject({
      path: field.optional("A folder or a glob. It covers all that is below", field.text(LIMITS.pathBytes)),
      remote: field.optional("A remote or a glob, such as github.com/acme/*", field.text(LIMITS.pathBytes)),
      mode: z.enum(["off", "sealed"]),
    })
    .check(z.refine(({ path, remote }) => !path !== !remote, "must have either a path or a remote")),
);
export type Rule = z.output<typeof Rule>;

export const CurrentProject = lazy(() =>
  z.object({
    /** Null outside any project. It may not be in the store yet. */
    name: z.nullable(z.string()),
    /** Only for a page of `tenax ui --local`: the team's server that keeps the project. */
    server: z.optional(z.string()),
  }),
);
export type CurrentProject = z.output<typeof CurrentProject>;
