// Finds where a search's terms stand in a text, so that they can be marked.
import { once } from "../util/lazy.ts";
import { CASE_CHANGE, chunkPattern, terms, UNSPACED_RUN } from "./terms.ts";

export interface Match {
  start: number;
  end: number;
  /** Those of a joined stretch have spaces between them. */
  term: string;
}

type Wanted = ReadonlySet<string>;

const LETTER = "[\\p{L}\\p{N}\\p{M}]";
/** How many of the matches after it count for one. */
const NEIGHBOURS = 20;
const chunks = once(() => chunkPattern(LETTER));
const words = once(() => new RegExp(`${LETTER}+`, "gu"));

function whole(text: string, start: number, wanted: Wanted): Match[] {
  const term = terms(text).find((each) => wanted.has(each));
  return term ? [{ start, end: start + text.length, term }] : [];
}

/** Of a path or an identifier, only the parts that match, unless it matches only as a whole. */
function* inSpaced(text: string, offset: number, wanted: Wanted): Generator<Match> {
  for (const { 0: chunk, index } of text.matchAll(chunks())) {
    const all = whole(chunk, offset + index, wanted);
    if (all.length === 0) continue;
    const parts = [...chunk.matchAll(words())].flatMap((word) => {
      let end = offset + index + word.index;
      return word[0].split(CASE_CHANGE).flatMap((part) => {
        end += part.length;
        return whole(part, end - part.length, wanted);
      });
    });
    yield* parts.length > 0 ? parts : all;
  }
}

function* inUnspaced(run: string, offset: number, wanted: Wanted): Generator<Match> {
  const characters = [...run];
  let start = offset;
  for (const [index, character] of characters.entries()) {
    const term = [character + (characters[index + 1] ?? ""), character].find((each) => wanted.has(each));
    if (term) yield { start, end: start + term.length, term };
    start += character.length;
  }
}

/** The first `most` stretches of the text that give one of the terms, in order. Those that touch are joined. */
export function matchesIn(text: string, wanted: Wanted, most = Number.POSITIVE_INFINITY): Match[] {
  const found: Match[] = [];
  let offset = 0;
  for (const [index, piece] of wanted.size > 0 ? text.split(UNSPACED_RUN).entries() : []) {
    for (const match of (index % 2 === 1 ? inUnspaced : inSpaced)(piece, offset, wanted)) {
      const last = found.at(-1);
      if (last && match.start <= last.end) {
        last.term += ` ${match.term}`;
        last.end = Math.max(last.end, match.end);
      } else if (found.length < most) found.push(match);
      else return found;
    }
    offset += piece.length;
  }
  return found;
}

/** The first match that has the most different terms within `reach` after its start. */
export function bestMatch<Found extends Pick<Match, "start" | "term">>(
  matches: readonly Found[],
  reach: number,
): Found | undefined {
  const scoreOf = ({ start }: Found, index: number): number => {
    const near = matches.slice(index, index + NEIGHBOURS).filter((other) => other.start - start <= reach);
    return new Set(near.flatMap(({ term }) => term.split(" "))).size;
  };
  const scores = matches.map(scoreOf);
  return matches[scores.indexOf(scores.reduce((a, b) => Math.max(a, b), 0))];
}
