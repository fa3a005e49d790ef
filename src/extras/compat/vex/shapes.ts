// Memories, ids and errors in the form that Vex's clients expect.
import { ulidToUUID, uuidToULID } from "ulid";
import type { Metadata } from "../../../model/fields.ts";
import type { Tenax } from "../../../operations/client.ts";
import { Refusal } from "../../../operations/http/errors.ts";
import { type Fetched, fetched } from "../request.ts";

const ULID = /^[0-7][0-9A-HJKMNP-TV-Z]{25}$/;
const UUID = /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;

// A UUID and a ULID are two spellings of 128 bits. Ids of any other shape pass as they are.

export const toUuid = (id: string): string => (ULID.test(id) ? ulidToUUID(id).toLowerCase() : id);
export const fromUuid = (id: string): string => (UUID.test(id) ? uuidToULID(id) : id);

/** The memory that a client means: the one with these bits, or the one that had this UUID before it was imported. */
export async function memoryIdFor(tenax: Tenax, given: string): Promise<string> {
  const id = fromUuid(given);
  if (id === given) return id;
  const [memory] = await fetched(tenax, [{ id }, { id: given.toLowerCase() }]);
  return memory?.id ?? id;
}

/** Vex checks these after its schemas, and so answers 400 where other bad input gets 422. */
export function badRequest(message: string): Refusal {
  return new Refusal(400, "invalid_input", message);
}

export function choice<Word extends string>(name: string, given: string, words: readonly Word[]): Word {
  const word = words.find((each) => each === given.toLowerCase());
  if (word) return word;
  throw badRequest(`${name} must be one of: ${words.join(", ")}.`);
}

/** Tenax has no field for Vex's free-form source, so it travels in the metadata. */
export function withSource(metadata: Metadata | undefined, source: unknown): Metadata | undefined {
  return source === undefined ? metadata : { ...metadata, _source: source };
}

export function shown(memory: Fetched): object {
  const { _source, ...metadata } = memory.metadata;
  const usualSource = memory.origin === "saved" || memory.origin === "agent" ? "api" : memory.origin;
  return {
    id: toUuid(memory.id),
    type: memory.type,
    content: memory.content,
    importance_score: memory.importance,
    confidence_score: memory.confidence,
    decay_factor: Number(memory.retention.toFixed(4)),
    access_count: memory.useCount,
    source: typeof _source === "string" ? _source : usualSource,
    event_time: memory.at,
    created_at: memory.createdAt,
    namespace_id: memory.namespaceId,
    metadata,
  };
}

export async function shownAll(tenax: Tenax, records: readonly { id: string }[]): Promise<object[]> {
  return (await fetched(tenax, records)).map(shown);
}

export const searchTypeOf = (mode: string): string => (mode === "hybrid" ? "semantic" : "keyword");
