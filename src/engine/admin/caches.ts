// The operations on the caches. A caller counts and drops their own entries; an admin, all.
import type { CacheStats, DroppedEntries, WarmCacheInput, WarmedCache } from "../../model/embedding.ts";
import { embedIn } from "../core/embed.ts";
import type { Engine } from "../core/engine.ts";
import { target } from "../core/namespaces.ts";
import { totalOf } from "../inference/lru.ts";
import { hasExpired } from "../search/cache.ts";

const ownerOf = ({ rights, principal }: Engine): string | undefined => (rights.admin ? undefined : principal);

export async function cacheStats(engine: Engine): Promise<CacheStats> {
  const { caches } = engine.embeddings;
  await caches.start();
  const embeddings = caches.embeddings?.counts(ownerOf(engine)) ?? totalOf([]);
  const results = caches.results?.counts(ownerOf(engine)) ?? totalOf([]);
  return { ...totalOf([embeddings, results]), embeddings, results };
}

export async function clearCaches(engine: Engine): Promise<DroppedEntries> {
  const { embeddings, results } = engine.embeddings.caches;
  return { dropped: (embeddings?.drop(ownerOf(engine)) ?? 0) + (results?.drop(ownerOf(engine)) ?? 0) };
}

/** A text's vector never expires. */
export async function evictCaches(engine: Engine): Promise<DroppedEntries> {
  const { results } = engine.embeddings.caches;
  return { dropped: results?.drop(ownerOf(engine), (result) => hasExpired(engine, result)) ?? 0 };
}

export async function warmCache(engine: Engine, { namespace, texts }: WarmCacheInput): Promise<WarmedCache> {
  const { caches } = engine.embeddings;
  await caches.start();
  if (!caches.embeddings) return { warmed: 0 };
  const embeddings = await embedIn(engine, (await target(engine, namespace)).namespace, [...new Set(texts)]);
  return { warmed: embeddings.filter(Boolean).length };
}
