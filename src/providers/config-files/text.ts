// Adds and removes paragraphs and marked blocks in a text file, keeping its line ends.
import { type Editable, unfit } from "./draft.ts";

const START = "<!-- tenax:start -->";
const END = "<!-- tenax:end -->";

export function lineEndOf(text: string): string {
  return text.includes("\r\n") ? "\r\n" : "\n";
}

function withLineEnds(lines: string, text: string): string {
  return lines.replace(/\r?\n/g, lineEndOf(text));
}

/** The text keeps its final newline, or its lack of one. */
export function appendParagraph(text: string, paragraph: string): string {
  if (text === "") return `${paragraph}\n`;
  const end = text.length - (/\r?\n$/.exec(text)?.[0].length ?? 0);
  return text.slice(0, end) + withLineEnds(`\n\n${paragraph}`, text) + text.slice(end);
}

export function cutParagraph(text: string, start: number, end: number): string {
  if (start === 0) return text.slice(end).replace(/^(?:\r?\n){1,2}/, "");
  return text.slice(0, start).replace(/(?:\r?\n){1,2}$/, "") + text.slice(end);
}

function blockIn({ path, text }: Editable): { start: number; end: number } | undefined {
  const [start, end] = [text.indexOf(START), text.indexOf(END)];
  if (start < 0 && end < 0) return undefined;
  if (start < 0 || end < start || start !== text.lastIndexOf(START) || end !== text.lastIndexOf(END)) {
    throw unfit(path, `must have ${START} and ${END} once each, in that order`);
  }
  return { start, end: end + END.length };
}

export function putBlock(file: Editable, body: string): void {
  const [block, found, { text }] = [`${START}\n${body}\n${END}`, blockIn(file), file];
  file.text = found
    ? text.slice(0, found.start) + withLineEnds(block, text) + text.slice(found.end)
    : appendParagraph(text, block);
}

export function removeBlock(file: Editable): void {
  const found = blockIn(file);
  if (found) file.text = cutParagraph(file.text, found.start, found.end);
}
