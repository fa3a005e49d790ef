// Fits a namespace's ranking weights to its feedback.
import { isDeepStrictEqual } from "node:util";
import type { Learned, LearnInput } from "../../../model/learning.ts";
import type { Namespace, NamespaceInput } from "../../../model/namespace.ts";
import { SEARCH_MODES, type SearchMode } from "../../../model/search.ts";
import type { LearningStatus } from "../../../model/upkeep.ts";
import { dot } from "../../../providers/models/embedding/embedder.ts";
import { authorOf, type Engine } from "../../core/engine.ts";
import { existingNamespace, target } from "../../core/namespaces.ts";
import { type Features, weightedSum } from "../../search/score.ts";
import { weightsOfModel } from "../../search/weights.ts";

const NEEDED = 30;
const MOST_QUERIES = 2000;
/** Every third query is held out for validation. */
const HELD_BACK = 3;
const WINNING_MARGIN = 0.02;
const PENALTY = 0.01;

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

export async function learningStatus(engine: Engine, input: NamespaceInput): Promise<LearningStatus> {
  const { namespace } = await target(engine, input.namespace);
  const adopted = SEARCH_MODES.flatMap((mode) => {
    const weights = namespace?.state.weights?.[mode];
    return weights ? { mode, weights } : [];
  });
  return { logsQueries: engine.config.tuning.queryLog.mode !== "off", adopted };
}

type Fit = Learned["fits"][number];

function meanReciprocalRank(groups: readonly Group[], weights: Features): number {
  const reciprocals = groups.map(({ rows, relevant }) => {
    const scores = rows.map((row) => weightedSum(row, weights));
    const best = Math.max(...scores.filter((_, index) => relevant[index]));
    // A tie counts as a miss, so that all-zero weights do not score well.
    return 1 / (1 + scores.filter((score, index) => !relevant[index] && score >= best).length);
  });
  return reciprocals.reduce((sum, each) => sum + each, 0) / groups.length;
}

function fitOf({ embeddings }: Engine, mode: SearchMode, groups: Group[]): Fit {
  const defaults = weightsOfModel(mode === "hybrid" ? (embeddings.embedder?.model ?? "") : undefined).memory;
  const untried = {
    mode,
    queries: groups.length,
    needed: NEEDED,
    adopted: false,
    defaultScore: null,
    fittedScore: null,
    weights: defaults,
  };
  if (groups.length < NEEDED) return untried;
  const [heldBack = [], training = []] = [true, false].map((held) =>
    groups.filter((_, index) => (index % HELD_BACK === 0) === held),
  );
  const seen = Object.keys(defaults).filter((name) => training.some(({ rows }) => rows.some((row) => row[name])));
  const fitted = { ...defaults, ...toUnitSum(fitRanker(training, seen, PENALTY)) };
  const [defaultScore, fittedScore] = [meanReciprocalRank(heldBack, defaults), meanReciprocalRank(heldBack, fitted)];
  const adopted = fittedScore >= defaultScore + WINNING_MARGIN;
  return { ...untried, adopted, defaultScore, fittedScore, weights: adopted ? fitted : defaults };
}

/** `changed` is 1 when the weights in use are now others than before. */
export async function learnIn(
  engine: Engine,
  namespace: Namespace,
  reset = false,
): Promise<Learned & { changed: number }> {
  await engine.queries.flush();
  const { usage } = engine.store.read(namespace.id);
  const used = new Set(
    (await usage.feedback())
      .filter(({ kind }) => kind === "used")
      .map(({ occasion, memoryId }) => `${occasion} ${memoryId}`),
  );
  const queries = reset || used.size === 0 ? [] : (await usage.queries(MOST_QUERIES)).reverse();
  const fits = SEARCH_MODES.map((mode) => {
    const groups = queries
      .filter((query) => query.mode === mode)
      .map(({ id, candidates }) => ({
        rows: candidates.map(({ features }) => features),
        relevant: candidates.map((each) => used.has(`${id} ${each.id}`)),
      }));
    const fit = fitOf(
      engine,
      mode,
      groups.filter(({ relevant }) => relevant.includes(true) && relevant.includes(false)),
    );
    // Learned weights stay in use after the queries that they were fitted to have left the log.
    const kept = !reset && fit.fittedScore === null && namespace.state.weights?.[mode];
    return kept ? { ...fit, adopted: true, weights: kept } : fit;
  });
  const weights = Object.fromEntries(fits.filter(({ adopted }) => adopted).map((fit) => [fit.mode, fit.weights]));
  const changed = !isDeepStrictEqual(weights, namespace.state.weights ?? {});
  if (changed)
    await engine.store.write(namespace.id, authorOf(engine), (writer) => writer.namespace.remember({ weights }));
  return { fits, changed: Number(changed) };
}

export async function learn(engine: Engine, { namespace, reset }: LearnInput): Promise<Learned> {
  return { fits: (await learnIn(engine, await existingNamespace(engine, namespace), reset)).fits };
}
