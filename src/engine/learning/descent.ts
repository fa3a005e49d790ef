// Two small convex models, fitted by gradient descent (Adam).
import { dot } from "../../providers/embedding/embedder.ts";
import type { Features } from "../recall/features.ts";

/** The candidates of one query. */
export interface Group {
  rows: Features[];
  relevant: boolean[];
}

/** Given a group's scores, the loss's slope with respect to each. */
type Slope = (scores: number[], relevant: boolean[]) => number[];

const STEPS = 400;

function gradientAt(weights: Float32Array, matrices: Float32Array[][], groups: Group[], slope: Slope): Float64Array {
  const gradient = new Float64Array(weights.length);
  for (const [index, matrix] of matrices.entries()) {
    const errors = slope(
      matrix.map((row) => dot(row, weights)),
      groups[index]?.relevant ?? [],
    );
    for (const [position, row] of matrix.entries()) {
      const error = (errors[position] as number) / groups.length;
      for (let i = 0; i < row.length; i++) gradient[i] = (gradient[i] as number) + error * (row[i] as number);
    }
  }
  return gradient;
}

function descend(groups: Group[], names: string[], slope: Slope, penalty: number): Features {
  const matrices = groups.map(({ rows }) => rows.map((row) => Float32Array.from(names, (name) => row[name] ?? 0)));
  const states = names.map((name) => ({ name, weight: 0, momentum: 0, variance: 0 }));
  for (let step = 1; step <= STEPS; step++) {
    const gradient = gradientAt(
      Float32Array.from(states, ({ weight }) => weight),
      matrices,
      groups,
      slope,
    );
    for (const [index, state] of states.entries()) {
      const steepness = (gradient[index] as number) + (state.name === "bias" ? 0 : penalty * state.weight);
      state.momentum = 0.9 * state.momentum + 0.1 * steepness;
      state.variance = 0.99 * state.variance + 0.01 * steepness ** 2;
      const rate = 0.3 * (1 - step / STEPS);
      state.weight -=
        (rate * state.momentum) / (1 - 0.9 ** step) / (Math.sqrt(state.variance / (1 - 0.99 ** step)) + 1e-9);
    }
  }
  return Object.fromEntries(states.map(({ name, weight }) => [name, weight]));
}

/** Softmax loss: the relevant candidates should take the probability. */
export function fitRanker(groups: Group[], names: string[], penalty: number): Features {
  const slope: Slope = (scores, relevant) => {
    const top = Math.max(...scores);
    const odds = scores.map((score) => Math.exp(score - top));
    const total = odds.reduce((sum, each) => sum + each);
    const wanted = relevant.filter(Boolean).length;
    return odds.map((each, index) => each / total - Number(relevant[index]) / wanted);
  };
  return descend(
    groups.filter(({ relevant }) => relevant.includes(true)),
    names,
    slope,
    penalty,
  );
}

/** Logistic loss: each candidate's own chance of being relevant. */
export function fitRelevance(groups: Group[], names: string[], penalty: number): Features {
  const slope: Slope = (scores, relevant) =>
    scores.map((score, index) => 1 / (1 + Math.exp(-score)) - Number(relevant[index]));
  return descend(groups, names, slope, penalty);
}

/** Only their ratios matter, so memory weights are scaled to give a perfect match about 1. */
export function toUnitSum(weights: Features): Features {
  const total =
    Object.entries(weights).reduce((sum, [name, weight]) => sum + (name === "date" ? 0 : Math.max(0, weight)), 0) || 1;
  return Object.fromEntries(Object.entries(weights).map(([name, weight]) => [name, weight / total]));
}
