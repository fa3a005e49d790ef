// The speed and the footprint of one contender at one size.
import { corpus } from "../corpus.ts";
import { median } from "../timing.ts";
import type { Child, Retrieval } from "./child.ts";
import { type Bench, type Contender, start } from "./contenders.ts";
import { keptOfExactTop } from "./exactness.ts";
import { questions } from "./notes.ts";
import { serverMemory } from "./postgres.ts";
import { bytesOnDisk, filledStore, inScratchStore, notesIn, type Store } from "./stores.ts";

/** So many rounds, or as many as a slow contender manages in the time. */
interface Allowance {
  rounds: number;
  seconds: number;
}

const WARM_UP: Allowance = { rounds: 100, seconds: 5 };
const QUERIES: Allowance = { rounds: 500, seconds: 40 };
const SAVES: Allowance = { rounds: 100, seconds: 20 };
const COLD_STARTS = 3;
const EXACT_QUERIES = 50;
const QUESTIONS = [...new Set(questions(3000))];

export interface Latency {
  call: Retrieval;
  p50: number;
  p95: number;
  p99: number;
  queries: number;
  /** The mean for a query, which shows that it did find something. */
  hits: number;
}

/** Times are in milliseconds, and sizes in bytes. */
export interface Measurement {
  contender: Contender;
  size: number;
  latencies: Latency[];
  embedding?: number;
  savesPerSecond: number;
  coldStart: number;
  memory: number;
  serverMemory?: number;
  disk: number;
  keptOfExact?: number;
}

const mean = (values: number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;

function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1];
}

async function repeat<Result>({ rounds, seconds }: Allowance, round: () => Promise<Result>): Promise<Result[]> {
  const [results, end] = [[] as Result[], performance.now() + seconds * 1000];
  while (results.length < rounds && performance.now() < end) results.push(await round());
  return results;
}

/** Its calls and the bare embedding run interleaved, so that changes in the machine's load affect all alike. */
async function warmTimes(
  child: Child,
  { retrievals, embeds }: Contender,
  nextQuery: () => string,
): Promise<Pick<Measurement, "latencies" | "embedding">> {
  const round = async () => {
    const replies = [];
    for (const call of retrievals) replies.push(await child.call(call, nextQuery()));
    return { replies, embedding: embeds ? (await child.call("embed", nextQuery())).milliseconds : 0 };
  };
  await repeat(WARM_UP, round);
  const rounds = await repeat(QUERIES, round);
  const latencies = retrievals.map((call, index) => {
    const times = rounds.map(({ replies }) => replies[index].milliseconds);
    const [p50, p95, p99] = [0.5, 0.95, 0.99].map((share) => percentile(times, share));
    const hits = mean(rounds.map(({ replies }) => replies[index].value?.length ?? 0));
    return { call, p50, p95, p99, queries: times.length, hits };
  });
  return { latencies, embedding: embeds ? median(rounds.map(({ embedding }) => embedding)) : undefined };
}

async function use(keep: string, contender: Contender, store: Store): Promise<Omit<Measurement, "contender" | "size">> {
  let asked = 0;
  const nextQuery = (): string => QUESTIONS[asked++];
  const coldStarts: number[] = [];
  const startCold = async (): Promise<Child> => {
    const [began, child] = [performance.now(), start({ keep, env: store.env }, contender, store.home)];
    await child.call(contender.retrievals[0], nextQuery());
    coldStarts.push(performance.now() - began);
    return child;
  };
  while (coldStarts.length < COLD_STARTS - 1) await (await startCold()).close();

  const child = await startCold();
  const warm = await warmTimes(child, contender, nextQuery);
  const { memory: nextNote } = corpus(3);
  const saves = await repeat(SAVES, async () => (await child.call("save", nextNote())).milliseconds);
  const url = store.env.TENAX_DATABASE_URL;
  const memories = { memory: child.peakMemory(), serverMemory: url ? await serverMemory(url) : undefined };
  await child.close();
  const disk = await bytesOnDisk(store);
  return { ...warm, ...memories, savesPerSecond: 1000 / mean(saves), coldStart: median(coldStarts), disk };
}

export async function measure(bench: Bench, contender: Contender, size: number): Promise<Measurement> {
  const figures = await inScratchStore(bench, contender, size, (store) => use(bench.keep, contender, store));
  if (contender.script) return { contender, size, ...figures };
  const [store, queries] = [filledStore(bench, contender, size), QUESTIONS.slice(0, EXACT_QUERIES)];
  return { contender, size, ...figures, keptOfExact: await keptOfExactTop(store, notesIn(bench.keep), size, queries) };
}
