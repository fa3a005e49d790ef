// Fits a namespace's own weights from its feedback, and adopts them only when they win on queries they never saw.
import { isDeepStrictEqual } from "node:util";
import type { Learned, LearnInput } from "../../model/learning.ts";
import type { Namespace } from "../../model/namespace.ts";
import { SEARCH_MODES, type SearchMode } from "../../model/search.ts";
import { existingNamespace } from "../access/namespaces.ts";
import { authorOf, type Engine } from "../engine.ts";
import type { Features } from "../recall/features.ts";
import { WEIGHTS, weightedSum } from "../recall/score.ts";
import { fitRanker, type Group, toUnitSum } from "./descent.ts";

const NEEDED = 30;
const MOST_QUERIES = 2000;
/** Every third query is held back. */
const HELD_BACK = 3;
const WINNING_MARGIN = 0.02;
const PENALTY = 0.01;

type Fit = Learned["fits"][number];

function meanReciprocalRank(groups: readonly Group[], weights: Features): number {
  const reciprocals = groups.map(({ rows, relevant }) => {
    const scores = rows.map((row) => weightedSum(row, weights));
    const best = Math.max(...scores.filter((_, index) => relevant[index]));
    // A tie counts against it, so that weights of nothing win nothing.
    return 1 / (1 + scores.filter((score, index) => !relevant[index] && score >= best).length);
  });
  return reciprocals.reduce((sum, each) => sum + each, 0) / groups.length;
}

function fitOf(mode: SearchMode, groups: Group[]): Fit {
  const defaults = WEIGHTS[mode].memory;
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
      mode,
      groups.filter(({ relevant }) => relevant.includes(true) && relevant.includes(false)),
    );
    // Weights that won stay when the queries that they won on have aged out of the log.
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
