// Vex's routes for prioritised context, and for the weights behind it.
import type { Context } from "hono";
import * as z from "zod/mini";
import { quote, TenaxError } from "../../../model/errors.ts";
import * as field from "../../../model/fields.ts";
import { LIMITS } from "../../../model/limits.ts";
import { GLOBAL } from "../../../model/namespace.ts";
import { type Factor, MOST_CANDIDATES } from "../../../model/search.ts";
import type { Tenax } from "../../../operations/client.ts";
import {
  body,
  homeOf,
  label,
  mean,
  optional,
  param,
  query,
  question,
  type Routes,
  reading,
  sum,
  upTo,
  usually,
  withMemories,
} from "../request.ts";
import { loggedQueries } from "./feedback.ts";
import { badRequest, searchTypeOf, shown } from "./shapes.ts";

const USUAL_LAMBDA = 0.7;
const METHOD = "softmax_ranking";

export const FACTOR_OF = {
  similarity: "similarity",
  importance: "importance",
  recency: "recency",
  diversity: "diversity",
  entity_coverage: "entityCoverage",
} as const satisfies Record<string, Factor>;

type Weights = Record<string, number>;

function inPercent(...percents: number[]): Weights {
  return Object.fromEntries(Object.keys(FACTOR_OF).map((name, index) => [name, (percents[index] as number) / 100]));
}

const USUAL_WEIGHTS = inPercent(40, 30, 20, 5, 5);

/** Each key is also the name of the recipe that scores so. The first is the fallback. */
// biome-ignore format: a table
export const PRESETS = [
  { key: "balanced", name: "Balanced", description: "No factor stands out", weights: inPercent(35, 30, 20, 10, 5) },
  { key: "relevance_focused", name: "Relevance Focused", description: "The closest matches first", weights: inPercent(60, 25, 10, 3, 2) },
  { key: "recency_focused", name: "Recency Focused", description: "The latest first", weights: inPercent(25, 20, 40, 10, 5) },
  { key: "diversity_focused", name: "Diversity Focused", description: "As many topics as fit", weights: inPercent(30, 25, 15, 20, 10) },
  { key: "entity_focused", name: "Entity Focused", description: "What names the query's entities first", weights: inPercent(30, 25, 10, 10, 25) },
  { key: "importance_focused", name: "Importance Focused", description: "The most important first", weights: inPercent(25, 50, 15, 5, 5) },
] as const;

/** Scaled to add up to 1. Undefined for what /api/weights/learned gives, which the namespace's own ranking uses already. */
function vexWeights(given: Weights): Weights | undefined {
  if (Object.keys(given).length === 0) return USUAL_WEIGHTS;
  const known = Object.entries(given).filter(([name]) => Object.hasOwn(FACTOR_OF, name));
  const total = sum(known, ([, weight]) => Math.abs(weight));
  if (total === 0) return undefined;
  return Object.fromEntries(known.map(([name, weight]) => [name, Number((weight / total).toFixed(6))]));
}

async function prioritised(c: Context, tenax: Tenax, method: "threshold" | "mmr"): Promise<object> {
  const asked = await body(c, {
    query: question(),
    token_budget: usually(upTo(LIMITS.budgetTokens), 4000),
    model: usually(field.name(), "gpt-4"),
    weights: usually(z.record(z.string(), z.number(), "must map names to numbers"), {}),
    diversity_threshold: usually(field.score(), 0.7),
    min_score: optional(field.score()),
    namespace: label(),
    limit: usually(field.count(1, MOST_CANDIDATES), 100),
  });
  const { query, token_budget: budget, diversity_threshold, model, limit } = asked;
  const { lambda = USUAL_LAMBDA, ...given } = asked.weights;
  const weights = vexWeights(given);
  const { mode, hits, tokens, candidates, repeats } = await tenax.prioritise({
    ...reading(asked.namespace),
    ...(method === "mmr" ? { lambda } : { maxOverlap: diversity_threshold }),
    query,
    budget,
    limit,
    minScore: asked.min_score,
    weights:
      weights && Object.fromEntries(Object.entries(FACTOR_OF).map(([name, factor]) => [factor, weights[name] ?? 0])),
  });
  return {
    memories: (await withMemories(tenax, hits)).map(({ hit, memory }) => ({ ...shown(memory), _score: hit.score })),
    metadata: {
      total_tokens: tokens,
      budget,
      utilization: tokens / budget,
      memories_selected: hits.length,
      memories_available: candidates,
      average_score: mean(hits, ({ score }) => score),
      weights: weights ?? null,
      search_type: searchTypeOf(mode),
      model,
      ...(method === "mmr" ? { method, lambda } : { diversity_filtered: repeats, diversity_threshold }),
    },
  };
}

export const prioritisedRoutes: Routes = {
  "POST /api/memories/prioritized-context": (c, tenax) => prioritised(c, tenax, "threshold"),
  "POST /api/memories/prioritized-mmr": (c, tenax) => prioritised(c, tenax, "mmr"),
};

export const weightRoutes: Routes = {
  "GET /api/weights/presets": async () => ({ presets: PRESETS.map(({ weights, ...preset }) => preset) }),

  "GET /api/weights/recommend": async (c) => {
    const { use_case } = query(c, { use_case: label() });
    const { name, description, weights } = PRESETS.find(({ key }) => key === use_case) ?? PRESETS[0];
    return { name, description, weights };
  },

  "POST /api/weights/optimize": async (c, tenax) => {
    // The second SDK says namespace_id, or nothing.
    const asked = await body(c, {
      namespace: label(),
      namespace_id: label(),
      min_queries: usually(field.count(0, 10_000), 50),
    });
    const namespace = asked.namespace ?? asked.namespace_id ?? (await homeOf(tenax, GLOBAL));
    const logged = (await loggedQueries(tenax, namespace, asked.min_queries)).length;
    if (logged < asked.min_queries)
      throw badRequest(`Too few queries: ${logged} are logged, and min_queries is ${asked.min_queries}.`);
    const { fits } = await tenax.learn({ namespace });
    const fit = fits.find(({ fittedScore }) => fittedScore !== null);
    if (!fit) {
      const rated = sum(fits, ({ queries }) => queries);
      throw badRequest(`Too few queries: ${rated} have had POST /feedback, and ${fits[0]?.needed} are needed.`);
    }
    return {
      weight_id: null,
      history_id: null,
      namespace,
      best_weights: fit.weights,
      objective_score: fit.adopted ? fit.fittedScore : fit.defaultScore,
      metadata: {
        method: METHOD,
        adopted: fit.adopted,
        training_queries: fit.queries,
        default_score: fit.defaultScore,
      },
    };
  },

  "GET /api/weights/learned/:namespace": async (c, tenax) => {
    const namespace = param(c, "namespace");
    const [learned] = (await tenax.learningStatus({ namespace })).adopted;
    if (!learned) throw new TenaxError("not_found", `No weights have beaten the defaults in ${quote(namespace)}.`);
    return {
      id: null,
      namespace,
      weights: learned.weights,
      objective_score: null,
      training_queries: null,
      optimization_method: METHOD,
      avg_diversity_score: null,
      avg_token_efficiency: null,
      created_at: null,
      updated_at: null,
    };
  },
};
