// Renders Markdown as React elements, so that nothing in a turn can become HTML or cause a request.
import MarkdownIt, { type Token } from "markdown-it";
import { createElement, Fragment, memo, type ReactNode } from "react";
import { Marked, type Terms } from "./marked.tsx";

/** A text past any of these is shown as it was typed. */
export const MOST_CHARACTERS = 50_000;
const MOST_TOKENS = 10_000;
/** Below the parser's own limit of 100, past which it drops text. */
const DEEPEST = 30;

// With these rules, "[1]: note" would vanish and "&lt;" would not read as it was typed.
const parser = new MarkdownIt({ html: false, linkify: true }).disable(["reference", "entity"]);
// Any other link stays text.
parser.validateLink = (url) => /^(?:https?:\/\/|mailto:)/i.test(url);
// "main.py" and "setup.sh" are files, not sites.
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false });

const attribute = (token: Token, name: string): string => String(token.attrGet(name) ?? "");

function link(href: string, children: ReactNode): ReactNode {
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}

function container(token: Token, children: ReactNode[]): ReactNode {
  const inside = createElement(Fragment, null, ...children);
  // The paragraphs of a tight list.
  if (token.hidden) return inside;
  switch (token.type) {
    case "link_open":
      return link(attribute(token, "href"), children.length > 0 ? inside : attribute(token, "href"));
    // A turn's headings are no part of the page's outline.
    case "heading_open":
      return <p className="markdown-heading">{inside}</p>;
    case "ordered_list_open":
      return <ol start={Number(token.attrGet("start") ?? 1)}>{inside}</ol>;
    case "table_open":
      return (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a wide table must scroll by keyboard
        <div className="markdown-table" tabIndex={0}>
          <table>{inside}</table>
        </div>
      );
    case "th_open":
    case "td_open":
      return createElement(token.tag, { "data-align": attribute(token, "style").split(":")[1] }, inside);
    default:
      return createElement(token.tag, null, inside);
  }
}

function leaf(token: Token, wanted: Terms): ReactNode {
  const text = <Marked text={token.content} wanted={wanted} />;
  switch (token.type) {
    case "inline":
      return render(token.children ?? [], wanted);
    case "softbreak":
    case "hardbreak":
      return <br />;
    case "hr":
      return <hr />;
    case "code_inline":
      return <code>{text}</code>;
    case "fence":
    case "code_block":
      return <pre>{text}</pre>;
    case "image":
      return link(attribute(token, "src"), <>Image: {token.content ? text : attribute(token, "src")}</>);
    default:
      return text;
  }
}

function render(tokens: readonly Token[], wanted: Terms): ReactNode {
  const open: { token: Token; siblings: ReactNode[] }[] = [];
  let nodes: ReactNode[] = [];
  for (const token of tokens) {
    if (token.nesting === 1) {
      open.push({ token, siblings: nodes });
      nodes = [];
    } else if (token.nesting === -1) {
      const { token: opening, siblings } = open.pop() as (typeof open)[number];
      siblings.push(container(opening, nodes));
      nodes = siblings;
    } else nodes.push(leaf(token, wanted));
  }
  return createElement(Fragment, null, ...nodes);
}

function tokensOf(text: string): Token[] | undefined {
  if (text.length > MOST_CHARACTERS) return undefined;
  const blocks = parser.parse(text, {});
  const all = blocks.flatMap((block) => [block, ...(block.children ?? [])]);
  return all.length <= MOST_TOKENS && all.every(({ level }) => level <= DEEPEST) ? blocks : undefined;
}

interface MarkdownProps {
  text: string;
  /** The terms to mark. */
  wanted: Terms;
  /** Shows it as it was typed. */
  isPlain: boolean;
}

export const Markdown = memo(function Markdown({ text, wanted, isPlain }: MarkdownProps): ReactNode {
  const tokens = isPlain ? undefined : tokensOf(text);
  return (
    <div className="markdown text">{tokens ? render(tokens, wanted) : <Marked text={text} wanted={wanted} />}</div>
  );
});
