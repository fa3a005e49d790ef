// Says why recall left out each of its best candidates.
import type { Hit, LeftOut, Omission, RecallInput } from "../../model/search.ts";
import { textOf } from "../../store/search-index.ts";
import { originalsOf } from "./diversify.ts";
import { type Found, hitOf } from "./found.ts";
import type { Passages } from "./passages.ts";
import { type Choice, cameFrom, RELEVANCE_FLOOR } from "./recall.ts";

const PASSAGES_EXPLAINED = 5;

/** The best passage of each of the best turns that were not quoted. */
function passagesLeftOut({ found, relevant }: Passages, isLeftOut: (found: Found) => boolean): LeftOut[] {
  const isFirst = (each: Found): boolean => found.find(({ record }) => record.id === each.record.id) === each;
  return found
    .filter((each) => isLeftOut(each) && isFirst(each))
    .slice(0, PASSAGES_EXPLAINED)
    .map((each) => ({
      ...hitOf(each, true),
      content: textOf(each.entry, each.record.content),
      because: relevant.includes(each) ? "passed-over" : "floor",
    }));
}

export function leftOutOf(choice: Choice, given: readonly Hit[], { exclude, excludeSession }: RecallInput): LeftOut[] {
  const { ranking, found, relevant, picked, passages } = choice;
  const originals = originalsOf(ranking, relevant, picked);
  const omissionOf = (each: Found): Omission => {
    if (picked.includes(each)) return "budget";
    if (relevant.includes(each)) return originals.has(each) ? "repeat" : "limit";
    if (exclude?.includes(each.record.id) || cameFrom(excludeSession, each)) return "had";
    return each.relevance < RELEVANCE_FLOOR[ranking.mode] ? "floor" : "known";
  };
  const isLeftOut = ({ record }: Found): boolean => !given.some(({ id }) => id === record.id);
  const memories = found
    .filter(isLeftOut)
    .map((each) => ({ ...hitOf(each, true), because: omissionOf(each), repeats: originals.get(each)?.record.id }));
  return [...memories, ...(passages ? passagesLeftOut(passages, isLeftOut) : [])];
}
