import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { openSource } from "../../src/importers/open.ts";
import { temporaryFolder } from "../support/helpers.ts";

export function folderOf(files: Record<string, string | Buffer>) {
  const folder = temporaryFolder();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

export const fileOf = (name: string, content: string | Buffer) => join(folderOf({ [name]: content }), name);

export async function all<T>(values: AsyncIterable<T>) {
  const list: T[] = [];
  for await (const value of values) list.push(value);
  return list;
}

export async function read(path: string, dateOrder?: "dmy" | "mdy") {
  const notices: string[] = [];
  const source = await openSource(path, { dateOrder, notify: (line) => notices.push(line) });
  const items = await all(source.items()).finally(() => source.close?.());
  const records = items.flatMap((item) => ("record" in item ? [item.record] : []));
  const skipped = items.flatMap((item) => ("skipped" in item ? [`${item.position}: ${item.skipped}`] : []));
  const memories = records.filter((record) => record.kind === "memory");
  const conversations = items.flatMap((item) => ("conversation" in item ? [item.conversation] : []));
  const omitted: Record<string, number> = {};
  for (const item of items) if ("omitted" in item) omitted[item.omitted] = (omitted[item.omitted] ?? 0) + item.count;
  return {
    conversations,
    omitted,
    format: source.format,
    records,
    memories,
    texts: memories.map(({ content }) => content),
    skipped,
    notices,
  };
}

export const readText = (name: string, content: string | Buffer, dateOrder?: "dmy" | "mdy") =>
  read(fileOf(name, content), dateOrder);
