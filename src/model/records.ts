// A namespace's records, whole, as the store holds them and an export spells them.
import * as z from "zod/mini";
import { nullable, string } from "zod/mini";
import { lazy } from "../util/lazy.ts";
import { Grant } from "./access.ts";
import { Change, Conflict } from "./change.ts";
import * as field from "./fields.ts";
import { FEEDBACK_KINDS, LoggedQuery } from "./learning.ts";
import { LIMITS } from "./limits.ts";
import { Link } from "./link.ts";
import { Memory } from "./memory.ts";
import { ENDINGS, HANDOFF_STATES, Session } from "./session.ts";

const id = field.ulid;
const counter = () => field.count(0, 2 ** 31 - 1);
const time = field.instant;

const storedMemory = () =>
  z.extend(z.omit(Memory, { uri: true, namespace: true }), {
    id: id(),
    slug: field.name(),
    // Redaction may have made a text longer than the limit that it was held to.
    content: field.text(4 * LIMITS.memoryBytes),
    abstract: nullable(string()),
    overview: nullable(string()),
    category: field.name(),
    importance: field.score(),
    confidence: field.score(),
    at: time(),
    validUntil: nullable(time()),
    createdAt: time(),
    updatedAt: time(),
    lastUsedAt: nullable(time()),
    useCount: counter(),
    stated: z.array(string()),
    fileMarks: z.record(string(), z.array(z.number())),
    helped: counter(),
    failed: counter(),
    novelty: z.number(),
    linkedWith: nullable(string()),
    // Revisions from before format 5 lack it.
    importedId: z._default(nullable(string()), null),
  });

const schemas = () => ({
  checkout: z.object({
    kind: z.enum(["repository", "folder", "workspace"]),
    path: string(),
    mark: string(),
    remote: nullable(string()),
    rootCommit: nullable(string()),
  }),
  grant: Grant,
  session: z.extend(z.omit(Session, { namespace: true }), {
    id: id(),
    startedAt: time(),
    endedAt: nullable(time()),
    trace: nullable(z.object({ seenAt: time(), commands: z.array(string()), drafted: z.boolean() })),
    // Exports from before format 6 lack it.
    ending: z._default(nullable(z.enum(ENDINGS)), null),
    // Exports from before format 7 lack it.
    handoffState: z._default(nullable(z.enum(HANDOFF_STATES)), null),
  }),
  load: z.object({
    id: id(),
    at: time(),
    principal: string(),
    agent: nullable(string()),
    session: nullable(id()),
    handoff: nullable(id()),
  }),
  turn: z.object({
    id: id(),
    session: field.name(),
    position: counter(),
    ref: field.name(),
    speaker: nullable(string()),
    content: field.text(4 * LIMITS.turnBytes),
    at: time(),
    principal: string(),
    createdAt: time(),
    shared: z.boolean(),
  }),
  memory: storedMemory(),
  link: z.extend(Link, { id: id(), createdAt: time() }),
  conflict: z.extend(z.omit(Conflict, { status: true }), { id: id(), older: id(), newer: id(), createdAt: time() }),
  alias: z.object({ id: id(), alias: string(), entity: string() }),
  feedback: z.object({ memoryId: id(), kind: z.enum(FEEDBACK_KINDS), occasion: string(), at: time() }),
  query: z.extend(LoggedQuery, { id: id(), at: time(), budget: counter(), tokens: counter(), principal: string() }),
  change: z.extend(Change, {
    number: counter(),
    batch: counter(),
    at: time(),
    undoes: nullable(counter()),
    /** The memory as it was before this change. */
    revision: z.optional(storedMemory()),
  }),
});

export const RECORDS = lazy(schemas);
export type RecordKind = keyof typeof RECORDS;
export type Records = { [Kind in RecordKind]: z.output<(typeof RECORDS)[Kind]> };

/** Each kind comes after those that it refers to. */
// biome-ignore format: one line
export const RECORD_KINDS = ["checkout", "grant", "session", "load", "turn", "memory", "link", "conflict", "alias", "feedback", "query", "change"] as const satisfies RecordKind[];

export const NamespaceRecord = lazy(() =>
  z.object({
    id: z.guid("must be a UUID"),
    name: field.name(),
    owner: field.name(),
    description: nullable(string()),
    stack: z.array(string()),
    sealed: z.boolean(),
    state: z.object({
      formerNames: z.optional(z.array(field.name())),
      isShared: z.optional(z.boolean()),
      invited: z.optional(z.array(field.name())),
      consolidatedAt: z.optional(time()),
      weights: z.optional(z.partialRecord(z.enum(["hybrid", "keyword"]), z.record(string(), z.number()))),
    }),
    createdAt: time(),
    updatedAt: time(),
  }),
);

export const TombstoneRecord = lazy(() => {
  const hash = string().check(z.regex(/^[\w-]{22}$/, "must be a hash"));
  return z.object({ place: hash, hash, kind: z.enum(["memory", "talk", "id"]) });
});
