// Labelled excerpts of conversations, and how well extraction reads them.
import { readFileSync } from "node:fs";
import type { Message } from "../../src/model/conversation.ts";
import type { Category } from "../../src/model/memory.ts";
import { type ExtractionOptions, statementsIn } from "../../src/text/extraction/statements.ts";

export interface Excerpt {
  line: string;
  messages: Message[];
  /** For each fact, the words that one statement must hold. */
  facts: string[][];
  category?: Category;
  language: string;
  /** Never fitted on. */
  isHeldOut: boolean;
}

const ROLES: Record<string, Message["role"]> = { U: "user", A: "assistant", P: "plan" };
const HELD_OUT_EVERY = 6;
const MARKED_CHARACTERS = 8;

export function talk(...lines: string[]): Message[] {
  return lines.map((line) => ({ role: ROLES[line[0]], content: line.slice(3).replaceAll("\\n", "\n") }));
}

function linesOf(name: string): string[] {
  const text = readFileSync(new URL(`../../test/fixtures/${name}.txt`, import.meta.url), "utf8");
  return text.split(/\r?\n/).filter((line) => line && !/^#(?: |$)/.test(line));
}

export function loadExcerpts(name: "excerpts" | "held-out-excerpts"): Excerpt[] {
  return linesOf(name).map((line) => {
    const [label, ...lines] = line.split(" | ");
    const facts =
      label === "nothing"
        ? []
        : label
            .toLowerCase()
            .split("; ")
            .map((words) => words.split(", "));
    return { line, messages: talk(...lines), facts, language: "en", isHeldOut: name !== "excerpts" };
  });
}

export function loadMessages(): Excerpt[] {
  let [label, language] = ["", ""];
  const counts = new Map<string, number>();
  return linesOf("messages").flatMap((line) => {
    if (line.startsWith("## ")) {
      [, label, language] = line.split(" ");
      return [];
    }
    const count = (counts.get(label) ?? 0) + 1;
    counts.set(label, count);
    const marked = [...line.matchAll(/⟨(.*?)⟩/g)].map(([, text]) => text);
    const wanted = label === "nothing" ? [] : marked.length > 0 ? marked : [line];
    return {
      line,
      messages: talk(`U: ${line.replace(/[⟨⟩]/g, "")}`),
      // By its end, since a lead-in is trimmed.
      facts: wanted.map((text) => [text.toLowerCase().slice(-MARKED_CHARACTERS)]),
      category: label === "nothing" ? undefined : (label as Category),
      language,
      isHeldOut: count % HELD_OUT_EVERY === 0,
    };
  });
}

export function holds(text: string, words: readonly string[]): boolean {
  return words.every((word) => text.toLowerCase().includes(word));
}

export interface Accuracy {
  excerpts: number;
  /** The share of the facts that are kept. */
  kept: number;
  /** The share of the excerpts without a fact that give a statement all the same. */
  junk: number;
}

export async function measure(
  excerpts: Excerpt[],
  optionsOf: (excerpt: Excerpt) => ExtractionOptions = () => ({}),
): Promise<Accuracy> {
  const kept: boolean[] = [];
  const junk: boolean[] = [];
  for (const excerpt of excerpts) {
    const found = (await statementsIn(excerpt.messages, optionsOf(excerpt))).filter(({ tentative }) => !tentative);
    if (excerpt.facts.length === 0) junk.push(found.length > 0);
    for (const words of excerpt.facts) kept.push(found.some(({ content }) => holds(content, words)));
  }
  const share = (all: boolean[]): number => Number((all.filter(Boolean).length / all.length).toFixed(3));
  return { excerpts: excerpts.length, kept: share(kept), junk: share(junk) };
}
