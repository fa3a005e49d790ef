// What a route gets of a request: its caller, and its JSON body within the limits.
import type { HttpBindings } from "@hono/node-server";
import type { Context } from "hono";
import type { CallContext, Identity } from "../../model/access.ts";
import { messageOf, TenaxError } from "../../model/errors.ts";
import { formatBytes, LIMITS } from "../../model/limits.ts";
import { decodeUtf8 } from "../../providers/files/decode.ts";
import type { Tenax } from "../client.ts";
import { Refusal } from "./errors.ts";

/** Room for any envelope around the deepest metadata. The operation applies the exact limit. */
const DEEPEST = 2 * LIMITS.metadataDepth;
/** Likewise, a list of digits that fills the largest metadata. */
const WIDEST = LIMITS.metadataBytes / 2;
const MOST_VALUES = 500_000;
const JSON_TYPE = /^application\/(?:[\w.-]+\+)?json *(?:;|$)/i;

function refuseIfOversize(bytes: number, most: number): void {
  if (bytes <= most) return;
  const limit = formatBytes(most);
  throw new TenaxError("limit_exceeded", `The request is past the limit of ${limit}. Send it in parts.`);
}

async function bytesOf({ req }: Context, most: number): Promise<Uint8Array> {
  const declared = req.header("Content-Length");
  refuseIfOversize(Number(declared ?? 0), most);
  try {
    if (declared !== undefined) return new Uint8Array(await req.arrayBuffer());
    const chunks: Uint8Array[] = [];
    let bytes = 0;
    // Cancelling would cut the connection before the refusal is sent.
    for await (const chunk of req.raw.body?.values({ preventCancel: true }) ?? []) {
      bytes += chunk.length;
      refuseIfOversize(bytes, most);
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  } catch (cause) {
    if (cause instanceof TenaxError) throw cause;
    throw new TenaxError("invalid_input", "The body broke off before its end. Send it again.", { cause });
  }
}

/** Before parsing and validation, which would spend seconds and much memory on millions of brackets or keys. */
function refuseIfSprawling(json: string, source: string): void {
  const refuse = (fault: string): never => {
    throw new TenaxError("limit_exceeded", `${source} ${fault}.`);
  };
  const outerWidths: number[] = [];
  let [width, values, isInText] = [0, 0, false];
  for (let at = 0; at < json.length; at++) {
    const character = json[at];
    if (character === '"') isInText = !isInText;
    else if (isInText) at += character === "\\" ? 1 : 0;
    else if (character === "]" || character === "}") width = outerWidths.pop() ?? 0;
    else if (character === "[" || character === "{" || character === ",") {
      if (character !== ",") {
        if (outerWidths.push(width) > DEEPEST)
          refuse(`is past the limit of ${LIMITS.metadataDepth} levels. Flatten it`);
        width = 0;
      }
      if (++width > WIDEST)
        refuse(`has a list or object far past the limit of ${LIMITS.bulkItems} items. Send them in parts`);
      if (++values > MOST_VALUES) refuse(`is past the limit of ${MOST_VALUES} values. Send it in parts`);
    }
  }
}

export function parseJson(json: string, source: string): unknown {
  refuseIfSprawling(json, source);
  try {
    return JSON.parse(json);
  } catch (cause) {
    throw new TenaxError("invalid_input", `${source} is not valid JSON: ${messageOf(cause)}.`, { cause });
  }
}

/** The request's JSON, of whatever type. No body counts as an empty object. */
export async function bodyOf(c: Context, mostBytes: number = LIMITS.requestBytes): Promise<unknown> {
  const bytes = await bytesOf(c, mostBytes);
  if (bytes.length === 0) return {};
  if (!JSON_TYPE.test(c.req.header("Content-Type") ?? ""))
    throw new Refusal(415, "invalid_input", "The body must be JSON. Send it with Content-Type: application/json.");
  if ((c.req.header("Content-Encoding") ?? "identity") !== "identity")
    throw new Refusal(415, "invalid_input", "The body has a Content-Encoding. Send it uncompressed.");
  return parseJson(decodeUtf8(bytes, "The body"), "The body");
}

export interface Caller {
  identity: Identity;
  context: CallContext;
}

/** What every route behind authentication has. */
export interface Served {
  Variables: {
    /** The memory as the request's caller may use it. All access rules are behind this. */
    tenax: Tenax;
  };
}

/** What Tenax's own routes have. */
export interface Native {
  /** Absent when the app is called without a socket. */
  Bindings: Partial<HttpBindings>;
  Variables: Served["Variables"] & { caller: Caller };
}
