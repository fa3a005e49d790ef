// Fits src/engine/search/passage-weights.json on the `sessions` set and on prompts.txt, and prints what each model
// scores on the project or the prompts that it was not fitted on.
// Usage: npm run fit:passages -- [--data ../shared/eval/data] [--home DIR] [--misses]   (a kept home saves embedding)
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import type { Engine } from "../../src/engine/core/engine.ts";
import { queryOfPrompt } from "../../src/engine/hooks/inject.ts";
import { fitRanker, fitRelevance, type Group } from "../../src/engine/maintenance/learning/learn.ts";
import {
  dependenceOf,
  GIVEN,
  PASSAGE_WEIGHTS,
  promptFeatures,
  rankPassages,
} from "../../src/engine/search/passages.ts";
import { choose, packChoice } from "../../src/engine/search/recall.ts";
import { type Features, weightedSum } from "../../src/engine/search/score.ts";
import { prepare } from "../../src/engine/search/search.ts";
import { openMemory, type Tenax } from "../../src/index.ts";
import type { RecallInput, SearchMode } from "../../src/model/search.ts";
import { openEngine } from "../../src/operations/invoke.ts";
import { textOf } from "../../src/store/search-index.ts";
import { oneLine } from "../../src/text/shorten.ts";

const { values: flags } = parseArgs({
  options: {
    data: { type: "string", default: "../shared/eval/data" },
    home: { type: "string" },
    misses: { type: "boolean" },
  },
});

const PENALTY = { passage: 0.01, prompt: 0.002, dependence: 0.05 };
const BUDGET = 1000;
const TURN_MS = 30_000;
const FOLDS = 4;

interface History {
  project: string;
  sessions: { id: string; at: string; turns: { role: string; content: string }[] }[];
  probes: {
    id: string;
    kind: string;
    prompt: string;
    before?: string;
    needs?: string[][];
    evidence?: [string, number][];
  }[];
}

/** "foreign" is one project's prompt, put to a single session of another. It stands for a young store. */
type Kind = "related" | "unrelated" | "standalone" | "foreign";

/**
 * How often each kind counts. With vectors a missed answer costs more than a needless quote. Words alone tell the two
 * apart less well, and mostly serve until the model is loaded, so they are held to more silence.
 */
const COPIES: Record<SearchMode, Record<Kind, number>> = {
  hybrid: { related: 12, unrelated: 8, standalone: 1, foreign: 1 },
  keyword: { related: 5, unrelated: 8, standalone: 1, foreign: 1 },
};

interface Probe {
  id: string;
  kind: Kind;
  input: RecallInput & { namespace: string };
  /** One term of each group answers it. Empty for a prompt that should get nothing. */
  needs: string[][];
  /** The sessions that hold the answer. */
  sessions: string[];
}

const inputOf = (namespace: string, query: string, before?: string): Probe["input"] => ({
  ...{ namespace, query, before },
  ...{ only: "turns", budget: BUDGET, checkFiles: false },
});
const holds = (text: string, group: string[]): boolean =>
  group.some((term) => text.toLowerCase().includes(term.toLowerCase()));
const mean = (values: (number | boolean)[]): string =>
  (values.reduce((sum: number, value) => sum + Number(value), 0) / values.length).toFixed(3);
const namesIn = (groups: Group[]): string[] => [
  ...new Set(groups.flatMap(({ rows }) => rows.flatMap((row) => Object.keys(row).filter((name) => row[name])))),
];

