// Loads the labelled development sets into a store, and lists their questions.
import { createReadStream, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { createGunzip } from "node:zlib";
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

export async function loadLocomo(tenax: Tenax, data: string): Promise<Question[]> {
  const questions: Question[] = [];
  for (const [fold, { conversation, qa }] of readJson(join(data, "locomo.json")).entries()) {
    const namespace = `locomo-${fold}`;
    for (const session of Object.keys(conversation).filter((key) => /^session_\d+$/.test(key))) {
      const [clock, day] = conversation[`${session}_date_time`].split(" on ");
      const at = new Date(`${day} ${clock} UTC`).toISOString();
      const turns = conversation[session].map(
        ({ dia_id: ref, speaker, text, blip_caption: image }: Record<string, string>) => ({
          ref,
          speaker,
          at,
          content: image ? `${text} [image: ${image}]` : text,
        }),
      );
      await tenax.ingest({ namespace, session, turns });
    }
    for (const { question: query, evidence, category } of qa) {
      const relevant = [...new Set<string>(evidence.join(" ").match(/D\d+:\d+/g))];
      // The fifth category is questions with no answer.
      if (category !== 5 && relevant.length > 0)
        questions.push({ set: "locomo", fold, namespace, query, now: NOW, relevant });
    }
  }
  return questions;
}

/** Every nth history, since each has some 500 long turns to embed. */
export async function loadLongMemEval(tenax: Tenax, data: string, every: number): Promise<Question[]> {
  const questions: Question[] = [];
  const isoOf = (date: string): string => new Date(`${date.replace(/\(.*\)/, "")} UTC`).toISOString();
  let line = 0;
  for await (const text of createInterface(createReadStream(join(data, "longmemeval.jsonl.gz")).pipe(createGunzip()))) {
    if (line++ % every !== 0) continue;
    const item = JSON.parse(text);
    const namespace = `longmemeval-${line}`;
    const relevant: string[] = [];
    for (const [session, messages] of item.haystack_sessions.entries()) {
      const at = isoOf(item.haystack_dates[session]);
      const turns = [];
      for (const [position, { role: speaker, content, has_answer }] of messages.entries()) {
        const ref = `${session}:${position}`;
        if (content.trim()) turns.push({ ref, speaker, content, at });
        if (has_answer) relevant.push(ref);
      }
      await tenax.ingest({ namespace, session: String(session), turns });
    }
    await tenax.settle();
    questions.push({
      set: "longmemeval",
      fold: questions.length % 5,
      namespace,
      query: item.question,
      now: isoOf(item.question_date),
      relevant,
    });
  }
  return questions.filter(({ relevant }) => relevant.length > 0);
}
