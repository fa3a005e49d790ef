/** Splits prose at sentence ends and line breaks, leaving `file.ts`, `3.2` and "e.g." whole. */
export function sentencesOf(text: string): string[] {
  return text
    .split(/(?<=[.!?])(?<!\b(?:e\.g|i\.e|vs|Mr|Mrs|Ms|Dr|St)\.) +|(?<=[。！？])|\n/)
    .map((sentence) => sentence.trim())
    .filter(Boolean);
}