async function loadSessions(tenax: Tenax): Promise<Probe[]> {
  const folder = join(flags.data, "sessions");
  const loaded: Probe[] = [];
  const single: { namespace: string; after: string; before?: string }[] = [];
  for (const file of readdirSync(folder).filter((name) => name.endsWith(".json"))) {
    const { project: namespace, sessions, probes }: History = JSON.parse(readFileSync(join(folder, file), "utf8"));
    for (const { id: session, at: start, turns } of sessions) {
      const at = (index: number): string => new Date(Date.parse(start) + index * TURN_MS).toISOString();
      const given = turns.map(({ role, content }, index) => ({
        ref: `${index}`,
        speaker: role,
        content,
        at: at(index),
      }));
      await tenax.ingest({ namespace, session, turns: given });
    }
    for (const { id, prompt, before, needs = [], evidence = [] } of probes) {
      const input = inputOf(
        namespace,
        queryOfPrompt(prompt) ?? prompt,
        sessions.find((each) => each.id === before)?.at,
      );
      const kind = needs.length > 0 ? "related" : "unrelated";
      loaded.push({ id, kind, input, needs, sessions: evidence.map(([session]) => session) });
    }
    single.push(...sessions.map(({ at }, index) => ({ namespace, after: at, before: sessions[index + 1]?.at })));
  }
  const foreign = loaded
    .filter(({ kind }) => kind === "related")
    .map((probe, index): Probe => {
      const elsewhere = single.filter(({ namespace }) => namespace !== probe.input.namespace);
      return {
        ...probe,
        kind: "foreign",
        input: { ...probe.input, ...elsewhere[index % elsewhere.length] },
        needs: [],
      };
    });
  return [...loaded, ...foreign];
}

