// The OpenCode plugin's routes that list, search and edit memories.

import type { Context } from "hono";
import * as z from "zod/mini";
import { quote, TenaxError, unless } from "../../../model/errors.ts";
import * as field from "../../../model/fields.ts";
import { LIMITS } from "../../../model/limits.ts";
import type { TurnList } from "../../../model/list.ts";
import type { Memory } from "../../../model/memory.ts";
import { GLOBAL, type Selection } from "../../../model/namespace.ts";
import type { Hit } from "../../../model/search.ts";
import type { Tenax } from "../../../operations/client.ts";
import { inTurn } from "../../../util/async.ts";
import {
  body,
  content,
  type Fetched,
  firstOf,
  flag,
  label,
  optional,
  param,
  query,
  question,
  type Routes,
  reading,
  spelt,
  undeleted,
  upTo,
  usually,
  withMemories,
} from "../request.ts";

const ORIGIN = ["displayName", "userName", "userEmail", "projectPath", "projectName", "gitRepoUrl"] as const;

/** A container's tag is its namespace's name, but a user's container is the caller's own "global". */
function namespaceOf(tag: string): string {
  return /^[^_]+_user_[0-9a-f]{16}$/.test(tag) ? GLOBAL : tag;
}

/** The fields of the origin are labels, kept in the metadata. */
function originOf(namespace: string, metadata: field.Metadata = {}): object {
  const given = ORIGIN.map((name) => [name, typeof metadata[name] === "string" ? metadata[name] : null]);
  const origin = Object.fromEntries(given);
  return { ...origin, displayName: origin.displayName ?? namespace, projectName: origin.projectName ?? namespace };
}

function memoryItem(memory: Memory): object {
  const { id, content, category, tags, createdAt, updatedAt, metadata } = memory;
  return {
    type: "memory",
    id,
    content,
    memoryType: category,
    tags,
    createdAt,
    updatedAt,
    metadata,
    linkedPromptId: memory.sourceTurn,
    isPinned: memory.pinned,
    ...originOf(memory.namespace, metadata),
  };
}

function promptItem({ id, session, content, at, memories }: TurnList["turns"][number]): object {
  return {
    type: "prompt",
    id,
    sessionId: session,
    content,
    createdAt: at,
    projectPath: null,
    linkedMemoryId: memories[0] ?? null,
  };
}

interface Paging {
  start: number;
  end: number;
  page(items: object[], total: number): object;
}

function pagingOf(c: Context): Paging {
  const { page, pageSize } = query(c, {
    page: usually(spelt(field.count(1, 1_000_000)), 1),
    pageSize: usually(spelt(upTo(LIMITS.results)), 20),
  });
  return {
    start: (page - 1) * pageSize,
    end: page * pageSize,
    page: (items, total) => ({ items, total, page, pageSize, totalPages: Math.ceil(total / pageSize) }),
  };
}

/** A page needs a total, so each search ranks this many and pages through them. */
const SEARCHED = 100;

function selectionOf(c: Context): Selection {
  const { tag } = query(c, { tag: label() });
  return reading(tag && namespaceOf(tag));
}

async function searched(c: Context, tenax: Tenax, only: "memories" | "turns"): Promise<Hit[]> {
  const { q } = query(c, { q: question() });
  return (await tenax.search({ ...selectionOf(c), query: q, only, limit: SEARCHED })).hits;
}

async function searchMemories(c: Context, tenax: Tenax): Promise<object> {
  const { start, end, page } = pagingOf(c);
  const hits = await searched(c, tenax, "memories");
  const found = await withMemories(tenax, hits.slice(start, end));
  return page(
    found.map(({ hit, memory }) => ({ ...memoryItem(memory), similarity: hit.relevance })),
    hits.length,
  );
}

