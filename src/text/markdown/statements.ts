// Reads Markdown as statements that make sense alone: each bullet, paragraph or table row, with what it stands under.
import type { ListItem, RootContent } from "mdast";
import {
  blocksOf,
  bodyOf,
  inline,
  label,
  leadsIn,
  rowsOf,
  type Statement,
  saysSomething,
  stating,
  tidy,
} from "./blocks.ts";
import { isLabelBetweenItems, type LeadIn, leadInOf, parentLabel, stacked } from "./lead-ins.ts";

/** Called for each thing that is left out, with its kind as a plural. */
export type OnOmit = (what: string) => void;

const FENCE = /^\s*(`{3,}(?=[^`]*$)|~{3,})/;
const DETAILS = /(<details\b[^<>]{0,200}>|<\/details>|<summary\b[^<>]{0,200}>[\s\S]{0,1000}?<\/summary>)/i;
const TAG = /<\/?[a-z][^<>]{0,500}>/gi;
const MOST_SUMMARY_LINES = 10;

/** Each line, and whether it is outside fenced code. */
export function* linesWithFences(text: string): Generator<[line: string, isProse: boolean]> {
  let fence = "";
  for (const line of text.split("\n")) {
    const mark = FENCE.exec(line)?.[1];
    yield [line, !fence && !mark];
    if (mark) fence = !fence ? mark : line.trim() === mark && mark.startsWith(fence) ? "" : fence;
  }
}

