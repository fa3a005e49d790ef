// Fits src/engine/search/weights.json on the development sets, and prints what each model scores on held-back folds.
// Usage: npm run fit -- [--data ../shared/eval/data] [--home DIR]   (a kept home saves embedding the sets again)
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import type { Engine } from "../../src/engine/core/engine.ts";
import { fitRanker, fitRelevance, type Group, toUnitSum } from "../../src/engine/maintenance/learning/learn.ts";
import { RELEVANCE_FLOOR } from "../../src/engine/search/recall.ts";
import { type Features, relevanceFeaturesOf, score, type Weights, weightedSum } from "../../src/engine/search/score.ts";
import { prepare, type Ranking, rank } from "../../src/engine/search/search.ts";
import { openMemory } from "../../src/index.ts";
import type { SearchMode } from "../../src/model/search.ts";
import { openEngine } from "../../src/operations/invoke.ts";
import { isSmallTalk } from "../../src/text/small-talk.ts";
import { loadCoding, loadLocomo, loadLongMemEval, type Question } from "./sets.ts";

const { values: flags } = parseArgs({
  options: { data: { type: "string", default: "../shared/eval/data" }, home: { type: "string" } },
});

/** There are far fewer questions about memories, so their weights are held closer to zero. */
const RANKER_PENALTY = { memory: 0.002, turn: 0.0005 };
const RELEVANCE_PENALTY = 0.0005;
const RECALL_CANDIDATES = 24;

interface Case extends Question, Ranking {
  /** The relevant entries' keys. */
  keys: Set<number>;
}
type Sample = Group & { question: Case };

async function caseOf(engine: Engine, question: Question): Promise<Case> {
  const input = { ...question, checkFiles: false };
  const ranking = await rank(await prepare(engine, input), input, 1);
  const entries = ranking.scored.map(({ match }) => match.entry);
  const namespace = ranking.scored[0]?.match.source.namespace;
  const turns = namespace ? await engine.store.read(namespace.id).turns.byIds(entries.map(({ record }) => record)) : [];
  const refs = new Map(turns.map(({ id, ref }) => [id, ref]));
  const keys = entries
    .filter(({ record }) => question.relevant.includes(refs.get(record) ?? record))
    .map(({ key }) => key);
  return { ...question, ...ranking, keys: new Set(keys) };
}

const mean = (values: number[]): string => (values.reduce((sum, value) => sum + value, 0) / values.length).toFixed(3);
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

function relevance(cases: Case[], weights: Weights, floor: number): Features {
  const samples = cases.map((question) => {
    const matches = question.scored.map(({ match }) => match);
    const best = isSmallTalk(question.query.text)
      ? []
      : score(matches, question.query, weights).slice(0, RECALL_CANDIDATES);
    const rows = best.map((each) => relevanceFeaturesOf(each, best[0].score));
    return { question, rows, relevant: best.map(({ match }) => question.keys.has(match.entry.key)) };
  });
  const train = (groups: Group[]): Features => fitRelevance(groups, namesIn(samples), RELEVANCE_PENALTY);
  const tested = heldBack(samples, train);
  for (const level of [0.5, 0.75, 1, 1.25, 1.5, 2].map((factor) => factor * floor)) {
    const passed = (related: boolean): boolean[][] =>
      tested
        .filter(({ question }) => question.relevant.length > 0 === related)
        .map(({ scores, relevant }) => relevant.filter((_, index) => 1 / (1 + Math.exp(-scores[index])) >= level));
    const injected = mean(passed(true).map((hits) => Number(hits.includes(true))));
    const silent = mean(passed(false).map((hits) => Number(hits.length === 0)));
    console.log(
      `  ${cases[0].set}, floor ${level.toFixed(3)}: injected ${injected}, count ${mean(passed(true).map((hits) => hits.length))}, silent ${silent}`,
    );
  }
  return train(samples);
}

async function fitMode(home: string, mode: SearchMode, questions: Question[]): Promise<Weights> {
  console.log(mode);
  const engine = await openEngine({ home, embedder: mode === "hybrid" ? "local" : "none" });
  const casesOf = (chosen: Question[]): Promise<Case[]> =>
    Promise.all(chosen.map((question) => caseOf(engine, question)));
  const ofMemories = await casesOf(questions.filter(({ set }) => set === "coding"));
  const ofTurns = await casesOf(questions.filter(({ set }) => set !== "coding"));
  // Prompts about software are what the conversations have nothing to say to.
  const strangers = await casesOf(
    questions
      .filter(({ set }) => set === "coding")
      .map((question, index) => ({ ...question, fold: index % 5, namespace: `locomo-${index % 5}`, relevant: [] })),
  );
  await engine.close();

  const weights = {
    memory: toUnitSum(ranker(ofMemories, 5, RANKER_PENALTY.memory)),
    turn: ranker(ofTurns, 10, RANKER_PENALTY.turn),
    memoryRelevance: {},
    turnRelevance: {},
  };
  return {
    ...weights,
    memoryRelevance: relevance(ofMemories, weights, RELEVANCE_FLOOR[mode]),
    turnRelevance: relevance([...ofTurns, ...strangers], weights, RELEVANCE_FLOOR[mode]),
  };
}

const home = flags.home ?? mkdtempSync(join(tmpdir(), "tenax-fit-"));
try {
  const tenax = await openMemory({ home, embedder: "local" });
  const questions = [
    ...(await loadCoding(tenax, flags.data)),
    ...(await loadLocomo(tenax, flags.data)),
    ...(await loadLongMemEval(tenax, flags.data, 4)),
  ];
  await tenax.settle();
  await tenax.close();
  const weights = {
    keyword: await fitMode(home, "keyword", questions),
    hybrid: await fitMode(home, "hybrid", questions),
  };
  const rounded = (_: string, value: unknown): unknown =>
    typeof value === "number" ? Number(value.toFixed(3)) : value;
  writeFileSync(
    new URL("../../src/engine/search/weights.json", import.meta.url),
    `${JSON.stringify(weights, rounded, 2)}\n`,
  );
} finally {
  if (!flags.home) rmSync(home, { recursive: true, force: true });
}
