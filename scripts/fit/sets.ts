// Loads the labelled development sets into a store, and lists their questions.
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Case, casesOf, type DataSet, openRows } from "../../src/extras/bench/cases.ts";
import { locomo } from "../../src/extras/bench/locomo.ts";
import { longmemeval } from "../../src/extras/bench/longmemeval.ts";
import type { Tenax } from "../../src/index.ts";
import languages from "../../test/fixtures/languages.json" with { type: "json" };

export interface Question {
  set: "coding" | "small stores" | "languages" | "locomo" | "longmemeval";
  /** Questions of one fold are held back together. */
  fold: number;
  namespace: string;
  query: string;
  now: string;
  /** Memory ids or turn refs; empty for a prompt that should recall nothing. */
  relevant: string[];
}

const FOLDS = 5;
/** Unrelated prompts go to only some parts, which keeps their share what it is in the whole. */
const PARTS = { all: 5, withUnrelated: 2 };
const NOW = "2026-12-01T00:00:00Z";
const readJson = (path: string) => JSON.parse(readFileSync(path, "utf8"));

interface Project {
  memories: { key: string; text: string; kind?: string; at?: string }[];
  queries: { query: string; relevant: string[]; fold?: number }[];
}

/** Leaves out the queries whose answers are not among the memories. */
async function loadProject(
  tenax: Tenax,
  { set, fold, namespace }: Pick<Question, "set" | "fold" | "namespace">,
  { memories, queries }: Project,
): Promise<Question[]> {
  const ids = new Map<string, string>();
  for (const { key, text, kind, at } of memories)
    ids.set(key, (await tenax.save({ namespace, content: text, category: kind, at })).id);
  return queries.flatMap((each) => {
    const relevant = each.relevant.flatMap((key) => ids.get(key) ?? []);
    return relevant.length > 0 || each.relevant.length === 0
      ? { set, fold: each.fold ?? fold, namespace, now: NOW, query: each.query, relevant }
      : [];
  });
}

/** Each project whole, and also in parts, since a young store is small. */
export async function loadCoding(tenax: Tenax, data: string): Promise<Question[]> {
  const questions: Question[] = [];
  for (const [fold, file] of readdirSync(join(data, "coding")).sort().entries()) {
    const { memories, queries: related, unrelated } = readJson(join(data, "coding", file));
    const queries = [...related, ...unrelated.map((query: string) => ({ query, relevant: [] }))];
    questions.push(
      ...(await loadProject(tenax, { set: "coding", fold, namespace: `coding-${fold}` }, { memories, queries })),
    );
    for (let part = 0; part < PARTS.all; part++) {
      const project = {
        memories: memories.filter((_: unknown, index: number) => index % PARTS.all === part),
        queries: part < PARTS.withUnrelated ? queries : related,
      };
      questions.push(
        ...(await loadProject(tenax, { set: "small stores", fold, namespace: `coding-${fold}-${part}` }, project)),
      );
    }
  }
  return questions;
}

/** Each language with itself, and with English both ways. A question's translations share its fold. */
export async function loadLanguages(tenax: Tenax): Promise<Question[]> {
  const questions: Question[] = [];
  for (const [name, { memories: texts }] of Object.entries(languages)) {
    const memories = texts.map((text, index) => ({ key: String(index), text }));
    const queries = Object.entries(languages)
      .filter(([asked]) => asked === name || [asked, name].includes("en"))
      .flatMap(([, { questions, unrelated }]) => [
        ...questions.map((query, index) => ({ query, relevant: [String(index)], fold: index % 3 })),
        ...unrelated.map((query, index) => ({ query, relevant: [], fold: index % 3 })),
      ]);
    const where = { set: "languages", fold: 0, namespace: `languages-${name}` } as const;
    questions.push(...(await loadProject(tenax, where, { memories, queries })));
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

/** Requests to a coding agent that name no subject. Model-written. */
export const VAGUE_PROMPTS = [
  "Refactor this module and add tests.",
  "What does this error mean?",
  "Can you review my code?",
  "Implement the feature described in the ticket.",
  "Why does this not work?",
  "Update the documentation.",
  "Show me an example in Python.",
  "Clean up the imports in this file.",
  "How should I structure this class?",
  "Make this code faster.",
  "What is the best way to do this?",
  "Add a comment to this method.",
  "Convert this loop to a comprehension.",
  "Which library should I pick?",
  "Create a new component for the page.",
  "Summarise what changed.",
  "Help me debug this.",
  "Remove the unused code.",
  "What are generics good for?",
  "Format the output as a table.",
  "Tell me how recursion works.",
  "Check whether the types are right.",
  "Move this into a separate file.",
  "Is there a simpler solution?",
  "Write a script for that.",
  "Give me three options.",
  "Change the default value.",
  "Where is this defined?",
  "Handle the empty case too.",
  "Draft a short description.",
];
