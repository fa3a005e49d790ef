// The searched words, marked as the search itself reads them.
import { Fragment, type ReactNode, useMemo } from "react";
import { withoutFunctionWords } from "../../../../src/text/content-words.ts";
import { bestMatch, matchesIn } from "../../../../src/text/matches.ts";
import { terms } from "../../../../src/text/terms.ts";
import { useParams } from "../../shell/address.ts";

export type Terms = ReadonlySet<string>;

const MOST_MARKS = 2000;
const CONTEXT_CHARACTERS = 80;
const REACH = { characters: 280, pixels: 100 };

/** With `turn`, there are none unless that is the one that was opened. */
export function useSearchedTerms(turn?: string): Terms {
  const [params] = useParams();
  const query = ((!turn || params.get("turn") === turn) && params.get("q")) || "";
  return useMemo(() => new Set(terms(withoutFunctionWords(query))), [query]);
}

export function Marked({ text, wanted }: { text: string; wanted: Terms }): ReactNode {
  const matches = matchesIn(text, wanted, MOST_MARKS);
  return (
    <>
      {matches.map(({ start, end, term }, index) => (
        <Fragment key={start}>
          {text.slice(matches[index - 1]?.end ?? 0, start)}
          <mark data-term={term}>{text.slice(start, end)}</mark>
        </Fragment>
      ))}
      {text.slice(matches.at(-1)?.end ?? 0)}
    </>
  );
}

/** So many characters of the text, from just before its best match. */
export function excerptOf(text: string, wanted: Terms, length: number): string {
  if (text.length <= length) return text;
  const best = bestMatch(matchesIn(text, wanted, MOST_MARKS), REACH.characters)?.start ?? 0;
  const start = Math.max(0, Math.min(best - CONTEXT_CHARACTERS, text.length - length));
  return `${start > 0 ? "…" : ""}${text.slice(start, start + length)}${start + length < text.length ? "…" : ""}`;
}

/** The mark with the most searched words in the lines from it on. */
export function bestMarkIn(element: Element): HTMLElement | undefined {
  const marks = [...element.querySelectorAll("mark")].map((mark) => ({
    mark,
    start: mark.getBoundingClientRect().top,
    term: mark.dataset.term ?? "",
  }));
  return bestMatch(marks, REACH.pixels)?.mark;
}
