// Labelled excerpts of conversations, and how well a judge reads them.
import { readFileSync } from "node:fs";
import type { Message } from "../../src/model/conversation.ts";
import type { Classifier } from "../../src/text/extraction/classifier.ts";
import { statementsIn } from "../../src/text/extraction/statements.ts";

export interface Excerpt {
  line: string;
  messages: Message[];
  /** For each fact, the words that one statement must hold. */
  facts: string[][];
}

const ROLES: Record<string, Message["role"]> = { U: "user", A: "assistant", P: "plan" };

export function talk(...lines: string[]): Message[] {
  return lines.map((line) => ({ role: ROLES[line[0]], content: line.slice(3).replaceAll("\\n", "\n") }));
}

export function loadExcerpts(name: "excerpts" | "held-out-excerpts"): Excerpt[] {
  return readFileSync(new URL(`../../test/fixtures/${name}.txt`, import.meta.url), "utf8")
    .split(/\r?\n/)
    .filter((line) => line && !line.startsWith("#"))
    .map((line) => {
      const [label, ...lines] = line.split(" | ");
      const facts = label === "nothing" ? [] : label.toLowerCase().split("; ");
      return { line, messages: talk(...lines), facts: facts.map((words) => words.split(", ")) };
    });
}

export function holds(text: string, words: readonly string[]): boolean {
  return words.every((word) => text.toLowerCase().includes(word));
}

/** The share of the facts that are kept, and of the excerpts without one that give something all the same. */
export function measure(
  excerpts: Excerpt[],
  classifierOf?: (index: number) => Classifier,
): { kept: number; junk: number } {
  const kept: boolean[] = [];
  const junk: boolean[] = [];
  for (const [index, { messages, facts }] of excerpts.entries()) {
    const found = statementsIn(messages, 0, classifierOf?.(index));
    if (facts.length === 0) junk.push(found.length > 0);
    for (const words of facts) kept.push(found.some(({ content }) => holds(content, words)));
  }
  const share = (all: boolean[]): number => Number((all.filter(Boolean).length / all.length).toFixed(3));
  return { kept: share(kept), junk: share(junk) };
}
