// Cuts a long turn into passages of whole sentences, and tidies one for quoting. The index stores the cuts, so a change
// to them needs a migration that cuts the turns again.
import { tellsOfReversal } from "./cues.ts";
import { terms } from "./terms.ts";

/** A turn up to this size is one passage. */
const WHOLE_TURN_BYTES = 520;
const PASSAGE_BYTES = 420;
/** A longer turn gets longer passages instead, since each costs a run of the embedding model. */
const MOST_PASSAGES = 200;

/** Offsets into a text. `stop` is exclusive. */
export interface Range {
  start: number;
  stop: number;
}

const SENTENCE_END =
  /(?<!\b(?:e\.g|i\.e|vs|Mr|Mrs|Ms|Dr|St)|^\W{0,8}\d{1,3})[.!?]["'”’)*]*[ \t]+|[。！？।؟][」』）”]*|\n\s*/gm;
/** A heading, or a line that ends in a colon, belongs with what follows it. */
const LEAD_IN = /^\s*#{1,6} .*\s*$|[:：][*_]*\s*$/;

/** The sentences and lines of a text, each with the space that follows it. Together they are the text. */
export function sentenceRanges(text: string): Range[] {
  const stops = [...text.matchAll(SENTENCE_END)].map(({ index, 0: end }) => index + end.length);
  if (stops.at(-1) !== text.length) stops.push(text.length);
  return stops.map((stop, index) => ({ start: stops[index - 1] ?? 0, stop }));
}

/** The text with each sentence, and the space that follows it, replaced. */
export function mapSentences(text: string, replace: (sentence: string) => string): string {
  return sentenceRanges(text)
    .map(({ start, stop }) => replace(text.slice(start, stop)))
    .join("");
}

/** Cuts what has no sentence ends, such as minified code, at a space where there is one. */
function* withinLength(text: string, { start, stop }: Range, length: number): Generator<Range> {
  while (stop - start > 2 * length) {
    const space = text.slice(start, start + length).lastIndexOf(" ");
    const cut = start + (space > length / 2 ? space + 1 : length);
    const splitsPair = (text.codePointAt(cut - 1) as number) > 0xffff;
    yield { start, stop: cut - Number(splitsPair) };
    start = cut - Number(splitsPair);
  }
  yield { start, stop };
}

/** The passages of a turn, in order. Together they are the text. */
export function passageRanges(text: string): Range[] {
  const total = Buffer.byteLength(text);
  if (total <= WHOLE_TURN_BYTES) return [{ start: 0, stop: text.length }];
  const size = Math.max(PASSAGE_BYTES, Math.ceil(total / MOST_PASSAGES));
  const bytesOf = (start: number, stop: number): number => Buffer.byteLength(text.slice(start, stop));
  const passages: Range[] = [];
  let [start, bytes] = [0, 0];
  /** Where the passage may end, which is never after a lead-in. */
  let end = 0;
  for (const sentence of sentenceRanges(text).flatMap((range) => [...withinLength(text, range, size)])) {
    const added = bytesOf(sentence.start, sentence.stop);
    if (bytes + added > size && bytesOf(start, end) >= size / 3) {
      passages.push({ start, stop: end });
      [start, bytes] = [end, bytesOf(end, sentence.start)];
    }
    bytes += added;
    if (bytes > size || !LEAD_IN.test(text.slice(sentence.start, sentence.stop))) end = sentence.stop;
  }
  const isScrap = passages.length > 0 && bytes < size / 4;
  return [
    ...passages.slice(0, isScrap ? -1 : undefined),
    { start: isScrap ? (passages.at(-1) as Range).start : start, stop: text.length },
  ];
}

/** An agent's announcement of its next step, or its praise for the last. */
const NARRATION =
  /^(?:(?:now|first|next|then|finally|so),? )?(?:let me|let's|i['’]ll|i will|i need to|i['’]m going to)\b|^(?:perfect|great|excellent|good|awesome|done|you['’]re (?:absolutely )?right)[.!]*$/i;

/** One that names what was asked about, or takes a change back, is kept: nothing else may tell of the attempt. */
export function isNarration(sentence: string, asked: ReadonlySet<string>): boolean {
  if (!NARRATION.test(sentence.trim()) || tellsOfReversal(sentence)) return false;
  return terms(sentence).filter((term) => asked.has(term)).length < 2;
}

/** Without the marks that only lay a text out, which cost tokens and say nothing. Indentation stays, for code. */
export function withoutLayout(text: string): string {
  return text
    .replace(/^[ \t]*(?:(?:```|~~~)[\w+#-]*|[-=_*|:+ \t]{3,})[ \t]*$/gm, "")
    .replace(/(?<![\w*/])\*\*(?=[^\s*/])([^*\n]+)\*\*(?![\w*])/g, "$1")
    .replace(/^#{2,6} +/gm, "")
    .replace(/[\u2500-\u259f][\u2500-\u259f ]*/g, " ")
    .replace(/(?<=\S)[^\S\n]+/g, " ")
    .split("\n")
    .flatMap((line) => line.trimEnd() || [])
    .join("\n")
    .trim();
}
