// The common form that every importer converts records to. A `key` is a record's id in its source.
import * as z from "zod/mini";
import { optional } from "zod/mini";
import { lazy } from "../util/lazy.ts";
import { RESOLUTIONS } from "./change.ts";
import * as field from "./fields.ts";
import { FEEDBACK_KINDS } from "./learning.ts";
import { LIMITS } from "./limits.ts";
import { LINK_TYPES } from "./link.ts";
import { MEMORY_STATUSES, TERMS } from "./memory.ts";
import { editableFields } from "./save.ts";
import { SESSION_STATUSES } from "./session.ts";

const prose = () => optional(field.note(LIMITS.memoryBytes));
const path = () => optional(field.text(LIMITS.pathBytes));
const name = () => optional(field.name());
const time = () => optional(field.instant());

const record = <Kind extends string, Shape extends z.core.$ZodLooseShape>(kind: Kind, shape: Shape) =>
  z.strictObject({
    kind: z.literal(kind),
    /** Absent where the source has no projects. It is then the current one. */
    namespace: name(),
    ...shape,
  });

const memoryFields = () => ({
  /** Without one, a memory is known by its text and its date. */
  key: name(),
  /** The id that people know it by, where that is too short to be its key. */
  knownAs: name(),
  content: field.text(LIMITS.memoryBytes),
  ...editableFields(),
  at: time(),
  entity: name(),
  /** The last part of its URI, where it had one. */
  slug: name(),
  status: optional(z.enum(MEMORY_STATUSES)),
  /** The key of a memory in the same namespace, which may come later. */
  supersededBy: name(),
  validUntil: time(),
  createdAt: time(),
  updatedAt: time(),
  term: optional(z.enum(TERMS)),
  useCount: optional(field.count(0, 2 ** 31 - 1)),
  lastUsedAt: time(),
  agent: name(),
  /** A session's key. */
  session: name(),
  /** The `ref` of a turn of that session. */
  sourceTurn: name(),
});

/** A memory, by default in the link's own namespace, or an entity. */
const linkEnd = () =>
  z.union([z.strictObject({ key: field.name(), namespace: name() }), z.strictObject({ entity: field.name() })]);

/** Each comes after the namespace and the memories that it names. */
export const Incoming = lazy(() =>
  z.discriminatedUnion("kind", [
    record("namespace", {
      /**
       * Its UUID in the source, which a new namespace keeps. An existing namespace with this id is used, whatever its
       * name.
       */
      id: optional(z.guid()),
      description: prose(),
      stack: optional(field.names()),
      /** Where the project was. It is bound to the folder if that is on this machine. */
      path: path(),
      readers: optional(field.names()),
      writers: optional(field.names()),
    }),
    record("memory", memoryFields()),
    /** A part of a user's profile. It is kept as a memory, and counted apart. */
    record("profile", memoryFields()),
    record("session", {
      key: field.name(),
      agent: field.name(),
      status: z.enum(SESSION_STATUSES),
      intent: prose(),
      summary: prose(),
      workingState: prose(),
      worktree: path(),
      branch: name(),
      parent: name(),
      startedAt: field.instant(),
      endedAt: time(),
    }),
    record("turn", {
      session: field.name(),
      ref: field.name(),
      speaker: name(),
      content: field.text(LIMITS.turnBytes),
      at: time(),
    }),
    record("link", {
      source: linkEnd(),
      target: linkEnd(),
      type: z.enum(LINK_TYPES),
      reason: prose(),
      weight: optional(field.score()),
      createdAt: time(),
    }),
    record("conflict", {
      older: field.name(),
      newer: field.name(),
      resolution: optional(z.enum(RESOLUTIONS)),
      createdAt: time(),
      resolvedAt: time(),
    }),
    record("alias", { alias: field.name(), entity: field.name() }),
    record("feedback", { memory: field.name(), verdict: z.enum(FEEDBACK_KINDS), occasion: field.name(), at: time() }),
  ]),
);
export type Incoming = z.output<typeof Incoming>;
export type IncomingKind = Incoming["kind"];
export type IncomingOf<Kind extends IncomingKind> = Extract<Incoming, { kind: Kind }>;
