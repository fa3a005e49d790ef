// Reads what a user pipes in or names with --file.
import { createReadStream } from "node:fs";
import { messageOf, TenaxError } from "../../model/errors.ts";
import { formatBytes, LIMITS } from "../../model/limits.ts";
import { withoutNulls } from "../../model/parse.ts";
import { decodeUtf8 } from "../../providers/files/decode.ts";

export interface InputFile {
  name: string;
  text: string;
}

/** Without a path, or with "-", reads stdin. */
export async function readInput(path: string | undefined, whenMissing: string): Promise<InputFile> {
  if (path === undefined && process.stdin.isTTY) throw new TenaxError("invalid_input", whenMissing);
  const fromStdin = path === undefined || path === "-";
  const name = fromStdin ? "The input" : path;
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    for await (const chunk of fromStdin ? process.stdin : createReadStream(path)) {
      bytes += chunk.length;
      if (bytes > LIMITS.requestBytes) break;
      chunks.push(chunk);
    }
  } catch (cause) {
    throw new TenaxError("not_found", `Cannot read ${name} (${messageOf(cause)}). Check the path.`, { cause });
  }
  if (bytes > LIMITS.requestBytes) {
    throw new TenaxError(
      "limit_exceeded",
      `${name} is past the limit of ${formatBytes(LIMITS.requestBytes)}. Split it.`,
    );
  }
  const text = decodeUtf8(Buffer.concat(chunks), name).replace(/\r\n?/g, "\n");
  if (!text.trim()) throw new TenaxError("invalid_input", `${name} is empty. ${whenMissing}`);
  return { name, text };
}

/** Decided by the file's extension, or by how the text starts: "[WIP] a note" is plain text. */
export function isJson({ name, text }: InputFile): boolean {
  return /\.(?:nd)?jsonl?$/i.test(name) || /^\s*(?:\{\s*["'“}]|\[\s*(?:[{"]|\]\s*$))/.test(text);
}

function parseJson(text: string, where: string): unknown {
  try {
    return JSON.parse(text);
  } catch (cause) {
    // The parser's message can quote the text, secrets and all.
    const position = /position (\d+)/.exec(messageOf(cause))?.[1];
    const line =
      position && text.includes("\n") ? ` on line ${text.slice(0, Number(position)).split("\n").length}` : "";
    throw new TenaxError(
      "invalid_input",
      `${where} is not valid JSON${line}. Nothing was saved; fix it and try again.`,
      { cause },
    );
  }
}

/** The items of a JSON list, of an object that holds the list under `key`, or of JSON Lines. */
export function recordsIn({ name, text }: InputFile, key: string): Record<string, unknown>[] {
  const lines = text.split("\n").map((line, index) => ({ line: line.trim(), where: `${name}, line ${index + 1},` }));
  const filled = lines.filter(({ line }) => line);
  const values = /^\{.*\}$/s.test(filled[0]?.line ?? "")
    ? filled.map(({ line, where }) => parseJson(line, where))
    : [parseJson(text, name)];
  const wrapsList = (value: unknown): value is Record<string, unknown> =>
    typeof value === "object" && value !== null && Object.keys(value).join() === key;
  return values
    .flatMap((value) => (wrapsList(value) ? value[key] : value))
    .map((item) => (typeof item === "object" && item !== null ? withoutNulls(item) : { content: item }));
}