export const browsingRoutes: Routes = {
  "GET /api/memories": async (c, tenax) => {
    const [{ start, end, page }, selection] = [pagingOf(c), selectionOf(c)];
    const { includePrompts } = query(c, { includePrompts: usually(flag(), true) });
    const typed = { ...selection, speaker: "user" };
    const promptCount = includePrompts ? (await tenax.listTurns({ ...typed, limit: 1 })).total : 0;
    const alone = await tenax.list({ ...selection, offset: start, limit: end - start });
    const total = alone.total + promptCount;
    if (promptCount === 0 || start >= total) return page(alone.memories.map(memoryItem), total);

    const memories = await firstOf(end, async (range) => (await tenax.list({ ...selection, ...range })).memories);
    const prompts = await firstOf(end, async (range) => (await tenax.listTurns({ ...typed, ...range })).turns);
    const records = [...memories, ...prompts].sort((a, b) => (a.at + a.id < b.at + b.id ? 1 : -1)).slice(start, end);
    return page(
      records.map((record) => ("uri" in record ? memoryItem(record) : promptItem(record))),
      total,
    );
  },

  "GET /api/search": searchMemories,
  "GET /api/memories/search": searchMemories,

  "GET /api/transcripts": async (c, tenax) => {
    const { start, end, page } = pagingOf(c);
    const { namespace, allProjects } = selectionOf(c);
    const { transcripts } = await tenax.listTranscripts({ namespace, allProjects, limit: LIMITS.results });
    const items = transcripts.slice(start, end).map((transcript) => ({
      id: transcript.session,
      sessionId: transcript.session,
      projectName: transcript.namespace,
      messageCount: transcript.turns,
      createdAt: transcript.firstAt,
      updatedAt: transcript.lastAt,
    }));
    return page(items, transcripts.length);
  },

  "GET /api/transcripts/search": async (c, tenax) => {
    const { start, end, page } = pagingOf(c);
    const hits = await searched(c, tenax, "turns");
    const items = hits.slice(start, end).map((hit) => ({
      id: hit.id,
      sessionId: hit.session,
      projectName: hit.namespace,
      role: hit.speaker ?? null,
      content: hit.content,
      createdAt: hit.at,
      similarity: hit.relevance,
    }));
    return page(items, hits.length);
  },

  "GET /api/tags": async (_, tenax) => {
    const projects = (await tenax.listNamespaces()).namespaces.filter(({ name }) => name !== GLOBAL);
    const project = await inTurn(projects, async ({ id, name }) => {
      const [latest] = (await tenax.list({ ...reading(id), limit: 1 })).memories;
      return { tag: name, ...originOf(name, latest?.metadata) };
    });
    return { project };
  },

  "GET /api/stats": async (_, tenax) => {
    const { memories: total, byCategory } = await tenax.census(reading());
    const { total: user } = await tenax.list({ ...reading(GLOBAL), limit: 1 });
    return { total, byScope: { user, project: total - user }, byType: byCategory };
  },
};

const cascades = (c: Context): boolean => query(c, { cascade: usually(flag(), false) }).cascade;

function bulkOf(c: Context): Promise<{ ids: string[]; cascade: boolean }> {
  return body(c, { ids: field.list(field.name(), LIMITS.bulkItems), cascade: usually(z.boolean(), true) });
}

/** Says how many prompts went with them. One that the caller may not delete stays. */
async function forgetAll(tenax: Tenax, memories: readonly Fetched[], cascade: boolean): Promise<number> {
  for (const { id } of memories) await tenax.forget({ id });
  const ids = cascade ? memories.flatMap(({ sourceTurn }) => sourceTurn ?? []) : [];
  return (ids.length > 0 && (await unless("forbidden", tenax.deleteTurns({ ids })))?.deleted) || 0;
}

async function deletePrompts(
  tenax: Tenax,
  ids: string[],
  cascade: boolean,
): Promise<{ deleted: number; forgotten: number }> {
  const { deleted, memories } = await tenax.deleteTurns({ ids });
  if (cascade) for (const id of memories) await tenax.forget({ id });
  return { deleted, forgotten: cascade ? memories.length : 0 };
}

async function setPin(c: Context, tenax: Tenax, pinned: boolean): Promise<void> {
  await tenax.pin({ id: (await undeleted(tenax, param(c, "id"))).id, pinned });
}

export const editingRoutes: Routes = {
  "POST /api/memories": async (c, tenax) => {
    const origin: object = Object.fromEntries(ORIGIN.map((name) => [name, optional(field.note(LIMITS.pathBytes))]));
    const {
      content: text,
      containerTag,
      type,
      tags,
      ...metadata
    } = await body(c, {
      ...origin,
      content: content(),
      containerTag: field.name(),
      type: label(),
      tags: optional(field.names()),
    });
    const { id } = await tenax.save({
      content: text,
      namespace: namespaceOf(containerTag),
      category: type,
      tags,
      metadata,
    });
    return { id };
  },

  "PUT /api/memories/:id": async (c, tenax) => {
    const { type, ...changes } = await body(c, {
      content: optional(content()),
      type: label(),
      tags: optional(field.names()),
    });
    await tenax.update({ ...changes, id: (await undeleted(tenax, param(c, "id"))).id, category: type });
  },

  "POST /api/memories/:id/pin": (c, tenax) => setPin(c, tenax, true),
  "POST /api/memories/:id/unpin": (c, tenax) => setPin(c, tenax, false),

  "DELETE /api/memories/:id": async (c, tenax) => ({
    deletedPrompt: (await forgetAll(tenax, [await undeleted(tenax, param(c, "id"))], cascades(c))) > 0,
  }),

  "POST /api/memories/bulk-delete": async (c, tenax) => {
    const { ids, cascade } = await bulkOf(c);
    const { memories } = await tenax.getMany({ ids: [...new Set(ids)] });
    const present = memories.filter(({ status }) => status !== "archived");
    await forgetAll(tenax, present, cascade);
    return { deleted: present.length };
  },

  "DELETE /api/prompts/:id": async (c, tenax) => {
    const { deleted, forgotten } = await deletePrompts(tenax, [param(c, "id")], cascades(c));
    if (deleted === 0) throw new TenaxError("not_found", `You have no prompt ${quote(param(c, "id"))}.`);
    return { deletedMemory: forgotten > 0 };
  },

  "POST /api/prompts/bulk-delete": async (c, tenax) => {
    const { ids, cascade } = await bulkOf(c);
    return { deleted: (await deletePrompts(tenax, ids, cascade)).deleted };
  },
};
