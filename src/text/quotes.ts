// Finds where a text quotes any of many others, word for word, whatever the letter case, spacing and punctuation.
import { fold, isAscii } from "./terms.ts";

const UNSPACED = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}";
/** The signs count as words, since they tell C++ from C#. */
const WORD = new RegExp(`[${UNSPACED}+#<>=]|[[\\p{L}\\p{N}\\p{M}]--[${UNSPACED}]]+`, "gv");
const ASCII_WORD = /[+#<>=]|[a-z0-9]+/g;
const SENTENCE_BREAK = /[.!?:;]\s|[\n"“”()。！？]/;
const BASE = 1_000_003;

export const PURGED = "[purged]";

export interface Quotation {
  start: number;
  end: number;
  /** It is no mere part of a sentence, which could say the opposite. */
  standsAlone: boolean;
}

function wordsOf(text: string): string[] {
  return isAscii(text) ? (text.toLowerCase().match(ASCII_WORD) ?? []) : (text.match(WORD) ?? []).map(fold);
}

/** The hash of each prefix, from which that of any run of words follows in one step. */
function prefixHashes(words: readonly string[]): Int32Array {
  const hashes = new Int32Array(words.length + 1);
  for (const [index, word] of words.entries()) {
    let own = 0;
    for (let at = 0; at < word.length; at++) own = Math.imul(own ^ word.charCodeAt(at), 16_777_619);
    hashes[index + 1] = Math.imul(hashes[index] as number, BASE) + own;
  }
  return hashes;
}

export class Quotes {
  readonly #known = new Set<string>();
  readonly #hashes = new Set<number>();
  /** For each first word, how many words the texts have that start with it; the longest first. */
  readonly #lengths = new Map<string, number[]>();
  readonly #powers = [1];
  /** Each text's longest word. A purge tests every record, and most have none of these. */
  readonly #longest = new Set<string>();

  constructor(texts: Iterable<string>) {
    for (const text of texts) {
      const words = wordsOf(text);
      if (words[0] === undefined) continue;
      this.#known.add(words.join(" "));
      this.#longest.add(words.reduce((longest, word) => (word.length > longest.length ? word : longest)));
      this.#hashes.add(prefixHashes(words)[words.length] as number);
      const lengths = this.#lengths.get(words[0]) ?? [];
      if (!lengths.includes(words.length))
        this.#lengths.set(
          words[0],
          [...lengths, words.length].sort((a, b) => b - a),
        );
      while (this.#powers.length <= words.length) this.#powers.push(Math.imul(this.#powers.at(-1) as number, BASE));
    }
  }

  areIn(text: string): boolean {
    return this.foundIn(text).length > 0;
  }

  /** In order, and none overlapping. */
  foundIn(text: string): Quotation[] {
    const words = this.#known.size > 0 ? wordsOf(text) : [];
    if (!words.some((word) => this.#longest.has(word))) return [];
    const hashes = prefixHashes(words);
    const runs: [first: number, last: number][] = [];
    for (let first = 0; first < words.length; first++) {
      const length = this.#lengths.get(words[first] as string)?.find((count) => {
        const before = Math.imul(hashes[first] as number, this.#powers[count] as number);
        const fits =
          first + count <= words.length && this.#hashes.has(((hashes[first + count] as number) - before) | 0);
        return fits && this.#known.has(words.slice(first, first + count).join(" "));
      });
      if (!length) continue;
      runs.push([first, first + length - 1]);
      first += length - 1;
    }
    if (runs.length === 0) return [];

    const places = Array.from(text.matchAll(WORD), ({ index, 0: word }) => ({
      start: index,
      end: index + word.length,
    }));
    const breaksAfter = (index: number): boolean => {
      const [left, right] = [places[index], places[index + 1]];
      return !left || !right || SENTENCE_BREAK.test(text.slice(left.end, right.start));
    };
    return runs.map(([first, last]) => ({
      start: places[first]?.start as number,
      end: places[last]?.end as number,
      standsAlone: breaksAfter(first - 1) && breaksAfter(last),
    }));
  }

  cutFrom(text: string, which: (quotation: Quotation) => boolean = () => true): string {
    let [left, from] = ["", 0];
    for (const { start, end } of this.foundIn(text).filter(which)) {
      left += text.slice(from, start) + PURGED;
      from = end;
    }
    return left + text.slice(from);
  }
}
