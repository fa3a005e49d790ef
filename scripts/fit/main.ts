// Fits one model's weights in src/engine/search/weights.json, and prints what they score on held-back folds.
// Usage: npm run fit -- [--model NAME|none] [--only memories|turns] [--every 4] [--data ../shared/eval/data] [--home DIR]
// --every takes every nth history of longmemeval; with 0, the weights that only it informs stay as they are. A kept home
// saves embedding the sets again.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import type { Engine } from "../../src/engine/core/engine.ts";
import { fitRanker, fitRelevance, type Group, toUnitSum } from "../../src/engine/maintenance/learning/learn.ts";
import { RELEVANCE_FLOOR } from "../../src/engine/search/recall.ts";
import {
  type Features,
  type Match,
  relevanceFeaturesOf,
  score,
  type Weights,
  weightedSum,
} from "../../src/engine/search/score.ts";
import { prepare, type Ranking, rank } from "../../src/engine/search/search.ts";
import {
  KEYWORD_ONLY,
  type ModelWeights,
  vaguenessOf,
  WEIGHTS,
  weightsOfModel,
} from "../../src/engine/search/weights.ts";
import { openEngine } from "../../src/operations/invoke.ts";
import { tenaxOn } from "../../src/operations/library.ts";
import { meanOf } from "../../src/providers/models/embedding/centre.ts";
import { toUnitLength } from "../../src/providers/models/embedding/embedder.ts";
import { isSmallTalk } from "../../src/text/small-talk.ts";
import { inTurn } from "../../src/util/async.ts";
import { loadCoding, loadLanguages, loadLocomo, loadLongMemEval, type Question, VAGUE_PROMPTS } from "./sets.ts";

const { values: flags } = parseArgs({
  options: {
    model: { type: "string" },
    only: { type: "string" },
    every: { type: "string", default: "4" },
    data: { type: "string", default: "../shared/eval/data" },
    home: { type: "string" },
  },
});

/** A memory has few features, and a cosine spreads so little that a larger penalty would hold its weight down. */
const RANKER_PENALTY = { memory: 0.001, turn: 0.0005 };
const RELEVANCE_PENALTY = 0.0005;
/** In log odds. Cosines are noisier outside English, so the same floor misses more there. This trades some silence. */
const LENIENCY = 0.25;
/** The rest are too far down to teach anything, and would only slow the fit. */
const RANKED_CANDIDATES = 100;
const RECALL_CANDIDATES = 24;

interface Case extends Question, Ranking {
  /** The relevant entries' keys. */
  keys: Set<number>;
  matches: Match[];
}
type Sample = Group & { question: Case };

async function caseOf(engine: Engine, question: Question): Promise<Case> {
  const input = { ...question, checkFiles: false };
  const ranking = await rank(await prepare(engine, input), input, 1);
  const matches = ranking.scored.map(({ match }) => match);
  const entries = matches.map(({ entry }) => entry);
  const namespace = ranking.scored[0]?.match.reader.namespace;
  const turns = namespace ? await engine.store.read(namespace.id).turns.byIds(entries.map(({ record }) => record)) : [];
  const refs = new Map(turns.map(({ id, ref }) => [id, ref]));
  const keys = entries
    .filter(({ record }) => question.relevant.includes(refs.get(record) ?? record))
    .map(({ key }) => key);
  return { ...question, ...ranking, scored: ranking.scored.slice(0, RANKED_CANDIDATES), matches, keys: new Set(keys) };
}

const mean = (values: number[]): string =>
  values.length === 0 ? "-" : (values.reduce((sum, value) => sum + value, 0) / values.length).toFixed(3);
const namesIn = (samples: Sample[]): string[] => [
  ...new Set(samples.flatMap(({ rows }) => rows.flatMap((row) => Object.keys(row).filter((name) => row[name])))),
];

/** Each sample with the scores of a model that never saw its fold. */
function heldBack(samples: Sample[], train: (groups: Group[]) => Features): (Sample & { scores: number[] })[] {
  return [...new Set(samples.map(({ question }) => question.fold))].flatMap((fold) => {
    const weights = train(samples.filter(({ question }) => question.fold !== fold));
    const tested = samples.filter(({ question }) => question.fold === fold);
    return tested.map((sample) => ({ ...sample, scores: sample.rows.map((row) => weightedSum(row, weights)) }));
  });
}

function ranker(cases: Case[], top: number, penalty: number): Features {
  const samples = cases
    .filter(({ relevant }) => relevant.length > 0)
    .map((question) => ({
      question,
      rows: question.scored.map(({ features }) => features),
      relevant: question.scored.map(({ match }) => question.keys.has(match.entry.key)),
    }));
  const train = (groups: Group[]): Features => fitRanker(groups, namesIn(samples), penalty);
  const tested = heldBack(samples, train);
  for (const set of new Set(cases.map((each) => each.set))) {
    const recalls = tested
      .filter(({ question }) => question.set === set)
      .map(({ scores, relevant, question }) => {
        const best = [...scores.keys()].sort((a, b) => scores[b] - scores[a]).slice(0, top);
        return best.filter((index) => relevant[index]).length / question.relevant.length;
      });
    console.log(`  ${set}: recall@${top} ${mean(recalls)}`);
  }
  return train(samples);
}

