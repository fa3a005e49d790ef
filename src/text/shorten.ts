// At about four bytes a token, in English and in CJK alike, these need no tokenizer.
const ABSTRACT_BYTES = 400;
const OVERVIEW_BYTES = 2000;

function lastEnd(text: string, boundary: RegExp): number {
  let end = 0;
  for (const match of text.matchAll(boundary)) end = match.index + match[0].length;
  return end;
}

/** The start of a text within a size, cut after a sentence or else a word, and marked with "…". */
export function shorten(text: string, maxBytes: number): string {
  if (Buffer.byteLength(text) <= maxBytes) return text;
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(Math.max(0, maxBytes - 4)));
  const head = text.slice(0, read);
  const cuts = [lastEnd(head, /[.!?](?=\s)|[。！？\n]/g), lastEnd(head, /\s/g)];
  const cut = cuts.find((end) => end >= head.length / 2) ?? head.length;
  return `${head.slice(0, cut).trimEnd()} …`;
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

export interface Tiers {
  content: string;
  overview: string;
  abstract: string;
}

/** Fills in the tiers that were not given. */
export function tiersOf(text: { content: string; overview?: string | null; abstract?: string | null }): Tiers {
  const overview = text.overview ?? shorten(text.content, OVERVIEW_BYTES);
  return { content: text.content, overview, abstract: text.abstract ?? shorten(oneLine(overview), ABSTRACT_BYTES) };
}
