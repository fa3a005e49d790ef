// How 0.1.0 read Markdown. Like a migration, this never changes: it names the memories that a file gave then, so that
// importing the file again can correct them.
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

function* fromItem({ children }: ListItem, context: string[]): Generator<Statement> {
  const own = children.flatMap((child) => {
    if (child.type === "code") return [child.value];
    return child.type === "paragraph" ? [tidy(inline(child))] : [];
  });
  const text = own.join("\n");
  const inner = saysSomething(text) ? [...context, label(tidy(text))] : context;
  const nested = [
    ...fromBlocks(
      children.filter(({ type }) => type !== "paragraph"),
      inner,
    ),
  ];
  // "Anna" or "To release:" only names what is under it.
  const isLabel = nested.length > 0 && text.length < 160 && (leadsIn(text) || text.split(" ").length <= 2);
  if (!isLabel) yield* stating(text, context);
  yield* nested;
}

function* fromBlocks(blocks: RootContent[], outer: string[]): Generator<Statement> {
  let headings: { depth: number; text: string }[] = [];
  let leadIn: string[] = [];
  for (const [index, block] of blocks.entries()) {
    const context = [...outer, ...headings.map(({ text }) => text).filter(saysSomething), ...leadIn];
    const next = blocks[index + 1];
    leadIn = [];
    if (block.type === "heading") {
      const text = label(tidy(inline(block)));
      headings = [...headings.filter(({ depth }) => depth < block.depth), { depth: block.depth, text }];
    } else if (block.type === "list") {
      for (const item of block.children) yield* fromItem(item, context);
    } else if (block.type === "blockquote") {
      yield* fromBlocks(block.children, context);
    } else if (block.type === "html") {
      yield* stating(tidy(inline(block).replace(/<\/?[a-z][^<>]{0,500}>/gi, " ")), context);
    } else if (block.type === "paragraph") {
      const text = tidy(inline(block));
      const rows = rowsOf(inline(block));
      if (rows) for (const row of rows) yield* stating(row, context);
      else if (leadsIn(text) && next?.type === "code") yield* stating(`${text}\n${next.value}`, context);
      else if (leadsIn(text) && next?.type === "list" && !label(text).endsWith("…")) leadIn = [label(text)];
      else yield* stating(text, context);
    }
  }
}

export function firstVersionStatementsIn(markdown: string): Statement[] {
  return [...fromBlocks(blocksOf(bodyOf(markdown)), [])];
}
