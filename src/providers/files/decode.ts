// Decodes bytes as UTF-8, and splits a stream of them into lines.
import { createReadStream } from "node:fs";
import { TenaxError } from "../../model/errors.ts";

/** A longer line is an image or a dump. It is passed over without being held. */
export const LONGEST_LINE = 16 * 1024 * 1024;
const NEWLINE = 10;

/** For a user's file that is read in pieces: say whether more follow. It drops a byte order mark. */
export function utf8Decoder(source: string): (bytes?: Uint8Array, stream?: boolean) => string {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  return (bytes, stream = false) => {
    try {
      return decoder.decode(bytes, { stream });
    } catch (cause) {
      throw new TenaxError("invalid_input", `${source} is not UTF-8 text. Save it as UTF-8 and try again.`, { cause });
    }
  };
}

/** Decodes a user's file, dropping a byte order mark. */
export function decodeUtf8(bytes: Uint8Array, source: string): string {
  return utf8Decoder(source)(bytes);
}

export interface ByteLine {
  /** With its line break. Undefined past the limit. */
  bytes: Buffer | undefined;
  start: number;
  end: number;
  /** False for a last line that has no line break. */
  isEnded: boolean;
}

/** A small piece of a compressed file can stand for a great deal, all of which is held at once. */
const COMPRESSED_CHUNK_BYTES = 1024;

/** Node has Zstandard only from version 22.15. */
async function* decompressed(path: string, from: number): AsyncGenerator<Buffer> {
  const { Decompress } = await import("fzstd");
  const ready: Buffer[] = [];
  let toSkip = from;
  const stream = new Decompress((chunk) => {
    if (chunk.length > toSkip) ready.push(Buffer.from(chunk.subarray(toSkip)));
    toSkip = Math.max(0, toSkip - chunk.length);
  });
  const push = (bytes: Uint8Array, isLast: boolean): Buffer[] => {
    try {
      stream.push(bytes, isLast);
    } catch (cause) {
      throw new TenaxError("invalid_input", `${path} is not a whole Zstandard file.`, { cause });
    }
    return ready.splice(0);
  };
  for await (const chunk of createReadStream(path) as AsyncIterable<Buffer>) {
    for (let at = 0; at < chunk.length; at += COMPRESSED_CHUNK_BYTES)
      yield* push(chunk.subarray(at, at + COMPRESSED_CHUNK_BYTES), false);
  }
  yield* push(new Uint8Array(), true);
}

/** In a `.zst` file, offsets count the decompressed bytes. */
export async function* byteLinesOf(path: string, from = 0): AsyncGenerator<ByteLine> {
  let [start, end] = [from, from];
  let pieces: Buffer[] = [];
  const add = (piece: Buffer): void => {
    end += piece.length;
    if (end - start > LONGEST_LINE) pieces = [];
    else pieces.push(piece);
  };
  const line = (isEnded: boolean): ByteLine => {
    const whole = { bytes: pieces.length > 1 ? Buffer.concat(pieces) : pieces[0], start, end, isEnded };
    [start, pieces] = [end, []];
    return whole;
  };
  const chunks = path.endsWith(".zst") ? decompressed(path, from) : createReadStream(path, { start: from });
  for await (const chunk of chunks as AsyncIterable<Buffer>) {
    let taken = 0;
    for (let at = chunk.indexOf(NEWLINE); at >= 0; at = chunk.indexOf(NEWLINE, taken)) {
      add(chunk.subarray(taken, at + 1));
      taken = at + 1;
      yield line(true);
    }
    add(chunk.subarray(taken));
  }
  if (end > start) yield line(false);
}