function relevance(cases: Case[], weights: Weights, vague?: number[]): Features {
  const samples = cases.map((question) => {
    const { matches } = question;
    const best = isSmallTalk(question.query.text)
      ? []
      : score(matches, question.query, weights).slice(0, RECALL_CANDIDATES);
    const { memories: embedding } = question.embeddings;
    const vagueness = embedding ? vaguenessOf(embedding, vague) : 0;
    const rows = best.map((each) => ({ ...relevanceFeaturesOf(each, best[0].score), vagueness }));
    return { question, rows, relevant: best.map(({ match }) => question.keys.has(match.entry.key)) };
  });
  const train = (groups: Group[]): Features => fitRelevance(groups, namesIn(samples), RELEVANCE_PENALTY);
  const tested = heldBack(samples, train);
  for (const set of new Set(cases.map((each) => each.set))) {
    for (const level of [0.5, 0.75, 1, 1.25, 1.5].map((factor) => factor * RELEVANCE_FLOOR[cases[0].mode])) {
      const passed = (related: boolean): boolean[][] =>
        tested
          .filter(({ question }) => question.set === set && question.relevant.length > 0 === related)
          .map(({ scores, relevant }) => relevant.filter((_, index) => 1 / (1 + Math.exp(-scores[index])) >= level));
      const injected = mean(passed(true).map((hits) => Number(hits.includes(true))));
      const count = mean(passed(true).map((hits) => hits.length));
      const silent = mean(passed(false).map((hits) => Number(hits.length === 0)));
      console.log(`  ${set}, floor ${level.toFixed(3)}: injected ${injected}, count ${count}, silent ${silent}`);
    }
  }
  return train(samples);
}

const casesOf = (engine: Engine, questions: Question[]): Promise<Case[]> =>
  inTurn(questions, (question) => caseOf(engine, question));

async function fitMemories(engine: Engine, questions: Question[], former: ModelWeights): Promise<ModelWeights> {
  const cases = await casesOf(engine, questions);
  const vectors = (await engine.embeddings.embed(VAGUE_PROMPTS))?.flatMap((embedding) => embedding?.vector ?? []);
  const vague = vectors && [...toUnitLength(meanOf(vectors))];
  const ranked = cases.filter(({ set }) => set !== "small stores");
  const fitted = Object.entries(ranker(ranked, 5, RANKER_PENALTY.memory));
  // While vectors are pending only keywords order the memories, and a negative weight would reverse that order.
  const memory = toUnitSum(Object.fromEntries(fitted.map(([name, weight]) => [name, Math.max(0, weight)])));
  const weights = { ...former, memory, vague };
  const memoryRelevance = relevance(cases, weights, vague);
  for (const name of vague ? ["acrossLanguages", "outsideEnglish"] : []) memoryRelevance[name] += LENIENCY;
  return { ...weights, memoryRelevance };
}

async function fitTurns(
  engine: Engine,
  questions: Question[],
  coding: Question[],
  former: ModelWeights,
): Promise<ModelWeights> {
  const cases = await casesOf(engine, questions);
  // Prompts about software are what the conversations have nothing to say to.
  const strangers = await casesOf(
    engine,
    coding.map((question, index) => ({ ...question, fold: index % 5, namespace: `locomo-${index % 5}`, relevant: [] })),
  );
  const weights = { ...former, turn: { ...former.turn, ...ranker(cases, 10, RANKER_PENALTY.turn) } };
  return { ...weights, turnRelevance: relevance([...cases, ...strangers], weights) };
}

const home = flags.home ?? mkdtempSync(join(tmpdir(), "tenax-fit-"));
const engine = await openEngine({
  home,
  embedder: flags.model === "none" ? "none" : "local",
  embedding: { model: flags.model },
});
const tenax = tenaxOn(engine);
try {
  await tenax.settle();
  const model = engine.embeddings.embedder?.model ?? KEYWORD_ONLY;
  const coding = await loadCoding(tenax, flags.data);
  let weights = weightsOfModel(model);
  if (flags.only !== "turns")
    weights = await fitMemories(engine, [...coding, ...(await loadLanguages(tenax))], weights);
  if (flags.only !== "memories") {
    const every = Number(flags.every);
    const ofTurns = [
      ...(await loadLocomo(tenax, flags.data)),
      ...(every > 0 ? await loadLongMemEval(tenax, flags.data, every) : []),
    ];
    weights = await fitTurns(
      engine,
      ofTurns,
      coding.filter(({ set }) => set === "coding"),
      weights,
    );
  }
  const rounded = (_: string, value: unknown): unknown =>
    typeof value === "number" ? Number(value.toFixed(3)) : value;
  writeFileSync(
    new URL("../../src/engine/search/weights.json", import.meta.url),
    `${JSON.stringify({ ...Object.fromEntries(WEIGHTS), [model]: weights }, rounded, 2)}\n`,
  );
} finally {
  await tenax.close();
  if (!flags.home) rmSync(home, { recursive: true, force: true });
}
