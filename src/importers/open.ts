// Recognises what `tenax import` is given, by its content. Its name only settles what the content leaves open.
import { basename, extname } from "node:path";
import { TenaxError } from "../model/errors.ts";
import { utf8Decoder } from "../providers/files/decode.ts";
import { historyFormatOf } from "./chats/history.ts";
import { conversationFilesIn } from "./chats/web-exports.ts";
import { csvSource, headerIn } from "./csv.ts";
import { Dates } from "./dates.ts";
import { CONTENT_NAMES } from "./fields.ts";
import { openJson } from "./json.ts";
import { openMarkdown } from "./markdown/source.ts";
import { PREDECESSOR_OPENERS } from "./predecessors/open.ts";
import { isReadableExport, readableItems } from "./readable.ts";
import type { ImportSource, ReadOptions } from "./source.ts";
import { headOf, statsOf } from "./text.ts";

const FORMATS =
  "Tenax imports its own exports, other memory tools' stores, chat histories, Markdown, JSON, JSON Lines and CSV.";
const AS_CSV = "Save it as CSV (UTF-8), and import that.";
const UNPACK = "Unpack it, and import what is inside.";

/** By their first bytes, in hex. */
const FOREIGN: [RegExp, string, string?][] = [
  [/^255044462d/, "a PDF"],
  [/^504b0304.*(?:786c2f|7370726561647368656574)/, "a spreadsheet", AS_CSV],
  [/^504b0304.*776f72642f/, "a Word document"],
  [/^504b0[35]0[46]/, "a zip archive", UNPACK],
  [/^d0cf11e0/, "an Office document", AS_CSV],
  [/^(?:1f8b|28b52ffd|fd377a585a|377abcaf)/, "compressed", UNPACK],
  [/^(?:89504e47|ffd8ff|474946383[79]61|52494646.{8}57454250)/, "an image"],
  [/^53514c69746520666f726d6174203300/, "a SQLite database, but not of a memory tool that Tenax knows"],
];
const COMMENTS = /^(?:\s+|(?:\/\/|#).*|\/\*[\s\S]*?\*\/){0,200}/;
/** "[WIP] a note" and "[a link](to.md)" are not. */
const OPENS_AS_JSON = /^(?:\{\s*(?:["'“}]|\/[/*]|$)|\[\s*(?:[{"]|\/[/*]|\]\s*$|$))/;

const refusal = (path: string, what: string, remedy = FORMATS): TenaxError =>
  new TenaxError("invalid_input", `${path} is ${what}. ${remedy}`);

function textIn(path: string, head: Buffer): string {
  const [, what, remedy] = FOREIGN.find(([signature]) => signature.test(head.toString("hex"))) ?? [];
  if (what) throw refusal(path, what, remedy);
  const text = utf8Decoder(path)(head, true);
  if (text.includes("\0"))
    throw refusal(path, "not UTF-8 text, or holds a NUL character", "Save it as UTF-8, without those.");
  if (!text.trim()) throw refusal(path, "empty", "There is nothing to import.");
  if (/^\s*<(?:!doctype|html|\?xml)/i.test(text)) throw refusal(path, "HTML or XML");
  return text;
}

async function openText(path: string, head: string, options: ReadOptions): Promise<ImportSource> {
  if (isReadableExport(head))
    return { format: "Tenax Markdown export", items: () => readableItems(path, new Dates(options.dateOrder)) };
  if (historyFormatOf(path, head)) return openMarkdown(path, options);
  const extension = extname(path).toLowerCase();
  const isNamed = (names: RegExp): boolean => names.test(extension);
  const isMarkdown = isNamed(/^\.(?:md[cx]?|markdown)$/);
  const start = isMarkdown ? head.trimStart() : head.replace(/^\s*```\w*/, "").replace(COMMENTS, "");
  if (OPENS_AS_JSON.test(start) || (isNamed(/json/) && /^(?:[[{]|".*"\s*$)/m.test(start.split("\n", 1)[0] ?? "")))
    return openJson(path, start.charAt(0), options);
  if (isMarkdown) return openMarkdown(path, options);
  const header = /^\|?[ :]*---[ :|-]*\|/m.test(head) ? undefined : headerIn(head);
  if (header && (header.known > 1 || header.row === 1 || isNamed(/sv$/))) return csvSource(path, header, options);
  if (isNamed(/sv$/))
    throw refusal(path, "a table without a column of memories", `Name one ${CONTENT_NAMES} in its header.`);
  if (isNamed(/json/)) throw refusal(path, "not valid JSON", "It should start with [ or {.");
  const isText = isNamed(/^(?:\.te?xt)?$/) && !head.startsWith("#!");
  if (isText && /^(?:#{1,6}|[-*+]) \S/m.test(head)) return openMarkdown(path, options);
  if (isText) throw refusal(path, "plain text", "To save each line as a memory, use `tenax save --lines --file`.");
  throw refusal(path, "of no format that Tenax knows");
}

/** An unpacked export of ChatGPT or Claude.ai, or else notes. */
async function openFolder(path: string, options: ReadOptions): Promise<ImportSource> {
  const parts: [name: string, source: ImportSource][] = [];
  for (const file of conversationFilesIn(path)) parts.push([basename(file), await openSource(file, options)]);
  if (!parts[0]) return openMarkdown(path, options);
  options.notify(`Of ${path}, only ${parts.map(([name]) => name).join(", ")} is read.`);
  return {
    format: parts[0][1].format,
    async *items() {
      for (const [name, source] of parts)
        for await (const item of source.items()) yield { ...item, position: `${name}, ${item.position}` };
    },
  };
}

export async function openSource(path: string, options: ReadOptions): Promise<ImportSource> {
  const stats = statsOf(path);
  // An input is read twice, which a pipe cannot be.
  if (!stats.isFile() && !stats.isDirectory())
    throw refusal(path, "not a file or a folder", "Save it to a file first.");
  const head = stats.isFile() ? await headOf(path) : undefined;
  for (const open of PREDECESSOR_OPENERS) {
    const source = await open(path, options);
    if (source) return source;
  }
  return head ? openText(path, textIn(path, head), options) : openFolder(path, options);
}
