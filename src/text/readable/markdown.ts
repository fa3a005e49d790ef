// Memories as Markdown, with the escapes that let it be read back. `tenax import` reads it back.
import type { Memory } from "../../model/memory.ts";

/** Nothing is markup inside one, and it reads better left as it is. */
const CODE_SPAN = "(?<!`)`[^`\\p{Cc}\\p{Bidi_Control}\\u2028\\u2029]{1,500}`(?!`)";
export const TITLE = "# Memories exported from Tenax";
/** A file without it was cut short. */
export const ENDING = "End of the export.";
export const BETWEEN_DETAILS = " · ";

// How text goes into Markdown without becoming markup, and how it comes out again. As little is escaped as can be.

const MARKUP = [
  "[\\\\`*[<~$]",
  "&(?=#|\\w{1,32};)",
  "(?<![\\p{L}\\p{N}])_|_(?![\\p{L}\\p{N}])",
  // What GitHub would make a link of.
  ":(?=//)|(?<=[wW]{3})\\.",
  // What would start a block.
  "^[#>+=:|-]|(?<=^\\d{1,9})[.)](?=\\s|$)",
].join("|");
const UNSEEN = "[\\p{Cc}\\p{Bidi_Control}\\u2028\\u2029]";
const IN_A_LINE = new RegExp(`(${CODE_SPAN})|(${MARKUP})|${UNSEEN}`, "gu");
/** A name also stands in a heading, and between the separators of a memory's details. */
const IN_A_NAME = new RegExp(`(${MARKUP}|#)|[·,]|${UNSEEN}`, "gu");
const ESCAPED = /\\([!-/:-@[-`{-~])|&#(\d{1,5});|`[^`]+`/g;

const entities = (text: string): string => text.replace(/./gs, (character) => `&#${character.charCodeAt(0)};`);

/** Space at either end would be dropped, or make a block of code. */
function keepingEnds(text: string, write: (inner: string) => string): string {
  const [start, inner] = [text.length - text.trimStart().length, text.trim()];
  return entities(text.slice(0, start)) + write(inner) + entities(text.slice(start + inner.length));
}

function escapedLine(line: string): string {
  return line.replace(IN_A_LINE, (whole, code, markup) => code ?? (markup ? `\\${markup}` : entities(whole)));
}

function escapedText(text: string): string {
  return keepingEnds(text, (inner) =>
    inner
      .split("\n")
      .map((line) => keepingEnds(line, escapedLine))
      .join("\n"),
  );
}

function escapedName(name: string): string {
  return name.replace(IN_A_NAME, (whole, markup) => (markup ? `\\${markup}` : entities(whole)));
}

export function unescaped(line: string): string {
  return line.replace(ESCAPED, (whole, markup, code) => markup ?? (code ? String.fromCharCode(Number(code)) : whole));
}

function readableTime(iso: string): string {
  const [day = "", clock = ""] = iso.slice(0, -1).split("T");
  return clock === "00:00:00.000" ? day : `${day} ${clock.replace(/(?::00)?\.000$/, "")} UTC`;
}

function detailsOf({ category, at, status, supersededBy, validUntil, pinned, visibility, tags, id }: Memory): string {
  const details = [
    escapedName(category),
    readableTime(at),
    status !== "active" && status,
    validUntil && `until: ${readableTime(validUntil)}`,
    supersededBy && `replaced by: ${escapedName(supersededBy)}`,
    pinned && "pinned",
    visibility === "private" && visibility,
    tags.length > 0 && `tags: ${tags.map(escapedName).join(", ")}`,
    `id: ${escapedName(id)}`,
  ];
  return details.filter(Boolean).join(BETWEEN_DETAILS);
}

function bulletOf(memory: Memory): string {
  // Two spaces end a line without ending its paragraph.
  const text = escapedText(memory.content)
    .replace(/(?<=[^\n])\n(?=[^\n])/g, "  \n")
    .replace(/\n(?=[^\n])/g, "\n  ");
  return `- ${text}\n  - ${detailsOf(memory)}\n`;
}

/** The memories come grouped by namespace. */
export async function* markdownOf(memories: AsyncIterable<Memory>): AsyncIterable<string> {
  yield `${TITLE}\n`;
  let namespace: string | undefined;
  for await (const memory of memories) {
    if (memory.namespace !== namespace) yield `\n## ${escapedName(memory.namespace)}\n\n`;
    namespace = memory.namespace;
    yield bulletOf(memory);
  }
  yield `\n${ENDING}\n`;
}
