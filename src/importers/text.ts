// Reads a source's first bytes, and its text in pieces or lines.
import { createReadStream, type Stats, statSync } from "node:fs";
import { messageOf, TenaxError } from "../model/errors.ts";
import { LONGEST_LINE, utf8Decoder } from "../providers/files/decode.ts";

export function cutShort(path: string, where: string, remedy = "Copy or export it again."): TenaxError {
  return new TenaxError("invalid_input", `${path} is cut short: it ends ${where}. ${remedy}`);
}

export async function* piecesOf(path: string): AsyncGenerator<string> {
  const decode = utf8Decoder(path);
  for await (const chunk of createReadStream(path) as AsyncIterable<Buffer>) yield decode(chunk, true);
  try {
    decode();
  } catch {
    throw cutShort(path, "inside a character", "Copy it again, or save it as UTF-8.");
  }
}

export interface TextLine {
  /** Without its line break. Undefined past the limit. */
  text: string | undefined;
  line: number;
  isEnded: boolean;
}

/** A line ends in LF, CRLF or CR. */
export async function* textLinesOf(path: string): AsyncGenerator<TextLine> {
  let [text, bytes, line, endedInCr] = ["", 0, 0, false];
  const add = (part: string): void => {
    bytes += Buffer.byteLength(part);
    text = bytes > LONGEST_LINE ? "" : text + part;
  };
  const take = (isEnded: boolean): TextLine => {
    const whole = { text: bytes > LONGEST_LINE ? undefined : text, line: ++line, isEnded };
    [text, bytes] = ["", 0];
    return whole;
  };
  for await (const piece of piecesOf(path)) {
    // A CRLF may lie across two pieces.
    const parts = piece.slice(Number(endedInCr && piece.startsWith("\n"))).split(/\r\n?|\n/);
    endedInCr = piece.endsWith("\r");
    for (const [index, part] of parts.entries()) {
      if (index > 0) yield take(true);
      add(part);
    }
  }
  if (bytes > 0) yield take(false);
}

function unreadable(path: string, cause: unknown): TenaxError {
  const isMissing = /^(?:ENOENT|ENOTDIR)/.test(messageOf(cause));
  const fault = isMissing ? `There is no ${path}.` : `Cannot read ${path} (${messageOf(cause)}).`;
  return new TenaxError("not_found", `${fault} Check the path.`, { cause });
}

export function statsOf(path: string): Stats {
  try {
    return statSync(path);
  } catch (cause) {
    throw unreadable(path, cause);
  }
}

export async function headOf(path: string): Promise<Buffer> {
  try {
    for await (const chunk of createReadStream(path)) return chunk;
    return Buffer.alloc(0);
  } catch (cause) {
    throw unreadable(path, cause);
  }
}