function readPrompts(): { prompt: string; depends: boolean }[] {
  const sections = readFileSync(new URL("prompts.txt", import.meta.url), "utf8")
    .split(/^## /m)
    .slice(1);
  return sections.flatMap((section) => {
    const [label, ...prompts] = section.trim().split("\n");
    return prompts.filter(Boolean).map((prompt) => ({ prompt, depends: label === "depends" }));
  });
}

/** Returns each standalone prompt's score from a classifier that never saw it. */
async function fitDependence(engine: Engine): Promise<Map<string, number>> {
  const prompts = readPrompts();
  const embeddings =
    (await engine.embeddings.embed(
      prompts.map(({ prompt }) => prompt),
      engine,
    )) ?? [];
  // Scaled, so that one penalty suits the bias and the weights.
  const scale = Math.sqrt(embeddings[0]?.vector.length ?? 1);
  const groups = prompts.map(({ depends }, index) => ({
    rows: [
      { ...Array.from(embeddings[index]?.vector ?? [], (value) => value * scale), bias: 1 } as unknown as Features,
    ],
    relevant: [depends],
  }));
  const train = (some: Group[]): Features => fitRelevance(some, namesIn(groups), PENALTY.dependence);
  const folds = Array.from({ length: FOLDS }, (_, fold) => train(groups.filter((_, index) => index % FOLDS !== fold)));
  const scores = groups.map(({ rows }, index) => weightedSum(rows[0], folds[index % FOLDS]));
  console.log(`dependence: ${mean(scores.map((score, index) => score > 0 === prompts[index].depends))} right`);
  const { bias, ...weights } = train(groups);
  const model = embeddings[0]?.model as string;
  PASSAGE_WEIGHTS.dependence = { model, bias, weights: Object.values(weights).map((weight) => weight * scale) };
  return new Map(prompts.flatMap(({ prompt, depends }, index) => (depends ? [] : [[prompt, scores[index]]])));
}

interface Sample extends Group {
  probe: Probe;
  prompt: Features;
}

async function sampleOf(engine: Engine, probe: Probe, dependence?: number): Promise<Sample> {
  const search = await prepare(engine, probe.input);
  const { scored } = await rankPassages(search, () => true);
  const matches = scored.map(({ match }) => match);
  const ids = probe.needs.length > 0 ? matches.map(({ entry }) => entry.record) : [];
  const turns = await engine.store.read(search.own?.id as string).turns.byIds(ids);
  const relevant = matches.map(({ entry }) => {
    const text = textOf(entry, turns.find(({ id }) => id === entry.record)?.content ?? "");
    const held = probe.needs.filter((group) => holds(text, group)).length;
    return held > 0 && (held === probe.needs.length || probe.sessions.includes(entry.session as string));
  });
  const prompt = promptFeatures(matches, dependence ?? dependenceOf(search));
  return { probe, rows: scored.map(({ features }) => features), relevant, prompt };
}

function fitPrompt(samples: Sample[], without: string[], copies: Record<Kind, number>): Features {
  const groups = samples.flatMap(({ probe: { kind }, prompt }) =>
    Array(copies[kind]).fill({ rows: [prompt], relevant: [kind === "related"] }),
  );
  const names = namesIn(groups).filter((name) => !without.includes(name));
  return fitRelevance(groups, names, PENALTY.prompt);
}

function fitOn(mode: SearchMode, samples: Sample[]): void {
  const related = samples.filter(({ probe }) => probe.needs.length > 0);
  const fitted = fitRanker(
    related,
    namesIn(related).filter((name) => name !== "date"),
    PENALTY.passage,
  );
  // Hardly a probe names a date. A prompt that does is after that time.
  PASSAGE_WEIGHTS.passage[mode] = { ...fitted, date: 2 };
  PASSAGE_WEIGHTS.prompt[mode] = fitPrompt(samples, ["dependence"], COPIES[mode]);
  if (mode === "hybrid") PASSAGE_WEIGHTS.prompt.worded = fitPrompt(samples, [], COPIES[mode]);
}

async function fitMode(home: string, mode: SearchMode, probes: Probe[]): Promise<void> {
  const engine = await openEngine({ home, embedder: mode === "hybrid" ? "local" : "none" });
  const projects = [...new Set(probes.map(({ input }) => input.namespace))];
  const dependence = mode === "hybrid" ? await fitDependence(engine) : undefined;
  const standalone = readPrompts()
    .filter(({ depends }) => !depends)
    .map(({ prompt }, index): Probe => {
      const input = inputOf(projects[index % projects.length], prompt);
      return { id: "ours", kind: "standalone", input, needs: [], sessions: [] };
    });
  const samples: Sample[] = [];
  for (const probe of [...probes, ...standalone].filter(({ input }) => queryOfPrompt(input.query)))
    samples.push(await sampleOf(engine, probe, dependence?.get(probe.input.query)));

  const figures: Record<string, (number | boolean)[]> = {
    related: [],
    bytes: [],
    unrelated: [],
    standalone: [],
    foreign: [],
  };
  for (const project of projects) {
    const isHeldBack = ({ input }: Probe): boolean => input.namespace === project;
    fitOn(
      mode,
      samples.filter(({ probe }) => !isHeldBack(probe)),
    );
    for (const probe of [...probes, ...standalone].filter(isHeldBack)) {
      const { id, kind, needs, input } = probe;
      const features = samples.find((sample) => sample.probe === probe)?.prompt;
      const odds = features ? Math.exp(weightedSum(features, PASSAGE_WEIGHTS.prompt[dependence ? "worded" : mode])) : 0;
      const speaks = odds / (1 + odds) >= GIVEN.agentWork.floor;
      const choice = speaks && kind === "related" ? await choose(engine, input) : undefined;
      const text = choice ? (await packChoice(engine.with({ hasDeadline: true }), choice, input)).text : "";
      const isRight = kind === "related" ? needs.every((group) => holds(text, group)) : !speaks;
      figures[kind].push(isRight);
      if (kind === "related") figures.bytes.push(Buffer.byteLength(text));
      if (flags.misses && !isRight)
        console.log(`  ${kind} ${id} (${text.length}): ${oneLine(input.query).slice(0, 90)}`);
    }
  }
  console.log(mode, ...Object.entries(figures).map(([name, values]) => `${name} ${mean(values)}`));
  fitOn(mode, samples);
  await engine.close();
}

const home = flags.home ?? mkdtempSync(join(tmpdir(), "tenax-fit-"));
try {
  const tenax = await openMemory({ home, embedder: "local" });
  const probes = await loadSessions(tenax);
  await tenax.settle();
  await tenax.close();
  for (const mode of ["keyword", "hybrid"] as const) await fitMode(home, mode, probes);
  const rounded = (_: string, value: unknown): unknown =>
    typeof value === "number" ? Number(value.toFixed(3)) : value;
  writeFileSync(
    new URL("../../src/engine/search/passage-weights.json", import.meta.url),
    `${JSON.stringify(PASSAGE_WEIGHTS, rounded, 2)}\n`,
  );
} finally {
  if (!flags.home) rmSync(home, { recursive: true, force: true });
}
