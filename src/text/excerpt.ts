import { sentencesOf } from "./shorten.ts";
import { terms } from "./terms.ts";

const SHORT_ENOUGH = 400;

/** A long text from the sentence that holds most of the wanted terms. */
export function excerpt(text: string, wanted: ReadonlySet<string>, shortEnough = SHORT_ENOUGH): string {
  if (text.length <= shortEnough) return text;
  let best = { sentence: "", held: 0 };
  for (const sentence of sentencesOf(text)) {
    const held = new Set(terms(sentence).filter((term) => wanted.has(term))).size;
    if (held > best.held) best = { sentence, held };
  }
  const start = text.indexOf(best.sentence);
  return start > 0 ? `… ${text.slice(start)}` : text;
}
