// An agent context's options, and the provenance that it stores in a memory.
import * as z from "zod/mini";
import { lazy } from "../util/lazy.ts";
import { ROLES, type Role } from "./access.ts";
import * as field from "./fields.ts";
import { VISIBILITIES } from "./memory.ts";

const grantFields = () => ({
  // With a slash, one agent could be named as another's child.
  agent: field.name().check(z.regex(/^[^/]*$/, "must not hold a slash")),
  role: z.optional(z.enum(ROLES)),
  readOnly: z.optional(z.boolean()),
  maxWrites: z.optional(field.count(0, 1_000_000_000)),
  tokenBudget: z.optional(field.count(0, 1_000_000_000)),
  visibility: z.optional(z.enum(VISIBILITIES)),
  complianceTags: z.optional(field.names()),
});

export const SubAgentOptions = lazy(() => z.strictObject(grantFields()));
export type SubAgentOptions = z.output<typeof SubAgentOptions>;

export const AgentContextOptions = lazy(() =>
  z.strictObject({ ...grantFields(), namespace: field.namespace(), session: z.optional(field.name()) }),
);
export type AgentContextOptions = z.output<typeof AgentContextOptions>;

/** The key in a memory's metadata. */
export const PROVENANCE = "_provenance";

export interface Provenance {
  agent: string;
  role: Role;
  parent: string | null;
  /** From the first context down to the one that wrote it. */
  trail: string[];
  session: string;
  complianceTags: string[];
}

export const REVIEW_PREFIX = "review:";

export interface ReviewFlag {
  agent: string;
  reason: string;
  memory: string | null;
}

/** Counts cover a context and all below it. */
export interface SessionSummary {
  session: string;
  agent: string;
  role: Role;
  namespace: string | null;
  agentTrail: string[];
  memoriesWritten: number;
  memoriesRecalled: number;
  entitiesDiscovered: string[];
  writesUsed: number;
  writesRemaining: number;
  tokenBudgetTotal: number;
  tokenBudgetUsed: number;
  tokenBudgetRemaining: number;
  requiresHumanReview: boolean;
  reviewFlags: ReviewFlag[];
  complianceTags: string[];
  scratchpadKeys: string[];
}
