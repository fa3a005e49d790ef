// Loads the labelled development sets into a store, and lists their questions.
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Case, casesOf, type DataSet, openRows } from "../../src/extras/bench/cases.ts";
import { locomo } from "../../src/extras/bench/locomo.ts";
import { longmemeval } from "../../src/extras/bench/longmemeval.ts";
import type { Tenax } from "../../src/index.ts";

export interface Question {
  set: "coding" | "locomo" | "longmemeval";
  /** Questions of one fold are held back together. */
  fold: number;
  namespace: string;
  query: string;
  now: string;
  /** Memory ids or turn refs; empty for a prompt that should recall nothing. */
  relevant: string[];
}

const FOLDS = 5;
const NOW = "2026-12-01T00:00:00Z";
const readJson = (path: string) => JSON.parse(readFileSync(path, "utf8"));

export async function loadCoding(tenax: Tenax, data: string): Promise<Question[]> {
  const questions: Question[] = [];
  for (const [fold, file] of readdirSync(join(data, "coding")).sort().entries()) {
    const { memories, queries, unrelated } = readJson(join(data, "coding", file));
    const namespace = `coding-${fold}`;
    const ids = new Map<string, string>();
    for (const { key, text, kind, at } of memories)
      ids.set(key, (await tenax.save({ namespace, content: text, category: kind, at })).id);
    for (const { query, relevant } of [...queries, ...unrelated.map((query: string) => ({ query, relevant: [] }))]) {
      questions.push({
        set: "coding",
        fold,
        namespace,
        query,
        now: NOW,
        relevant: relevant.map((key: string) => ids.get(key)),
      });
    }
  }
  return questions;
}

/** Every nth row of a public set, read as `tenax bench` reads it. */
async function* casesIn(set: DataSet, path: string, every = 1): AsyncGenerator<Case> {
  const folder = mkdtempSync(join(tmpdir(), "tenax-fit-"));
  const { signal } = new AbortController();
  try {
    const all = await openRows(path, folder, signal);
    const rows = async function* (): AsyncGenerator<unknown> {
      let position = 0;
      for await (const row of all()) if (position++ % every === 0) yield row;
    };
    yield* casesOf({ set, path, rows, limit: undefined, signal });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

async function load(tenax: Tenax, set: Question["set"], cases: AsyncIterable<Case>): Promise<Question[]> {
  const loaded: Question[] = [];
  let position = 0;
  for await (const { sessions, questions } of cases) {
    const [namespace, fold] = [`${set}-${position}`, position++ % FOLDS];
    for (const session of sessions) await tenax.ingest({ namespace, ...session });
    await tenax.settle();
    for (const { query, askedAt: now = NOW, evidence: relevant = [] } of questions)
      if (relevant.length > 0) loaded.push({ set, fold, namespace, query, now, relevant });
  }
  return loaded;
}

export function loadLocomo(tenax: Tenax, data: string): Promise<Question[]> {
  return load(tenax, "locomo", casesIn(locomo, join(data, "locomo.json")));
}

/** Every nth history, since each has some 500 long turns to embed. */
export function loadLongMemEval(tenax: Tenax, data: string, every: number): Promise<Question[]> {
  return load(tenax, "longmemeval", casesIn(longmemeval, join(data, "longmemeval.jsonl.gz"), every));
}
