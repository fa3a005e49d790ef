// Two small convex models, fitted by gradient descent (Adam).
import type { Features } from "../../src/engine/recall/features.ts";

/** The candidates of one query. */
export interface Group {
  rows: Features[];
  relevant: boolean[];
}

/** Given a group's scores, the loss's slope with respect to each. */
type Slope = (scores: number[], relevant: boolean[]) => number[];

const STEPS = 400;

function descend(groups: Group[], names: string[], slope: Slope, penalty: number): Features {
  const matrices = groups.map(({ rows }) => rows.map((row) => Float64Array.from(names, (name) => row[name] ?? 0)));
  const [weights, momentum, variance] = [0, 0, 0].map(() => new Float64Array(names.length));
  for (let step = 1; step <= STEPS; step++) {
    const gradient = weights.map((weight, i) => (names[i] === "bias" ? 0 : penalty * weight));
    for (const [index, matrix] of matrices.entries()) {
      const scores = matrix.map((row) => {
        let sum = 0;
        for (let i = 0; i < row.length; i++) sum += row[i] * weights[i];
        return sum;
      });
      for (const [row, error] of slope(scores, groups[index].relevant).entries()) {
        for (let i = 0; i < names.length; i++) gradient[i] += (error * matrix[row][i]) / groups.length;
      }
    }
    for (let i = 0; i < names.length; i++) {
      momentum[i] = 0.9 * momentum[i] + 0.1 * gradient[i];
      variance[i] = 0.99 * variance[i] + 0.01 * gradient[i] ** 2;
      const rate = 0.3 * (1 - step / STEPS);
      weights[i] -= (rate * momentum[i]) / (1 - 0.9 ** step) / (Math.sqrt(variance[i] / (1 - 0.99 ** step)) + 1e-9);
    }
  }
  return Object.fromEntries(names.map((name, i) => [name, weights[i]]));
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
