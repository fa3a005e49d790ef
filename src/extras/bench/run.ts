// Runs a public benchmark through the library, in a store that is thrown away.
import { setImmediate } from "node:timers/promises";
import * as z from "zod/mini";
import type { OpenOptions } from "../../engine/core/open.ts";
import { quote, TenaxError } from "../../model/errors.ts";
import * as field from "../../model/fields.ts";
import { modelLabel } from "../../model/llm.ts";
import { parse } from "../../model/parse.ts";
import { openMemory } from "../../operations/library.ts";
import { loadConfig } from "../../providers/config.ts";
import { type Isolated, inTemporaryHome } from "../temporary-home.ts";
import { casesOf, openRows, type Survey, survey } from "./cases.ts";
import { type Examiner, openExaminer } from "./examiner.ts";
import { locomo } from "./locomo.ts";
import { longmemeval } from "./longmemeval.ts";
import { mab } from "./mab.ts";
import { type Figure, type Miss, Scores, type Trial, tryCase } from "./trial.ts";

const SETS = new Map(Object.entries({ locomo, longmemeval, mab }));

const Limit = z.object({ limit: z.optional(field.count(1, 1_000_000)) });

export interface BenchRequest {
  set: string;
  path: string;
  keyword?: boolean;
  deep?: boolean;
  limit?: number;
  misses?: boolean;
  answers: boolean;
}

export interface BenchReport extends Omit<Survey, "steps"> {
  set: string;
  mode: Trial["mode"];
  deep: boolean;
  figures: Record<string, Figure>;
  /** Null when no LLM was asked. */
  answers: { model: string; answered: number; stoppedBy: Examiner["stoppedBy"] | null } | null;
  misses?: Miss[];
}

type Listeners = Required<Pick<OpenOptions, "onNotice" | "onDownload" | "onProgress">>;

async function run(
  request: BenchRequest,
  listeners: Listeners,
  isolated: Isolated,
  signal: AbortSignal,
): Promise<BenchReport> {
  const { path, keyword, deep = false } = request;
  const { onNotice, onDownload, onProgress } = listeners;
  const set = SETS.get(request.set);
  if (!set)
    throw new TenaxError(
      "invalid_input",
      `There is no set ${quote(request.set)}. Choose one of ${[...SETS.keys()].join(", ")}.`,
    );
  const { limit } = parse(Limit, request);
  const selection = { set, path, limit, signal, rows: await openRows(path, isolated.home, signal) };
  const { steps, ...contents } = await survey(selection);

  const embedder = keyword ? "none" : isolated.embedder;
  const mode = embedder === "none" ? "keyword" : "hybrid";
  const options = { ...isolated, cwd: isolated.home, embedder, signal, onNotice, onDownload };
  const config = await loadConfig({}, process.env);
  const llm = request.answers ? config.llm : undefined;
  if (llm)
    onNotice(
      `The LLM (${modelLabel(llm)}) will answer ${contents.questions} questions, within its cap of ${llm.dailyTokens} tokens a day. --no-answers leaves that out.`,
    );
  const [scores, misses] = [new Scores(), [] as Miss[]];
  let [done, position] = [0, 0];
  const step = async (): Promise<void> => {
    onProgress(++done, steps);
    // SQLite calls never yield to the event loop, which is where Ctrl-C is handled.
    await setImmediate(undefined, { signal });
  };
  const memory = await openMemory(options);
  let examiner: Examiner | undefined;
  try {
    examiner = llm && (await openExaminer(config, llm, options));
    const trial: Trial = { memory, mode, deep, headline: set.headline, examiner, scores, misses, step };
    for await (const each of casesOf(selection)) await tryCase(trial, `case-${++position}`, each);
  } finally {
    await Promise.all([memory.close(), examiner?.close()]);
  }
  const figures = scores.means();
  const answers = llm
    ? { model: modelLabel(llm), answered: figures.accuracy?.n ?? 0, stoppedBy: examiner?.stoppedBy ?? null }
    : null;
  return { set: request.set, mode, deep, ...contents, figures, answers, ...(request.misses && { misses }) };
}

/** Undefined when the user interrupted it. */
export function runBench(request: BenchRequest, listeners: Listeners): Promise<BenchReport | undefined> {
  return inTemporaryHome("tenax-bench-", (isolated, signal) => {
    signal.addEventListener("abort", () => listeners.onNotice("Stopping, and deleting the temporary store."));
    return run(request, listeners, isolated, signal);
  });
}
