// The ranker's fitted weights. Each model has its own, since each spreads its cosines differently.
import { dot, toUnitLength } from "../../providers/models/embedding/embedder.ts";
import type { Embedding } from "../../store/search-index.ts";
import type { Weights } from "./score.ts";
import fitted from "./weights.json" with { type: "json" };

export interface ModelWeights extends Weights {
  /** The mean direction of prompts that name no subject, as a unit vector. */
  vague?: number[];
}

export const KEYWORD_ONLY = "keyword";
/** An endpoint's vectors are centred to this model's scale. */
const FALLBACK = "all-MiniLM-L6-v2-q8";
/** About the length of the vague prompts' mean vector. */
const SHARPENING = 0.45;

/** By model. Written by `npm run fit`. */
export const WEIGHTS = new Map<string, ModelWeights>(Object.entries(fitted));

export function weightsOfModel(model = KEYWORD_ONLY): ModelWeights {
  return WEIGHTS.get(model) ?? (WEIGHTS.get(FALLBACK) as ModelWeights);
}

/** "Write a function that…" resembles every memory about code a little, and so needs more to count as a match. */
export function vaguenessOf({ vector }: Embedding, vague: readonly number[] | undefined): number {
  return vague?.length === vector.length ? dot(vector, Float32Array.from(vague)) : 0;
}

/** The query's vagueness is the same for all its hits, so it goes into the bias. */
export function weightsFor(query: Embedding | undefined): Weights {
  const { vague, memoryRelevance, ...others } = weightsOfModel(query?.model);
  const { bias = 0, vagueness = 0, ...ofHits } = memoryRelevance;
  const shift = query ? vagueness * vaguenessOf(query, vague) : 0;
  return { ...others, memoryRelevance: { ...ofHits, bias: bias + shift } };
}

/** Without some of what all questions share, so that a turn does not match merely by sounding like a request. */
export function sharpened(query: Embedding): Embedding {
  const { vague } = weightsOfModel(query.model);
  if (vague?.length !== query.vector.length) return query;
  return { ...query, vector: toUnitLength(query.vector.map((value, i) => value - SHARPENING * (vague[i] as number))) };
}
