// The settings of an embedding endpoint, and what the caches report.
import * as z from "zod/mini";
import { lazy } from "../util/lazy.ts";
import * as field from "./fields.ts";
import { LIMITS } from "./limits.ts";
import { baseUrlField, keyVariableField } from "./llm.ts";

// biome-ignore format: one line
export const EMBEDDING_PROVIDERS = ["ollama", "openai", "llama.cpp", "openai-compatible", "bedrock", "vertex", "azure"] as const;
export type EmbeddingProvider = (typeof EMBEDDING_PROVIDERS)[number];

export const EmbeddingSettings = lazy(() => {
  // These become parts of a URL.
  const label = z.optional(z.string().check(z.regex(/^[\w.:-]+$/, "must hold only letters, digits and - _ . :")));
  return z.strictObject({
    model: z.optional(field.name()),
    baseUrl: z.optional(baseUrlField()),
    apiKeyEnv: z.optional(keyVariableField()),
    dimensions: z.optional(field.count(1, 16_000)),
    remote: z.optional(z.literal(true, "must be true or left out: the address decides what is on this machine")),
    region: label,
    project: label,
    apiVersion: label,
    batchSize: z._default(field.count(1, 32), 32),
    maxCharacters: z._default(field.count(100, 32_000), 2000),
    timeoutMs: z._default(field.count(1, 600_000), 30_000),
    waitMs: z._default(field.count(0, 600_000), 3000),
    retries: z._default(field.count(0, 10), 3),
  });
});
export type EmbeddingSettings = z.output<typeof EmbeddingSettings>;
export type EmbeddingOptions = z.input<typeof EmbeddingSettings>;

const countFields = () => ({
  hits: z.number(),
  misses: z.number(),
  hitRate: z.number(),
  /** Entries that were evicted or expired. */
  evictions: z.number(),
  entries: z.number(),
  bytes: z.number(),
});

export const CacheStats = lazy(() =>
  z.object({ ...countFields(), embeddings: z.object(countFields()), results: z.object(countFields()) }),
);
export type CacheStats = z.output<typeof CacheStats>;
export type CacheCounts = CacheStats["results"];

export const NoCacheInput = lazy(() => z.strictObject({}));

export const DroppedEntries = lazy(() => z.object({ dropped: z.number() }));
export type DroppedEntries = z.output<typeof DroppedEntries>;

export const WarmCacheInput = lazy(() =>
  z.strictObject({
    namespace: field.namespace(),
    texts: field.about("Queries that are likely to come", field.list(field.text(LIMITS.queryBytes), LIMITS.bulkItems)),
  }),
);
export type WarmCacheInput = z.output<typeof WarmCacheInput>;

export const WarmedCache = lazy(() => z.object({ warmed: z.number() }));
export type WarmedCache = z.output<typeof WarmedCache>;

export const FillVectorsInput = lazy(() =>
  z.strictObject({ limit: field.optional("The most to fill in. Default: all", field.count(1, 1_000_000_000)) }),
);
export type FillVectorsInput = z.output<typeof FillVectorsInput>;

export const FilledVectors = lazy(() => z.object({ filled: z.number(), remaining: z.number() }));
export type FilledVectors = z.output<typeof FilledVectors>;
