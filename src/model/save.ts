// Inputs and results of the operations that write memories.
import * as z from "zod/mini";
import { lazy } from "../util/lazy.ts";
import * as field from "./fields.ts";
import { LIMITS } from "./limits.ts";
import { CATEGORIES, EMOTIONS, MEMORY_TYPES, Memory, ORIGINS, VISIBILITIES } from "./memory.ts";

const content = () => field.text(LIMITS.memoryBytes);

const withDefault = (about: string, fallback: string): string => `${about}. Default: ${fallback}`;

/** For an update, where an absent field stays as it is: the descriptions leave the defaults out. */
export const editableFields = (describe = withDefault) => ({
  abstract: field.optional(describe("A summary of about 100 tokens (L0)", "derived"), content()),
  overview: field.optional(describe("A summary of about 500 tokens (L1)", "derived"), content()),
  category: field.optional(describe(`${CATEGORIES.join(", ")}, or a word of your own`, "inferred"), field.name()),
  type: field.optional(describe("The kind of knowledge", "follows from the category"), z.enum(MEMORY_TYPES)),
  tags: field.optional("Words to file it under", field.names()),
  entities: field.optional("The people, tools, services or files that it names", field.names()),
  importance: field.optional(describe("From 0 to 1", "from the category and the wording"), field.score()),
  confidence: field.optional(describe("How sure it is, from 0 to 1", "from hedges, type and origin"), field.score()),
  emotion: field.optional(describe("The feeling that goes with it", "from the wording"), z.enum(EMOTIONS)),
  metadata: field.optional("Your own JSON", field.metadata()),
  visibility: field.optional(
    describe("Who in a shared namespace sees it", "personal for a preference or a first-person statement, else public"),
    z.enum(VISIBILITIES),
  ),
  pinned: field.optional("Always include it in a session's context", z.boolean()),
  at: field.optional(describe("When it became true or happened", "now"), field.time()),
  files: field.optional("The files that it is about", field.list(field.text(LIMITS.pathBytes), LIMITS.labels)),
});

const draftFields = () => ({
  content: field.about("One statement that makes sense on its own", content()),
  ...editableFields(),
  entity: field.optional("The person, tool or service that it is about", field.name()),
  supersedes: field.optional(
    "The id or URI of a memory that this one replaces",
    z.union(
      [field.memoryReference(), field.list(field.memoryReference(), LIMITS.labels)],
      "must be an id or a list of ids",
    ),
  ),
  origin: field.optional("How it was learned. Default: saved", z.enum(ORIGINS)),
  agent: field.optional("The agent that saves it", field.name()),
  session: field.optional("The session that it came from. Default: the caller's active one", field.name()),
  sourceTurn: field.optional("The id of the turn that it came from", field.name()),
});

export const Draft = lazy(() => z.strictObject(draftFields()));
export type Draft = z.output<typeof Draft>;

export const SaveInput = lazy(() => z.strictObject({ namespace: field.namespace(), ...draftFields() }));
export type SaveInput = z.output<typeof SaveInput>;

/** Present when a secret was taken out of what was given. */
export const redactionField = () => ({ redacted: z.optional(z.literal(true)) });

export const UpdatedMemory = lazy(() => z.extend(Memory, redactionField()));

export const ForgottenMemory = lazy(() =>
  z.extend(Memory, {
    /** The ids of the summaries that quoted it, and were archived with it. */
    summaries: z.optional(z.array(z.string())),
  }),
);
export type ForgottenMemory = z.output<typeof ForgottenMemory>;

export const SaveResult = lazy(() =>
  z.object({
    id: z.string(),
    uri: z.string(),
    outcome: z.enum(["added", "duplicate"]),
    ...redactionField(),
    /** The ids of the memories that this one retired. */
    superseded: z.array(z.string()),
    /** The ids of the memories that this one may contradict. */
    conflicts: z.array(z.string()),
    /** Present when it arrived after a newer fact, and so went straight into the history. */
    supersededBy: z.optional(z.string()),
    /** What the save retired or contradicts, with the other memory's text and the call that settles it. */
    notice: z.optional(z.string()),
  }),
);
export type SaveResult = z.output<typeof SaveResult>;

export const SaveManyInput = lazy(() =>
  z.strictObject({ namespace: field.namespace(), memories: field.list(Draft, LIMITS.bulkItems) }),
);
export type SaveManyInput = z.output<typeof SaveManyInput>;

export const SaveManyResult = lazy(() =>
  z.object({ added: z.number(), duplicates: z.number(), results: z.array(SaveResult) }),
);
export type SaveManyResult = z.output<typeof SaveManyResult>;

export const MemoryInput = lazy(() => z.strictObject({ id: field.memoryReference() }));
export type MemoryInput = z.output<typeof MemoryInput>;

export const UpdateInput = lazy(() =>
  z.strictObject({
    id: field.memoryReference(),
    content: field.optional("The new text", content()),
    ...editableFields((about) => about),
  }),
);
export type UpdateInput = z.output<typeof UpdateInput>;

export const PinInput = lazy(() =>
  z.strictObject({ id: field.memoryReference(), pinned: field.withDefault("False unpins", z.boolean(), true) }),
);
export type PinInput = z.output<typeof PinInput>;

export const SupersedeInput = lazy(() =>
  z.strictObject({
    id: field.memoryReference("The id or URI of the outdated memory"),
    by: field.memoryReference("The id or URI of the memory that replaces it"),
  }),
);
export type SupersedeInput = z.output<typeof SupersedeInput>;

export const ExtractInput = lazy(() =>
  z.strictObject({
    messages: field.list(z.object({ role: field.name(), content: field.note(LIMITS.turnBytes) }), LIMITS.bulkItems),
  }),
);
export type ExtractInput = z.output<typeof ExtractInput>;

export const ExtractResult = lazy(() =>
  z.object({ memories: z.array(z.object({ content: z.string(), category: z.string() })) }),
);
export type ExtractResult = z.output<typeof ExtractResult>;
