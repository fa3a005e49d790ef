// Fits src/text/extraction/weights.json on test/fixtures/excerpts.txt, and prints what it scores on held-back folds.
// Usage: npx tsx scripts/fit/extraction.ts
import { writeFileSync } from "node:fs";
import { classifierWith, type Passage, type Weights } from "../../src/text/extraction/classifier.ts";
import { statementsIn } from "../../src/text/extraction/statements.ts";
import { type Excerpt, holds, loadExcerpts, measure } from "./excerpts.ts";

const FOLDS = 5;
const STEPS = 150;
const RATE = 0.3;
/** Single words are many and each is rare, so their weights are held closer to zero than those of the cues. */
const WORDING = /^(?:word|pair|opens|then|asked):/;
const PENALTY = { wording: 3, cue: 1 };
const FEWEST_USES = 3;
const SMALLEST_WEIGHT = 0.02;
/** Taken off the log odds. Real sessions hold far fewer facts than the excerpts do. */
const CAUTION = 0.5;

/** The passages that tell one fact, or those of an excerpt that tell none. Together they count as one example. */
interface Example {
  passages: Passage[];
  keep: boolean;
}

function examplesIn({ messages, facts }: Excerpt): Example[] {
  const offered: Passage[] = [];
  statementsIn(messages, 0, (passage) => {
    offered.push(passage);
    return false;
  });
  const wanted = facts.map((words) => offered.filter(({ text }) => holds(text, words)));
  const unrelated = offered.filter(
    ({ text }) =>
      !facts.flat().some((word) => holds(text, [word])) && !wanted.flat().some((fact) => fact.text.includes(text)),
  );
  return [...wanted.map((passages) => ({ passages, keep: true })), { passages: unrelated, keep: false }];
}

/** Logistic regression by AdaGrad. The rows are sparse, which the dense descent of the rankers would not bear. */
function fitSpeaker(examples: Example[], speaker: Passage["speaker"]): Record<string, number> {
  const own = examples.map(({ passages, keep }) => ({
    keep,
    passages: passages.filter((each) => each.speaker === speaker),
  }));
  const uses = new Map<string, number>();
  for (const { passages } of own)
    for (const name of new Set(passages.flatMap(({ features }) => [...features])))
      uses.set(name, (uses.get(name) ?? 0) + 1);
  const names = ["bias", ...[...uses].flatMap(([name, count]) => (count >= FEWEST_USES ? name : [])).sort()];
  const terms = new Map(
    names.map((name) => {
      const penalty = name === "bias" ? 0 : PENALTY[WORDING.test(name) ? "wording" : "cue"];
      return [name, { penalty, weight: 0, slope: 0, squares: 1e-6 }];
    }),
  );
  const rows = own.flatMap(({ passages, keep }) =>
    passages.map(({ features }) => ({
      keep,
      share: 1 / passages.length,
      present: ["bias", ...features].flatMap((name) => terms.get(name) ?? []),
    })),
  );
  for (let step = 0; step < STEPS; step++) {
    for (const term of terms.values()) term.slope = term.penalty * term.weight;
    for (const { keep, share, present } of rows) {
      const chance = 1 / (1 + Math.exp(-present.reduce((sum, { weight }) => sum + weight, 0)));
      for (const term of present) term.slope += share * (chance - Number(keep));
    }
    for (const term of terms.values()) {
      term.squares += term.slope ** 2;
      term.weight -= (RATE * term.slope) / Math.sqrt(term.squares);
    }
  }
  return Object.fromEntries(
    [...terms]
      .map(([name, { weight }]) => [name, Number((weight - (name === "bias" ? CAUTION : 0)).toFixed(2))] as const)
      .filter(([, weight]) => Math.abs(weight) >= SMALLEST_WEIGHT),
  );
}

function fitWeights(examples: Example[]): Weights {
  return { person: fitSpeaker(examples, "person"), agent: fitSpeaker(examples, "agent") };
}

const excerpts = loadExcerpts("excerpts");
const examples = excerpts.map(examplesIn);
const classifiers = Array.from({ length: FOLDS }, (_, fold) =>
  classifierWith(fitWeights(examples.filter((_, index) => index % FOLDS !== fold).flat())),
);
console.log(
  `${excerpts.length} excerpts, cross-validated:`,
  measure(excerpts, (index) => classifiers[index % FOLDS]),
);
writeFileSync(
  new URL("../../src/text/extraction/weights.json", import.meta.url),
  `${JSON.stringify(fitWeights(examples.flat()), null, 2)}\n`,
);
