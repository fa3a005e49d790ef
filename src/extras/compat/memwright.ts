// The HTTP API of memwright.
import { createHash } from "node:crypto";
import * as z from "zod/mini";
import { unless } from "../../model/errors.ts";
import * as field from "../../model/fields.ts";
import { LIMITS } from "../../model/limits.ts";
import { MEMORY_STATUSES, type Memory, VISIBILITIES } from "../../model/memory.ts";
import type { Hit } from "../../model/search.ts";
import type { Tenax } from "../../operations/client.ts";
import { statusOf } from "../../operations/http/errors.ts";
import {
  body,
  content,
  fetched,
  homeOf,
  label,
  optional,
  type Predecessor,
  param,
  question,
  type Routes,
  reading,
  upTo,
  usually,
  withMemories,
} from "./request.ts";

const DEFAULT = "default";
const MOST_RECALLED = 100;

function shown(memory: Memory): object {
  const { id, content, tags, category, entity, namespace, at, createdAt, confidence, status, metadata } = memory;
  return {
    id,
    content,
    tags,
    category,
    entity,
    namespace,
    created_at: createdAt,
    event_date: at === createdAt ? null : at,
    valid_from: at,
    valid_until: memory.validUntil,
    superseded_by: memory.supersededBy,
    confidence,
    status,
    access_count: memory.useCount,
    last_accessed: memory.lastUsedAt,
    content_hash: createHash("sha256").update(content).digest("hex"),
    metadata,
  };
}

/** Memwright's only match on words is by tag. */
function sourceOf({ source }: Hit): string {
  return source === "vector" || source === "graph" ? source : "tag";
}

/** Many people have a namespace of this name. A grant on another person's must not send the caller's memories there. */
async function ownDefault(tenax: Tenax): Promise<string> {
  const { namespaces } = await tenax.listNamespaces();
  const { principal } = await tenax.whoAmI();
  const namesakes = namespaces.filter(({ name, owner }) => name === DEFAULT || name === `~${owner}/${DEFAULT}`);
  if (namesakes.length > 0 && namesakes.every(({ owner }) => owner !== principal))
    await unless("invalid_state", tenax.createNamespace({ name: DEFAULT }));
  return DEFAULT;
}

const routes: Routes = {
  "POST /memwright/add": async (c, tenax) => {
    const { namespace, event_date, ...draft } = await body(c, {
      content: content(),
      tags: optional(field.names()),
      category: usually(field.name(), "general"),
      entity: label(),
      namespace: label(),
      event_date: label(),
      confidence: usually(field.score(), 1),
      metadata: optional(field.metadata()),
    });
    const saved = await tenax.save({
      ...draft,
      namespace: namespace ?? (await homeOf(tenax, undefined)) ?? (await ownDefault(tenax)),
      at: event_date,
      agent: c.req.header("X-Agent-ID") || undefined,
      visibility: VISIBILITIES.find((visibility) => visibility === draft.metadata?._visibility),
    });
    return (await fetched(tenax, [saved])).map(shown)[0];
  },

  "POST /memwright/recall": async (c, tenax) => {
    const { namespace, ...asked } = await body(c, {
      query: question(),
      budget: usually(upTo(LIMITS.budgetTokens), 16_000),
      namespace: label(),
    });
    const { hits } = await tenax.recall({ ...asked, ...reading(namespace), only: "memories", limit: MOST_RECALLED });
    return (await withMemories(tenax, hits)).map(({ hit, memory }) => ({
      id: hit.id,
      content: hit.content,
      score: hit.score,
      source: sourceOf(hit),
      memory: shown(memory),
    }));
  },

  "POST /memwright/search": async (c, tenax) => {
    const { query, namespace, after, before, ...filters } = await body(c, {
      query: optional(field.note(LIMITS.queryBytes)),
      category: label(),
      entity: label(),
      namespace: label(),
      status: optional(z.enum([...MEMORY_STATUSES, "all"])),
      after: label(),
      before: label(),
      limit: usually(upTo(LIMITS.results), 10),
    });
    const wanted = { ...filters, ...reading(namespace), createdAfter: after, createdBefore: before };
    if (!query?.trim()) return (await tenax.list(wanted)).memories.map(shown);
    const { hits } = await tenax.search({ ...wanted, query, only: "memories" });
    return (await fetched(tenax, hits)).map(shown);
  },

  "GET /memwright/memory/:id": async (c, tenax) => {
    const memory = await unless("not_found", tenax.get({ id: param(c, "id") }));
    return memory ? shown(memory) : c.json({ ok: false, error: "not found" }, 404);
  },

  "POST /memwright/forget": async (c, tenax) => {
    const { memory_id } = await body(c, { memory_id: field.name() });
    return { forgotten: Boolean(await unless("not_found", tenax.forget({ id: memory_id }))) };
  },

  "POST /memwright/timeline": async (c, tenax) => {
    const { entity, namespace } = await body(c, { entity: field.name(), namespace: label() });
    return (await tenax.timeline({ entity, ...reading(namespace), limit: LIMITS.results })).memories.map(shown);
  },

  "GET /memwright/stats": async (_, tenax) => {
    const { memories, byStatus, byCategory, store } = await tenax.status();
    return {
      total_memories: memories,
      by_status: byStatus,
      by_category: byCategory,
      db_size_bytes: store.bytes || null,
    };
  },

  // Had the store not answered, this would be a 503.
  "GET /memwright/health": async (_, tenax) => {
    const { store, memories, embedder, pendingVectors, links } = await tenax.status();
    const checks = [
      { name: "store", status: "ok", engine: store.engine, memory_count: memories, link_count: links },
      ...(embedder ? [{ name: "vectors", status: "ok", model: embedder, pending: pendingVectors }] : []),
    ];
    return { healthy: true, checks };
  },
};

export const memwright: Predecessor = {
  routes,
  succeed: (c, data) => c.json({ ok: true, data }),
  fail: (c, error) => c.json({ ok: false, error: error.message.replace(/(?<= is required)\.$/, "") }, statusOf(error)),
};
