// Vex's routes for maintenance and caches.
import * as field from "../../../model/fields.ts";
import { LIMITS } from "../../../model/limits.ts";
import type { Tenax } from "../../../operations/client.ts";
import {
  body,
  inEachWritable,
  optional,
  query,
  question,
  type Routes,
  reading,
  spelt,
  sum,
  upTo,
  usually,
} from "../request.ts";
import { toUuid } from "./shapes.ts";

/** How many active memories there were, and how many of them the step changed. */
async function passOver(
  tenax: Tenax,
  step: (namespace: string) => Promise<number>,
): Promise<{ updated: number; total: number }> {
  const passes = await inEachWritable(tenax, async (namespace) => {
    const { total } = await tenax.list({ ...reading(namespace), limit: 1 });
    return { total, updated: await step(namespace) };
  });
  return { updated: sum(passes, ({ updated }) => updated), total: sum(passes, ({ total }) => total) };
}

const backfill = (tenax: Tenax) => passOver(tenax, async (namespace) => (await tenax.backfill({ namespace })).enriched);

export const maintenanceRoutes: Routes = {
  "POST /memories/tag-emotions": async (_, tenax) => {
    const { updated, total } = await backfill(tenax);
    return { tagged: updated, failed: 0, skipped: total - updated };
  },

  "POST /memories/backfill-confidence": async (_, tenax) => ({ updated: (await backfill(tenax)).updated, failed: 0 }),

  "POST /memories/backfill-embeddings": async (c, tenax) => {
    const { filled, remaining } = await tenax.fillVectors(
      query(c, { limit: usually(spelt(upTo(LIMITS.results)), 50) }),
    );
    return { updated: filled, failed: 0, remaining };
  },

  "POST /memories/decay-update": async (_, tenax) => {
    const pass = await passOver(tenax, async (namespace) => {
      const { promoted, archived } = await tenax.upkeep({ namespace });
      return promoted + archived;
    });
    return { ...pass, failed: 0 };
  },

  "POST /memories/consolidate": async (c, tenax) => {
    const { similarity_threshold: minSimilarity } = query(c, { similarity_threshold: optional(spelt(field.score())) });
    const start = performance.now();
    const runs = await inEachWritable(tenax, (namespace) =>
      tenax.consolidate({ namespace, minSimilarity, force: true }),
    );
    const summaries = runs.flatMap((run) => run.summaries);
    return {
      related: {
        clusters_created: summaries.length,
        memories_affected: sum(summaries, ({ sources }) => sources.length),
        summaries: summaries.map(({ id, content, sources }) => ({
          id: id && toUuid(id),
          content,
          source_ids: sources.map(toUuid),
        })),
      },
      topics: { topics_summarized: 0, summaries: [] },
      elapsed_seconds: Math.round(performance.now() - start) / 1000,
    };
  },

  "POST /memories/deduplicate": async (c, tenax) => {
    const { threshold } = query(c, { threshold: usually(spelt(field.score()), 0.9) });
    const runs = await inEachWritable(tenax, (namespace) => tenax.mergeDuplicates({ namespace }));
    return { merged: sum(runs, ({ merged }) => merged.length), threshold };
  },
};

export async function cacheStatsOf(tenax: Tenax): Promise<object> {
  const { hits, misses, hitRate, evictions, entries } = await tenax.cacheStats();
  return { hits, misses, hit_rate: hitRate, evictions, memory_cache_size: entries };
}

export const cacheRoutes: Routes = {
  "GET /api/cache/stats": (_, tenax) => cacheStatsOf(tenax),

  "POST /api/cache/clear": async (_, tenax) => {
    await tenax.clearCaches();
    return { status: "cleared", stats: await cacheStatsOf(tenax) };
  },

  "POST /api/cache/warmup": async (c, tenax) => {
    const { common_texts } = await body(c, { common_texts: field.list(question(), LIMITS.bulkItems) });
    await tenax.warmCache({ texts: common_texts });
    return { status: "warmed", stats: await cacheStatsOf(tenax) };
  },

  "POST /api/cache/evict": async (_, tenax) => {
    await tenax.evictCaches();
    return { status: "evicted", stats: await cacheStatsOf(tenax) };
  },
};
