// Vex's routes that store, extract and query memories.
import type { Context } from "hono";
import * as z from "zod/mini";
import { TenaxError } from "../../../model/errors.ts";
import * as field from "../../../model/fields.ts";
import { LIMITS } from "../../../model/limits.ts";
import { EMOTIONS, MEMORY_TYPES, typeOfCategory } from "../../../model/memory.ts";
import type { Draft } from "../../../model/save.ts";
import type { Tenax } from "../../../operations/client.ts";
import { importanceOf } from "../../../text/appraise.ts";
import { entitiesIn, typeOfEntity } from "../../../text/entities.ts";
import {
  body,
  content,
  type Fetched,
  fields,
  firstOf,
  homeOf,
  label,
  offset,
  optional,
  param,
  query,
  type Routes,
  reading,
  spelt,
  undeleted,
  upTo,
  usually,
} from "../request.ts";
import { namespacesOf } from "./namespaces.ts";
import { choice, memoryIdFor, shown, shownAll, toUuid, withSource } from "./shapes.ts";

const newMemory = () => ({
  content: content(),
  type: usually(z.enum(MEMORY_TYPES), "semantic"),
  importance_score: usually(field.score(), 0.5),
  confidence_score: optional(field.score()),
  source: label(),
  event_time: label(),
  namespace_id: label(),
  metadata: optional(field.metadata()),
});
type NewMemory = z.output<z.ZodMiniObject<ReturnType<typeof newMemory>>>;

function draftOf(given: NewMemory): Draft {
  return {
    content: given.content,
    type: given.type,
    importance: given.importance_score,
    confidence: given.confidence_score,
    at: given.event_time,
    metadata: withSource(given.metadata, given.source),
  };
}

async function named(c: Context, tenax: Tenax): Promise<Fetched> {
  return undeleted(tenax, await memoryIdFor(tenax, param(c, "id")), param(c, "id"));
}

/** Each namespace takes all of its memories or none. When none takes any, the request has failed. */
async function saveInGroups(tenax: Tenax, memories: readonly NewMemory[]): Promise<object> {
  const home = await homeOf(tenax, undefined);
  const ids = new Map<NewMemory, string>();
  const errors: TenaxError[] = [];
  for (const namespace of new Set(memories.map(({ namespace_id = home }) => namespace_id))) {
    const group = memories.filter(({ namespace_id = home }) => namespace_id === namespace);
    try {
      const { results } = await tenax.saveMany({ namespace, memories: group.map(draftOf) });
      for (const [index, { id }] of results.entries()) ids.set(group[index] as NewMemory, toUuid(id));
    } catch (error) {
      if (!(error instanceof TenaxError)) throw error;
      errors.push(error);
    }
  }
  if (errors[0] && ids.size === 0) throw errors[0];
  return {
    created: ids.size,
    failed: memories.length - ids.size,
    ids: memories.flatMap((memory) => ids.get(memory) ?? []),
    ...(errors[0] && { errors: errors.map(({ message }) => message) }),
  };
}

async function between(tenax: Tenax, from: string, to?: string): Promise<object[]> {
  return shownAll(tenax, (await tenax.timeline({ ...reading(), from, to, limit: LIMITS.results })).memories);
}

