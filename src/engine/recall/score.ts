import type { ScorePart, SearchMode } from "../../model/search.ts";
import { type Features, memoryFeatures, relevanceFeatures, turnFeatures } from "./features.ts";
import type { Match } from "./match.ts";
import type { Query } from "./query.ts";
import fitted from "./weights.json" with { type: "json" };

export type Weights = Record<"memory" | "turn" | "memoryRelevance" | "turnRelevance", Features>;

/** Written by `npm run fit`. */
export const WEIGHTS: Record<SearchMode, Weights> = fitted;

/** A memory was worth writing down, so it goes before a turn that matches as well. */
const TURN_DISCOUNT = 0.9;

export interface Scored {
  match: Match;
  features: Features;
  weights: Features;
  score: number;
}

export function weightedSum(features: Features, weights: Features): number {
  let sum = 0;
  for (const name in weights) sum += (features[name] ?? 0) * (weights[name] as number);
  return sum;
}

export function partsOf({ features, weights }: Scored): ScorePart[] {
  return Object.entries(weights)
    .map(([name, weight]) => ({
      name,
      value: features[name] ?? 0,
      weight,
      contribution: (features[name] ?? 0) * weight,
    }))
    .filter(({ contribution }) => contribution !== 0);
}

const largest = (values: number[]): number => values.reduce((most, value) => Math.max(most, value), 0);

/** Turns keep their own order, on a scale where the best stands where it would as a memory. */
function scoreTurns(turns: readonly Match[], query: Query, weights: Weights): Scored[] {
  const features = turnFeatures(turns, query);
  const sums = features.map((each) => weightedSum(each, weights.turn));
  const asMemory = largest(turns.map((turn) => weightedSum(memoryFeatures(turn), weights.memory)));
  const scale = (TURN_DISCOUNT * (asMemory || 0.01)) / (largest(sums) || 1);
  const scaled = Object.fromEntries(Object.entries(weights.turn).map(([name, weight]) => [name, weight * scale]));
  return turns.map((match, index) => ({
    match,
    features: features[index] as Features,
    weights: scaled,
    score: (sums[index] as number) * scale,
  }));
}

/** Best first, and the newer first in a tie. */
export function score(matches: readonly Match[], query: Query, weights: Weights): Scored[] {
  const isTurn = ({ entry }: Match): boolean => entry.shelf === "turns";
  const memories = matches
    .filter((match) => !isTurn(match))
    .map((match) => {
      const features = memoryFeatures(match);
      return { match, features, weights: weights.memory, score: weightedSum(features, weights.memory) };
    });
  const newerFirst = ({ entry: a }: Match, { entry: b }: Match): number =>
    a.at === b.at ? b.key - a.key : a.at < b.at ? 1 : -1;
  return [...memories, ...scoreTurns(matches.filter(isTurn), query, weights)].sort(
    (a, b) => b.score - a.score || newerFirst(a.match, b.match),
  );
}

export function relevanceFeaturesOf({ match, score }: Scored, bestScore: number): Features {
  return relevanceFeatures(match, bestScore > 0 ? Math.max(0, score / bestScore) : 0);
}

/** The fitted chance that a hit is one the query was after. */
export function relevanceOf(scored: Scored, bestScore: number, weights: Weights): number {
  const model = scored.match.entry.shelf === "turns" ? weights.turnRelevance : weights.memoryRelevance;
  return 1 / (1 + Math.exp(-weightedSum(relevanceFeaturesOf(scored, bestScore), model)));
}
