// Reads front matter, and splits a file that has it above each of several memories, as mem0's export does.
import { frontMatterOf } from "../../text/markdown/blocks.ts";
import { linesWithFences } from "../../text/markdown/statements.ts";
import { type Fields, fieldsOf } from "../../util/json.ts";

const FIELD = /^([\p{L}_][\p{L}\p{N}_ -]{0,60}?) ?[:=](.*)$/u;
const RULE = /^---[ \t]*$/;
/** People write `tags: #a` and `globs: *.rs`, which to YAML are a comment and an alias. */
const MISTAKEN = /^([ \t]*(?:- |[\p{L}_][\p{L}\p{N}_ -]{0,60}: ))[ \t]*(#[^\s#].*|\*.*|\[#.*)$/gmu;

/** TOML, and YAML that is not valid, as far as each line can be read alone. */
function flatFieldsOf(source: string): Fields {
  const fields = new Map<string, string | string[]>();
  let last = "";
  for (const line of source.split("\n")) {
    const [, name, value = line.replace(/^\s*- /, "")] = FIELD.exec(line.trim()) ?? [];
    const text = value.trim().replace(/^(["'])(.*)\1$|(?:^|\s)#\s.*$/, "$2");
    const held = fields.get(last);
    if (name) last = name;
    if (name && !fields.has(name)) fields.set(name, text);
    else if (/^\s*- /.test(line) && (held === "" || Array.isArray(held))) fields.set(last, [...held, text]);
  }
  return Object.fromEntries(fields);
}

async function yamlFieldsOf(source: string): Promise<Fields | undefined> {
  const { parse } = await import("yaml");
  const quoted = source.replace(MISTAKEN, (_, start, value) => start + JSON.stringify(value.trim()));
  try {
    // Every value stays text, so that `1.10` and `007` are not read as numbers.
    const value = parse(quoted, { schema: "failsafe", customTags: ["null"], uniqueKeys: false, logLevel: "error" });
    // An alias can make a value contain itself.
    return value === fieldsOf(value) ? JSON.parse(JSON.stringify(value)) : undefined;
  } catch {
    return undefined;
  }
}

/** The fields under `metadata` count as the file's own, since Claude Code's memory files have their type there. */
export async function frontFieldsOf(markdown: string): Promise<Fields> {
  const front = frontMatterOf(markdown);
  const source = front.split("\n").slice(1, -1).join("\n");
  if (!source) return {};
  const fields = (front.startsWith("---") && (await yamlFieldsOf(source))) || flatFieldsOf(source);
  const { metadata, ...own } = fields;
  return metadata === fieldsOf(metadata) ? { ...fieldsOf(metadata), ...own } : fields;
}

/** A later block is front matter if it lies between two rules and names a field that the first one has. */
export function documentsIn(markdown: string): string[] {
  const front = frontMatterOf(markdown);
  if (!front.startsWith("---")) return [markdown];
  const names = new Set(front.split("\n").flatMap((line) => FIELD.exec(line)?.[1] ?? []));
  const lines = [...linesWithFences(markdown.replace(/\r\n?/g, "\n"))];
  const starts = [0];
  for (let index = front.split("\n").length; index < lines.length; index++) {
    const [line, isProse] = lines[index] as [string, boolean];
    if (!isProse || !RULE.test(line) || !names.has(FIELD.exec(lines[index + 1]?.[0] ?? "")?.[1] ?? "")) continue;
    let end = index + 1;
    while (FIELD.test(lines[end]?.[0] ?? "") || /^(?:\s+\S|- )/.test(lines[end]?.[0] ?? "")) end++;
    if (!RULE.test(lines[end]?.[0] ?? "")) continue;
    starts.push(index);
    index = end;
  }
  const texts = lines.map(([line]) => line);
  return starts.map((start, index) => texts.slice(start, starts[index + 1]).join("\n"));
}
