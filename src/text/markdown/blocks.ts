// Parses Markdown into blocks in linear time, and gives their text.
import type { Nodes, RootContent } from "mdast";
import { fromMarkdown, type Options } from "mdast-util-from-markdown";
import { TenaxError } from "../../model/errors.ts";

export interface Statement {
  /** The headings, lead-ins and parent bullets above it, outermost first. */
  context: string[];
  text: string;
}

/** At four bytes a character, this and the longest context still fit in one memory. */
const PARTS = /[\s\S]{1,15000}(?:\s|$)|[\s\S]{1,15000}/gu;
const LABEL_START = /^[\s\S]{0,160}/u;
const MOST_LABELS = 6;
const WINDOW = 4096;
/** A window cannot end inside a bullet or a quote. */
const MOST_NESTED_LINES = 1000;
/** The parser's time grows with the square of the depth, so markers past these are read as text. */
const DEEPEST = /^(?:[ \t]*(?:>|(?:[-*+]|\d{1,9}[.)])[ \t])){20}[ \t]*\d{0,9}(?=[>*+.)-])/gm;
const FRONT_MATTER = /^(---|\+\+\+)[ \t]*\n(?=\S)[\s\S]*?\n(?:\1|\.\.\.)[ \t]*(?:\n|$)/;
const CODE_OR_BOLD = /(`[^`]{1,500}`)|\*\*(?=\S)([^*]{1,500})\*\*/g;
const CODE_OR_COMMENT = /`[^`]{1,500}`|<!--[\s\S]*?(?:(-->)|$)/g;
const TABLE_RULE = /^(?=.*\|)(?=.*-)[ |:-]+$/;
/** Links, tags and emphasis stay as typed, so `__init__.py` survives. Matching them up is also quadratic at worst. */
const AS_TYPED = {
  disable: { null: ["attention", "labelStartImage", "labelStartLink", "labelEnd", "autolink", "htmlText"] },
};
/**
 * A mark that starts nothing, such as the "_" in a name, gets a token of its own with the rest of its word. The parser
 * would otherwise join it to its neighbours, each time at the cost of the whole paragraph, and a long table would take
 * minutes.
 */
const LONE_MARKS: NonNullable<Options["extensions"]>[number] = {
  text: {
    null: {
      tokenize(effects, ok) {
        const rest: typeof ok = (code) => {
          if (code !== null && code > 0 && !" \\`&".includes(String.fromCharCode(code))) return take(code);
          effects.exit("htmlTextData");
          return ok(code);
        };
        const take: typeof ok = (code) => {
          effects.consume(code);
          return rest;
        };
        effects.enter("htmlTextData");
        return take;
      },
    },
  },
};
const NO_CODE_SPANS = { disable: { null: ["codeText"] } };
const MOST_SOUGHT = 200_000;

function parsedBlocks(window: string): RootContent[] {
  // Each of these may have the parser seek its match to the end of the window. Too many, and they stay as typed.
  const runs = window.match(/[^\s`] ?``+/g)?.length ?? 0;
  const extensions = [AS_TYPED, LONE_MARKS, ...(runs * window.length > MOST_SOUGHT ? [NO_CODE_SPANS] : [])];
  return fromMarkdown(window, { extensions }).children;
}

const withoutComments = (text: string): string =>
  text.replace(CODE_OR_COMMENT, (whole, closed) => (closed ? "" : whole));
export const saysSomething = (text: string): boolean => /[\p{L}\p{N}]/u.test(text);
export const leadsIn = (text: string): boolean => /[:：]$/.test(text);

export function tidy(text: string): string {
  const unbolded = text.replace(CODE_OR_BOLD, (_, code, bold) => code ?? bold);
  return unbolded.replace(/\s+/g, " ").trim();
}

export function inline(node: Nodes): string {
  if (node.type === "inlineCode") return `\`${node.value}\``;
  if (node.type === "html") return node.value.replace(/<!--[\s\S]*?(?:-->|$)/g, "");
  if ("children" in node) return withoutComments(node.children.map(inline).join(""));
  return "value" in node ? node.value : "\n";
}

export function label(text: string): string {
  const start = LABEL_START.exec(text)?.[0] ?? "";
  return start === text ? text.replace(/[:：.]$/, "") : `${start}…`;
}

/** To CommonMark a table is a paragraph. Each row is told with its columns' names. */
export function rowsOf(paragraph: string): string[] | undefined {
  const lines = paragraph.split("\n");
  const rule = lines.findIndex((line) => TABLE_RULE.test(line));
  if (rule < 1) return undefined;
  const cellsOf = (line = ""): string[] => line.replace(/^\|/, "").split("|").map(tidy);
  const names = cellsOf(lines[rule - 1]).map(label);
  const named = (cell: string, column: number): string[] =>
    cell ? [names[column] ? `${names[column]}: ${cell}` : cell] : [];
  const rows = lines.slice(rule + 1).map((line) => cellsOf(line).flatMap(named).join("; "));
  return [tidy(lines.slice(0, rule - 1).join(" ")), ...rows];
}

export function* stating(text: string, context: string[]): Generator<Statement> {
  for (const [part] of text.matchAll(PARTS))
    if (saysSomething(part)) yield { context: context.slice(-MOST_LABELS), text: part.trim() };
}

function refuseHuge(block: RootContent): void {
  const containers = block.type === "list" ? block.children : block.type === "blockquote" ? [block] : [];
  if (containers.every(({ position }) => !position || position.end.line - position.start.line < MOST_NESTED_LINES))
    return;
  const fault = `is past the limit of ${MOST_NESTED_LINES} lines, with all that is under it. Make it a heading.`;
  throw new TenaxError("limit_exceeded", `A bullet or quote ${fault}`);
}

/**
 * The parser's time grows with the square of a document's lists, so it gets a window at a time. The window's last block
 * or bullet may be cut short, and is where the next one starts.
 */
export function blocksOf(body: string): RootContent[] {
  const text = body.replace(DEEPEST, "$&\\");
  const blocks: RootContent[] = [];
  for (let start = 0, size = WINDOW; start < text.length; ) {
    const end = text.indexOf("\n", start + size) + 1 || text.length;
    const window = text.slice(start, end);
    const parsed = parsedBlocks(window);
    parsed.forEach(refuseHuge);
    const last = parsed.at(-1);
    const siblings = last?.type === "list" && last.children.length > 1 ? last.children : parsed;
    const cut = end < text.length ? siblings.pop()?.position?.start.offset : undefined;
    const done = cut === undefined ? window.length : window.lastIndexOf("\n", cut) + 1;
    for (const block of parsed) {
      const previous = blocks.at(-1);
      if (block.type === "list" && previous?.type === "list")
        for (const item of block.children) previous.children.push(item);
      else blocks.push(block);
    }
    start += done;
    size = done > 0 ? WINDOW : 2 * window.length;
  }
  return blocks;
}

/** With its fences. Empty where there is none. */
export function frontMatterOf(markdown: string): string {
  return FRONT_MATTER.exec(markdown.replace(/\r\n?/g, "\n"))?.[0].trimEnd() ?? "";
}

/** Without its front matter, and with plain line breaks. */
export function bodyOf(markdown: string): string {
  // Text pasted from a web page has no-break spaces after its hashes and dashes.
  return markdown.replace(/\r\n?/g, "\n").replaceAll("\u00a0", " ").replace(FRONT_MATTER, "");
}

/** A statement as one text: "People > Anna: prefers tea". */
export function spelledOut({ context, text }: Statement): string {
  return context.length > 0 ? `${context.join(" > ")}: ${text}` : text;
}