export const memoryRoutes: Routes = {
  "GET /stats": async (c, tenax) => {
    const counts = await tenax.census(reading(query(c, { namespace_id: label() }).namespace_id));
    return {
      total_memories: counts.memories,
      total_entities: counts.entities,
      memory_types: counts.byType,
      entity_types: counts.byEntityType,
    };
  },

  "POST /memories": async (c, tenax) => {
    const given = await body(c, newMemory());
    const namespace = given.namespace_id ?? (await homeOf(tenax, undefined));
    const [memory] = await shownAll(tenax, [await tenax.save({ ...draftOf(given), namespace })]);
    return c.json(memory, 201);
  },

  "POST /memories/bulk": async (c, tenax) => {
    const { memories } = await body(c, { memories: field.list(fields(newMemory()), LIMITS.bulkItems) });
    return c.json(await saveInGroups(tenax, memories), 201);
  },

  "GET /memories": async (c, tenax) => {
    const asked = query(c, {
      limit: usually(spelt(field.count(1, 100)), 20),
      offset: usually(spelt(offset()), 0),
      type: label(),
      memory_type: label(),
      min_importance: optional(spelt(field.score())),
      min_confidence: optional(spelt(field.score())),
      namespace_id: label(),
      agent_id: label(),
    });
    const type = asked.type ?? asked.memory_type;
    const filters = {
      type: type === undefined ? type : choice("type", type, MEMORY_TYPES),
      minImportance: asked.min_importance,
      minConfidence: asked.min_confidence,
      sort: "importance" as const,
    };
    const listed = async (namespace: string | undefined, range: { offset: number; limit: number }) =>
      (await tenax.list({ ...reading(namespace), ...filters, offset: range.offset, limit: range.limit })).memories;
    if (!asked.agent_id) return shownAll(tenax, await listed(asked.namespace_id, asked));

    const end = asked.offset + asked.limit;
    const memories = [];
    for (const { id, name } of await namespacesOf(tenax, asked.agent_id, "read"))
      if ([id, name, undefined].includes(asked.namespace_id))
        memories.push(await firstOf(end, (range) => listed(id, range)));
    return shownAll(
      tenax,
      memories
        .flat()
        .sort((a, b) => b.importance - a.importance)
        .slice(asked.offset, end),
    );
  },

  "GET /memories/:id": async (c, tenax) => {
    const memory = await named(c, tenax);
    // This is what counts as a use.
    await tenax.get({ id: memory.id });
    return shown(memory);
  },

  "PUT /memories/:id": async (c, tenax) => {
    const { importance_score, confidence_score, metadata, ...changes } = await body(c, {
      content: optional(content()),
      type: optional(z.enum(MEMORY_TYPES)),
      importance_score: optional(field.score()),
      confidence_score: optional(field.score()),
      metadata: optional(field.metadata()),
    });
    const before = await named(c, tenax);
    const after = await tenax.update({
      ...changes,
      id: before.id,
      importance: importance_score,
      confidence: confidence_score,
      metadata: metadata && withSource(metadata, before.metadata._source),
    });
    return shown({ ...before, ...after });
  },

  "DELETE /memories/:id": async (c, tenax) => {
    const { id } = await named(c, tenax);
    await tenax.forget({ id });
    return { deleted: toUuid(id) };
  },

  "GET /timeline": async (c, tenax) => {
    const { start, end } = query(c, { start: field.time(), end: field.time() });
    return between(tenax, start, end);
  },

  "GET /memories/since/:date": (c, tenax) => between(tenax, param(c, "date")),

  "GET /memories/by-emotion/:emotion": async (c, tenax) => {
    const { limit } = query(c, { limit: usually(spelt(upTo(LIMITS.results)), 50) });
    const emotion = choice("emotion", param(c, "emotion"), [...EMOTIONS, "neutral"]);
    return shownAll(tenax, (await tenax.list({ ...reading(), emotion, limit, sort: "importance" })).memories);
  },
};

export const extractionRoutes: Routes = {
  "POST /extract": async (c, tenax) => {
    const text = field.text(LIMITS.turnBytes).check(z.minLength(10, "must have at least 10 characters"));
    const { memories } = await tenax.extract({ messages: [{ role: "user", ...query(c, { content: text }) }] });
    return {
      count: memories.length,
      memories: memories.map(({ content, category }) => ({
        id: null,
        type: typeOfCategory(category),
        content,
        importance_score: importanceOf(content, category),
        entities: entitiesIn(content).map((name) => ({ name, type: typeOfEntity(name, content) })),
      })),
    };
  },

  "POST /memories/extract-from-conversation": async (c, tenax) => {
    const message = fields({ role: usually(field.name(), "user"), content: field.note(LIMITS.turnBytes) });
    const { messages, min_score, source, namespace_id } = await body(c, {
      messages: field.list(message, LIMITS.bulkItems),
      min_score: usually(field.score(), 0.3),
      source: label(),
      namespace_id: label(),
    });
    const { memories } = await tenax.extract({ messages });
    const worthy = memories.filter(({ content, category }) => importanceOf(content, category) >= min_score);
    const { added, duplicates, results } = await tenax.saveMany({
      namespace: namespace_id ?? (await homeOf(tenax, undefined)),
      // The assistant may have said it, and so it must not retire what a person saved.
      memories: worthy.map((memory) => ({ ...memory, origin: "inferred", metadata: withSource(undefined, source) })),
    });
    const stored = await shownAll(
      tenax,
      results.filter(({ outcome }) => outcome === "added"),
    );
    return { extracted: worthy.length, stored: added, skipped_duplicates: duplicates, memories: stored };
  },
};