/** Puts the blank lines where CommonMark needs them, to read a label or a summary as its writer meant it. */
function respaced(body: string, omit: OnOmit): string {
  const lines = [...linesWithFences(body)];
  const textAt = (index: number): string => lines[index]?.[0] ?? "";
  let summaryEnd = -1;
  const spaced = lines.map(([line, isProse], index) => {
    if (!isProse) return `${line}\n`;
    if (/^[^`]*<!--/.test(line)) omit("comments");
    if (/^\s*(?:<details[^<>]{0,200}>\s*)?<summary\b/i.test(line))
      summaryEnd =
        index + lines.slice(index, index + MOST_SUMMARY_LINES).findIndex(([each]) => /<\/summary>/i.test(each));
    if (index < summaryEnd) return `${line} `;
    if (index === summaryEnd || /^\s*<\/details>\s*$/i.test(line)) return `${line}\n\n`;
    return isLabelBetweenItems(textAt(index - 1), line, textAt(index + 1) || textAt(index + 2))
      ? `\n${line}\n`
      : `${line}\n`;
  });
  return spaced.join("");
}

type Block = RootContent | { type: "details" | "detailsEnd" } | { type: "summary" | "prose"; text: string };

/** Paragraphs and HTML become prose, with a block of its own for each tag of a <details>. */
function simplified(block: RootContent): Block[] {
  if (block.type !== "paragraph" && block.type !== "html") return [block];
  const pieces = block.type === "html" ? inline(block).split(DETAILS) : [inline(block)];
  return pieces.flatMap((piece): Block[] => {
    if (block.type === "paragraph") return piece.trim() ? [{ type: "prose", text: piece }] : [];
    if (/^<\/?details/i.test(piece)) return [{ type: piece.startsWith("</") ? "detailsEnd" : "details" }];
    const text = tidy(piece.replace(TAG, " "));
    return text ? [{ type: /^<summary/i.test(piece) ? "summary" : "prose", text }] : [];
  });
}

function kindOf(block: Block | undefined): "items" | "prose" | undefined {
  if (block?.type === "prose") return rowsOf(block.text) ? "items" : "prose";
  if (block?.type === "list" || block?.type === "code") return "items";
  return block?.type === "blockquote" || block?.type === "details" ? "prose" : undefined;
}

interface Section {
  depth: number;
  text: string;
  isUsed: boolean;
}

/** The headings and summaries above a block. A heading inside <details> closes nothing outside it. */
class Outline {
  readonly #scopes: Section[][] = [[]];
  readonly #omit: OnOmit;

  constructor(omit: OnOmit) {
    this.#omit = omit;
  }

  /** A summary has depth 0. */
  open(depth: number, text: string): void {
    const sections = this.#scopes.at(-1) as Section[];
    while ((sections.at(-1)?.depth ?? -1) >= depth) this.#drop(sections.splice(-1));
    if (saysSomething(text) || depth > 0) sections.push({ depth, text, isUsed: !saysSomething(text) });
  }

  enter(leadIns: string[]): void {
    if (this.#scopes.length < 20) this.#scopes.push(leadIns.map((text) => ({ depth: -1, text, isUsed: true })));
  }

  leave(): void {
    if (this.#scopes.length > 1) this.#drop(this.#scopes.pop() as Section[]);
  }

  use(): string[] {
    const sections = this.#scopes.flat();
    for (const section of sections) section.isUsed = true;
    return sections
      .map(({ text }) => text)
      .filter((text) => saysSomething(text) || /\p{Emoji_Presentation}/u.test(text));
  }

  end(): void {
    this.#drop(this.#scopes.flat());
  }

  #drop(sections: Section[]): void {
    for (const { isUsed } of sections) if (!isUsed) this.#omit("headings with nothing under them");
  }
}

function* fromItem({ children }: ListItem, context: string[], omit: OnOmit): Generator<Statement> {
  const own = children.flatMap((child) => {
    if (child.type === "code") return [child.value];
    return child.type === "paragraph" ? [tidy(inline(child))] : [];
  });
  const text = own.join("\n");
  const others = children.filter(({ type }) => type !== "paragraph" && type !== "code");
  const inner = others.length > 0 && saysSomething(text) ? [...context, parentLabel(tidy(text))] : context;
  const nested = [...fromBlocks(others, inner, omit)];
  // "Anna" or "To release:" only names what is under it.
  const isLabel = nested.length > 0 && text.length < 160 && (leadsIn(text) || text.split(" ").length <= 2);
  if (!isLabel) yield* stating(text, context);
  yield* nested;
}

function* fromBlocks(parsed: RootContent[], outer: string[], omit: OnOmit): Generator<Statement> {
  const [blocks, outline] = [parsed.flatMap(simplified), new Outline(omit)];
  let leadIns: LeadIn[] = [];
  /** The index of the block that the last lead-in stands directly above. */
  let governed = -1;
  let lastList = -1;
  /** The last lead-in has had its list, so a table or a quote after that is another matter. */
  const isSpent = (): boolean => lastList >= governed;
  const labels = (): string[] => leadIns.map(({ label }) => label);
  const context = (): string[] => [...outer, ...outline.use(), ...labels()];
  for (let index = 0; index < blocks.length; index++) {
    const [block, next] = [blocks[index] as Block, blocks[index + 1]];
    if (block.type === "list") {
      lastList = index;
      for (const item of block.children) yield* fromItem(item, context(), omit);
    } else if (block.type === "blockquote") {
      if (isSpent()) leadIns = [];
      yield* fromBlocks(block.children, context(), omit);
    } else if (block.type === "code") {
      if (context().length > 0) yield* stating(block.value, context());
      else omit("code blocks with no heading or text above them");
    } else if (block.type === "prose") {
      const [rows, text, follows] = [rowsOf(block.text), tidy(block.text), kindOf(next)];
      if (rows) {
        const [caption = "", ...rest] = rows;
        const own = leadInOf(caption, "items");
        const inner = own && caption ? stacked(leadIns, own, governed === index) : undefined;
        if (isSpent()) leadIns = inner?.slice(0, -1) ?? [];
        if (!own?.isOnlyLabel) yield* stating(caption, context());
        if (inner) [leadIns, governed] = [inner, index];
        for (const row of rest) yield* stating(row, context());
        continue;
      }
      const leadIn = follows && leadInOf(block.text, follows);
      const above = leadIn ? stacked(leadIns, leadIn, governed === index).slice(0, -1) : leadIns;
      leadIns = leadIn || governed === index ? above : [];
      if (next?.type === "code") yield* stating(`${text}\n${next.value}`, context());
      else if (!leadIn?.isOnlyLabel) yield* stating(text, context());
      leadIns = leadIn ? [...leadIns, leadIn] : [];
      if (next?.type === "code") index++;
      else if (leadIn) governed = index + 1;
    } else {
      if (block.type === "heading") outline.open(block.depth, label(tidy(inline(block))));
      else if (block.type === "summary") outline.open(0, parentLabel(block.text));
      else if (block.type === "details") outline.enter(governed === index ? labels() : []);
      else if (block.type === "detailsEnd") outline.leave();
      leadIns = [];
    }
  }
  outline.end();
}

/** In the order of the text, without the front matter. */
export function statementsIn(markdown: string, omit: OnOmit = () => {}): Statement[] {
  return [...fromBlocks(blocksOf(respaced(bodyOf(markdown), omit)), [], omit)];
}
