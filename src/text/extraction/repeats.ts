// Tells when a person says a rule again, or takes it back.
import { terms } from "../terms.ts";
import { CUES } from "./cues.ts";
import { plainForm } from "./wording.ts";

const EMPHASIS = /\b(?:please|again|always|really|remember to|i said|i told you to)\b/g;
const STANCE = [
  CUES.standing,
  CUES.absolute,
  CUES.taste,
  CUES.negation,
  CUES.remember,
  /\b(?:us(?:e|ing)|want|like|please|actually|everywhere|every|fine|ok|now|more|said|told)\b/,
].map(({ source }) => new RegExp(source, "gu"));

/** Quotes and code are part of what a rule says, so only their marks go. */
const spoken = (text: string): string => plainForm(text.replace(/["“”`]/g, ""));

/** Equal for two texts that differ only in case, punctuation and emphasis. */
export function wordingOf(text: string): string {
  return spoken(text)
    .replace(EMPHASIS, "")
    .replace(/(?:[\s,;!?。，！、]|\.(?!\w))+/g, " ")
    .trim();
}

/** What a rule is about, and whether it is against that. */
export interface Subject {
  terms: ReadonlySet<string>;
  isNegated: boolean;
}

export function subjectOf(text: string): Subject {
  const plain = spoken(text);
  const bare = STANCE.reduce((rest, stance) => rest.replace(stance, " "), plain);
  return { terms: new Set(terms(bare)), isNegated: CUES.negation.test(plain) };
}

/** Whether one of two rules repeats or reverses the other. One that adds more than a word is an exception to it. */
export function isSameSubject(first: Subject, second: Subject): boolean {
  const [fewer, more] = first.terms.size <= second.terms.size ? [first, second] : [second, first];
  const slack = Number(first.isNegated !== second.isNegated);
  return (
    fewer.terms.size > 0 &&
    more.terms.size - fewer.terms.size <= slack &&
    [...fewer.terms].every((term) => more.terms.has(term))
  );
}
