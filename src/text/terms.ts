// The one analyser. Both stores index exactly these terms, so changing it needs a migration that rebuilds the index.
import { stem } from "porter2";
import { BASE_FORMS, STOP_WORDS } from "./english.ts";

/** The only punctuation that a term can hold. */
export const TERM_PUNCTUATION = "./:@+#";

const MAX_TERM_LENGTH = 64;
const CACHED_STEMS = 20_000;
const LONGEST_COPIED = 12;

// Thai, kana, Han and Hangul: scripts in which a run of letters is not one word.
const UNSPACED = "\\u0e01-\\u0e4e\\u3041-\\u30fa\\u30fc\\u3400-\\u9fff\\uac00-\\ud7a3\\u{20000}-\\u{2fa1f}";
export const UNSPACED_RUN = new RegExp(`([${UNSPACED}]+)`, "u");
const HAN = /[\u3400-\u9fff\u{20000}-\u{2fa1f}]/u;

// Compiling Unicode classes takes milliseconds, which a short-lived process saves when its text is ASCII.
export const chunkPattern = (letter: string): RegExp =>
  new RegExp(`${letter}+(?:(?:[-_./@']+|::?)${letter}+)*(?:\\+\\+|#)?`, "gu");
const ASCII_CHUNK = chunkPattern("[A-Za-z0-9]");
let unicodeChunk: RegExp | undefined;

const CONTRACTION = /(?:ca|wo|ai)?n't$|'(?:s|re|ve|ll|d|m)$/i;
export const CASE_CHANGE = /(?<=[a-z0-9])(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/;
const PLAIN_WORD = /^[A-Za-z][a-z]*$/;
const ACRONYM = /^[A-Z]{2,}$/;

export function isAscii(text: string): boolean {
  return !/[\u0080-\uffff]/.test(text);
}

export function withoutAccents(text: string): string {
  if (isAscii(text)) return text;
  return text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .replaceAll("’", "'")
    .replaceAll("ß", "ss")
    .normalize("NFC");
}

/** Lower case without accents: the form in which names and labels are compared. */
export function fold(text: string): string {
  return withoutAccents(text).toLowerCase();
}

/** The runs of letters and digits, as they are written. */
export function wordsIn(text: string): string[] {
  return text.match(/[\p{L}\p{N}]+/gu) ?? [];
}

/** Most words come again and again, and looking one up takes a fraction of the time of stemming it. */
const stems = new Map<string, string>();

export function stemOf(word: string): string {
  const known = stems.get(word);
  if (known !== undefined) return known;
  const lower = word.toLowerCase().slice(0, MAX_TERM_LENGTH);
  if (!/^[a-z]+$/.test(lower)) return lower.toWellFormed();
  const stemmed = stem(BASE_FORMS.get(lower) ?? lower);
  if (stems.size >= CACHED_STEMS) stems.clear();
  // V8 copies a short substring, but a long one would keep its whole text alive.
  if (word.length <= LONGEST_COPIED) stems.set(word, stemmed);
  return stemmed;
}

function addWord(word: string, found: string[]): void {
  // In capitals, IT, US and NOT are names and operators rather than filler.
  if (word && (!STOP_WORDS.has(word.toLowerCase()) || (ACRONYM.test(word) && word !== "OK"))) found.push(stemOf(word));
}

/** `pickAcquirer`, `pick_acquirer` and `pick-acquirer` all give the joined word, then its parts. */
function addIdentifier(identifier: string, found: string[]): void {
  const parts = identifier.split(/[-_']+/).flatMap((part) => part.split(CASE_CHANGE));
  if (parts.length > 1) found.push(stemOf(parts.join("")));
  for (const part of parts) addWord(part, found);
}

/** A path, version or qualified name gives the whole, then each segment. */
function addChunk(written: string, found: string[]): void {
  if (PLAIN_WORD.test(written)) {
    addWord(written, found);
    return;
  }
  const chunk = written.replace(CONTRACTION, "").replace(/^v(?=\d+\.\d)/i, "");
  const segments = chunk.split(/[./:@]+/);
  if (segments.length > 1) found.push(stemOf(chunk.replace(/[-_']/g, "")));
  for (const segment of segments) addIdentifier(segment, found);
}

function addUnspaced(run: string, found: string[]): void {
  const characters = [...run];
  for (const [index, character] of characters.entries()) {
    // One Han character is often a whole word.
    if (characters.length === 1 || HAN.test(character)) found.push(character);
    const next = characters[index + 1];
    if (next) found.push(character + next);
  }
}

/** The searchable terms of a text, in order and with repeats. */
export function terms(text: string): string[] {
  const found: string[] = [];
  if (isAscii(text)) {
    for (const chunk of text.match(ASCII_CHUNK) ?? []) addChunk(chunk, found);
    return found;
  }
  unicodeChunk ??= chunkPattern("[\\p{L}\\p{N}\\p{M}]");
  // Emoji variation selectors count as marks, and would become terms.
  const pieces = withoutAccents(text).replaceAll("\ufe0f", "").split(UNSPACED_RUN);
  for (const [index, piece] of pieces.entries()) {
    if (index % 2 === 1) addUnspaced(piece, found);
    else for (const chunk of piece.match(unicodeChunk) ?? []) addChunk(chunk, found);
  }
  return found;
}

/** The share of their terms that two texts have in common (Jaccard). */
export function overlap(first: ReadonlySet<string>, second: ReadonlySet<string>): number {
  let shared = 0;
  for (const term of first) if (second.has(term)) shared++;
  return shared === 0 ? 0 : shared / (first.size + second.size - shared);
}
