// Runs one case of a benchmark, and adds up the scores.

import { TenaxError } from "../../model/errors.ts";
import type { Tenax } from "../../operations/library.ts";
import type { Case, Hit, Question } from "./cases.ts";
import type { Examiner } from "./examiner.ts";

/** For the sets whose questions have no date. It is fixed so that figures do not drift with the calendar. */
export const ASKED_AT = "2026-12-01T00:00:00Z";
const HITS_TO_ANSWER_FROM = 10;

export interface Figure {
  value: number;
  /** How many questions it is the mean of. */
  n: number;
}

/** The mean of each figure over the questions. */
export class Scores {
  readonly #sums = new Map<string, { sum: number; n: number }>();

  /** With a type, it also counts towards "name/type". */
  add(name: string, value: number, type?: string): void {
    const { sum, n } = this.#sums.get(name) ?? { sum: 0, n: 0 };
    this.#sums.set(name, { sum: sum + value, n: n + 1 });
    if (type) this.add(`${name}/${type}`, value);
  }

  means(): Record<string, Figure> {
    const byName = [...this.#sums].sort(([one], [other]) => (one < other ? -1 : 1));
    return Object.fromEntries(byName.map(([name, { sum, n }]) => [name, { value: sum / n, n }]));
  }
}

export interface Miss {
  question: string;
  type: string | null;
  expected: string[];
  firstHit: string | null;
}

export interface Trial {
  memory: Tenax;
  mode: "hybrid" | "keyword";
  deep: boolean;
  headline: string;
  examiner: Examiner | undefined;
  scores: Scores;
  misses: Miss[];
  /** Reports progress, and throws once the user has interrupted. */
  step(): Promise<void>;
}

async function hitsFor(trial: Trial, namespace: string, { query, askedAt }: Question, limit: number): Promise<Hit[]> {
  const { hits, mode } = await trial.memory.search({
    namespace,
    query,
    limit,
    now: askedAt ?? ASKED_AT,
    deep: trial.deep,
  });
  if (mode === trial.mode) return hits;
  throw new TenaxError(
    "invalid_state",
    "The embedding model is not at hand. Run `tenax doctor --fix`, or add --keyword.",
  );
}

async function store({ memory, step }: Trial, namespace: string, { sessions, facts }: Case): Promise<void> {
  for (const session of sessions) await memory.ingest({ namespace, ...session }).then(step);
  for (const fact of facts) await memory.save({ namespace, ...fact }).then(step);
  await memory.settle();
}

async function scoreRetrieval(trial: Trial, namespace: string, question: Question): Promise<void> {
  const { query, type, expected, depth, score } = question;
  const hits = await hitsFor(trial, namespace, question, depth);
  const { figures, isMiss } = score(hits);
  for (const [name, value] of Object.entries(figures))
    trial.scores.add(name, value, name === trial.headline ? type : undefined);
  if (isMiss) trial.misses.push({ question: query, type: type ?? null, expected, firstHit: hits[0]?.content ?? null });
}

async function scoreAnswer(trial: Trial, namespace: string, question: Question): Promise<void> {
  const { examiner, scores } = trial;
  const { query, askedAt, type, expected, accepts } = question;
  if (!examiner || examiner.stoppedBy || expected.length === 0) return;
  const hits = await hitsFor(trial, namespace, question, HITS_TO_ANSWER_FROM);
  const memories = hits.map(({ at, speaker, content }) => ({ at, speaker, content }));
  const isCorrect = await examiner.examine({ question: query, askedAt, memories, expected, accepts });
  if (isCorrect !== undefined) scores.add("accuracy", Number(isCorrect), type);
}

export async function tryCase(trial: Trial, namespace: string, given: Case): Promise<void> {
  await store(trial, namespace, given);
  for (const question of given.questions) {
    await scoreRetrieval(trial, namespace, question);
    await scoreAnswer(trial, namespace, question);
    await trial.step();
  }
}
