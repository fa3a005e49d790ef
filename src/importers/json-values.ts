// Streams the values of a JSON or JSON Lines file, with comments allowed.
import { readFileSync, statSync } from "node:fs";
import { JSONParser, TokenType } from "@streamparser/json";
import { createScanner } from "jsonc-parser";
import { TenaxError } from "../model/errors.ts";
import { formatBytes, LIMITS } from "../model/limits.ts";
import { decodeUtf8, LONGEST_LINE } from "../providers/files/decode.ts";
import { cutShort, piecesOf, textLinesOf } from "./text.ts";

/** JSON without comments and trailing commas, and with every line where it was. */
function withoutComments(text: string): string {
  if (!/\/[/*]|,\s*[\]}]|\u00a0/.test(text)) return text;
  const scanner = createScanner(text.replaceAll("\u00a0", " "), true);
  const kept: string[] = [];
  let [end, comma] = [0, -1];
  for (scanner.scan(); scanner.getTokenOffset() < text.length; scanner.scan()) {
    const token = text.slice(scanner.getTokenOffset(), scanner.getPosition());
    if (comma >= 0 && (token === "]" || token === "}")) kept[comma] = "";
    if (scanner.getTokenOffset() > end) kept.push(text.slice(end, scanner.getTokenOffset()).replace(/[^\n]+/g, " "));
    comma = token === "," ? kept.length : -1;
    kept.push(token);
    end = scanner.getPosition();
  }
  return kept.join("");
}

export interface JsonLine {
  line: number;
  value: unknown;
  /** Why there is no value, as in "is not valid JSON". */
  fault?: string;
}

/** A fence is left over from an agent's answer. */
export const BLANK_OR_COMMENT = /^\s*(?:$|#|\/\/|```)/;

/** Undefined where it is not JSON, even with comments and trailing commas allowed. */
export function valueOfLine(text: string): unknown {
  for (const tidy of [String, withoutComments]) {
    try {
      return JSON.parse(tidy(text).trim().replace(/,$/, ""));
    } catch {
      // The parser's message can quote the text, secrets and all.
    }
  }
  return undefined;
}

/** Whether the text is the valid start of a value that goes on after it. */
export function opensOneDocument(text: string): boolean {
  const parser = new JSONParser({ paths: [], keepStack: false });
  parser.onValue = () => {};
  try {
    parser.write(withoutComments(text));
    return !parser.isEnded;
  } catch {
    return false;
  }
}

function parsed(text: string | undefined, line: number): JsonLine {
  if (text === undefined) return { line, value: undefined, fault: `is past the limit of ${formatBytes(LONGEST_LINE)}` };
  const value = valueOfLine(text);
  return value === undefined ? { line, value, fault: "is not valid JSON" } : { line, value };
}

/** Throws for a file that is cut short, and for a damaged line unless `lenient`, which gives that line a `fault`. */
export async function* jsonLinesOf(path: string, { lenient = false } = {}): AsyncGenerator<JsonLine> {
  for await (const { text, line, isEnded } of textLinesOf(path)) {
    if (text !== undefined && BLANK_OR_COMMENT.test(text)) continue;
    const read = parsed(text, line);
    if (read.fault && text !== undefined && !isEnded) throw cutShort(path, `inside line ${line}`);
    if (read.fault && !lenient) {
      const code = text === undefined ? "limit_exceeded" : "invalid_input";
      throw new TenaxError(code, `${path}, line ${line}, ${read.fault}. Fix it and try again.`);
    }
    yield read;
  }
}

export interface JsonValue {
  value: unknown;
  /** The key of the list that it is in. */
  list: string | undefined;
  /** Where it ends. */
  line: number;
}

const DEEPEST = 100;

/** Only a file that is small enough to have been typed can have comments, or a fence around it. */
function piecesOfJson(path: string): AsyncIterable<string> | string[] {
  if (statSync(path).size > LIMITS.requestBytes) return piecesOf(path);
  const text = decodeUtf8(readFileSync(path), path).replace(/(?<![^\n])```\w*/g, "");
  return [withoutComments(text)];
}

/** At depth 0 are the documents themselves, of which a file may have several; at 2, the items of an object's lists. */
export async function* jsonValuesOf(path: string, depth: 0 | 1 | 2): AsyncGenerator<JsonValue> {
  const parser = new JSONParser({ paths: [`$${".*".repeat(depth)}`], keepStack: false, separator: "" });
  const ready: JsonValue[] = [];
  let [line, nesting, pending] = [1, 0, 0];
  const pastLimit = (limit: string): TenaxError =>
    new TenaxError("limit_exceeded", `${path} has a value, at line ${line}, that is past the limit of ${limit}.`);
  parser.onToken = ({ token }) => {
    if (token === TokenType.RIGHT_BRACE || token === TokenType.RIGHT_BRACKET) nesting--;
    if ((token === TokenType.LEFT_BRACE || token === TokenType.LEFT_BRACKET) && ++nesting > DEEPEST)
      throw pastLimit(`${DEEPEST} levels`);
  };
  parser.onValue = ({ value, key, parent, stack }) => {
    pending = 0;
    if (depth < 2) ready.push({ value, list: undefined, line });
    else if (Array.isArray(parent)) ready.push({ value, list: String(stack[1]?.key), line });
    // An API's answer has one more object around its list.
    else if (Array.isArray(value)) for (const item of value) ready.push({ value: item, list: String(key), line });
  };
  for await (const piece of piecesOfJson(path)) {
    const bytes = Buffer.from(piece);
    for (let start = 0, end = 0; start < bytes.length; start = end) {
      end = bytes.indexOf(10, start) + 1 || bytes.length;
      pending += end - start;
      try {
        parser.write(bytes.subarray(start, end));
      } catch (cause) {
        if (cause instanceof TenaxError) throw cause;
        // The parser's message quotes the text, secrets and all.
        throw new TenaxError("invalid_input", `${path} is not valid JSON on line ${line}. Fix it and try again.`);
      }
      if (pending > LONGEST_LINE) throw pastLimit(formatBytes(LONGEST_LINE));
      if (bytes[end - 1] === 10) line++;
      if (ready.length > 0) yield* ready.splice(0);
    }
  }
  try {
    if (!parser.isEnded) parser.end();
  } catch {
    throw cutShort(path, "before its JSON does");
  }
  if (nesting > 0) throw cutShort(path, "before its JSON does");
  yield* ready;
}
