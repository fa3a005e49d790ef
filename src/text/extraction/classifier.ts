// The logistic models that say how likely a text is to be worth keeping, and of which category it is.
import { CATEGORIES, type Category } from "../../model/memory.ts";
import { STOP_WORDS } from "../english.ts";
import { toolNamed } from "../entities.ts";
import { stemOf } from "../terms.ts";
import { CUES } from "./cues.ts";
import { namesIn, plainForm } from "./wording.ts";

export interface Example {
  speaker: "person" | "agent";
  text: string;
  features: ReadonlySet<string>;
}

export interface Linear {
  features: Record<string, number>;
  /** For each dimension of the sentence's vector. */
  vector?: number[];
}

export interface Weights {
  /** The embedding model whose vectors they were fitted on. */
  model: string;
  withoutVector: Record<Example["speaker"], Linear>;
  withVector: Record<Example["speaker"], Linear>;
  categories: Record<Category, Linear>;
}

export function logOdds(model: Linear, features: Iterable<string>, vector?: Float32Array): number {
  let sum = model.features.bias ?? 0;
  for (const feature of features) sum += model.features[feature] ?? 0;
  if (vector) for (const [index, weight] of model.vector?.entries() ?? []) sum += weight * (vector[index] as number);
  return sum;
}

export function probability(weights: Weights, { speaker, features }: Example, vector?: Float32Array): number {
  return 1 / (1 + Math.exp(-logOdds(weights[vector ? "withVector" : "withoutVector"][speaker], features, vector)));
}

export function categoryOf({ categories }: Weights, example: Example, vector?: Float32Array): Category {
  // What is said to last is no account of something that happened.
  const isAccount = { event: isUnmarked(example), case: isUnmarked(example) && example.features.has("cue:solved") };
  const possible = CATEGORIES.filter((category) =>
    category === "event" || category === "case" ? isAccount[category] : true,
  );
  const scores = possible.map((category) => logOdds(categories[category], example.features, vector));
  return possible[scores.indexOf(Math.max(...scores))] as Category;
}

/** "At least" features, so that one more of something never counts as something else. */
export function atLeast(name: string, count: number, steps: readonly number[]): string[] {
  return steps.filter((step) => count >= step).map((step) => `${name}>=${step}`);
}

/** In Chinese, Japanese and Korean each character counts as a word. */
const WORD = /[\u3040-\ud7af]|(?:(?![\u3040-\ud7af])[\p{L}\p{M}\d_])+(?:[-./]\w+)*|[,;:]/gu;

/** An English function word stands for itself, and any other English word for its ending or its kind. */
function shapeOf(word: string): string {
  if (STOP_WORDS.has(word) || /^(?:_code_|_quote_|\W+)$/.test(word)) return word;
  if (/^v?\d/.test(word)) return "NUMBER";
  if (/[\d_./]/.test(word) || toolNamed(word)) return "NAME";
  return `X${/(?:ing|ed|ly|(?<![su])s)$/.exec(word)?.[0] ?? ""}`;
}

const LASTING = ["standing", "absolute", "taste", "again", "remember", "decided"];

/** Nothing in its words says that it lasts. */
export function isUnmarked({ features }: Example): boolean {
  return !LASTING.some((name) => features.has(`cue:${name}`));
}

export function textFeatures(text: string): string[] {
  const plain = plainForm(text);
  const words = plain.match(WORD) ?? [];
  const shapes = words.map(shapeOf);
  const stems = words.map((word, index) => (/^N/.test(shapes[index] as string) ? shapes[index] : stemOf(word)));
  const cues = Object.entries(CUES).flatMap(([name, cue]) => (cue.test(plain) ? name : []));
  // Most features are English, so a text in another language lacks those that speak against it.
  const unmarked = cues.some((name) => LASTING.includes(name))
    ? []
    : [/[^\P{L}a-z]/u.test(plain) ? "unmarkedAbroad" : "unmarked"];
  return [
    ...unmarked.flatMap((name) => atLeast(name, shapes.length, [1, 8, 14])),
    ...stems.map((stem) => `word:${stem}`),
    ...stems.slice(1).map((stem, index) => `words:${stems[index]} ${stem}`),
    ...shapes.map((shape, index) => `shapes:${shape} ${shapes[index + 1] ?? "END"}`),
    ...[1, 2].map((count) => `opens:${stems.slice(0, count).join(" ")}`),
    ...[2, 3].map((count) => `opensAs:${shapes.slice(0, count).join(" ")}`),
    ...cues.map((name) => `cue:${name}`),
    ...cues.flatMap((name, index) => cues.slice(index + 1).map((other) => `cues:${name} ${other}`)),
    ...(/[?？]\W*$/.test(text) ? ["question"] : []),
    ...atLeast("the", shapes.filter((shape) => shape === "the").length, [1, 2, 3]),
    ...atLeast("length", shapes.length, [5, 10, 20, 30]),
    ...atLeast("mentions", text.match(/(?<!\S)@\w/g)?.length ?? 0, [1]),
    ...atLeast("names", namesIn(text).length, [1, 2, 3]),
  ];
}
