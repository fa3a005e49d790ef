import { TenaxError } from "../model/errors.ts";

/** Decodes a user's file, dropping a byte order mark. */
export function decodeUtf8(bytes: Uint8Array, source: string): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch (cause) {
    throw new TenaxError("invalid_input", `${source} is not UTF-8 text. Save it as UTF-8 and try again.`, { cause });
  }
}
