// A transcript that is one JSON document, written whole each time: an export, or an older client's.
import { readFileSync, statSync } from "node:fs";
import type { Step, Watermark } from "../model/conversation.ts";
import { TenaxError } from "../model/errors.ts";
import { fingerprint } from "../model/ids.ts";
import { formatBytes } from "../model/limits.ts";
import { decodeUtf8 } from "../providers/files/decode.ts";
import { type Fields, parseFields } from "../util/json.ts";
import type { Batch } from "./transcript.ts";

const LARGEST_DOCUMENT = 32 * 1024 * 1024;
const BATCH_STEPS = 50;

export function isDocument(path: string): boolean {
  return /\.json$/i.test(path);
}

/** Empty while it is half written. */
export function documentAt(path: string): Fields {
  if (statSync(path).size <= LARGEST_DOCUMENT) return parseFields(decodeUtf8(readFileSync(path), path)) ?? {};
  const limit = formatBytes(LARGEST_DOCUMENT);
  throw new TenaxError(
    "limit_exceeded",
    `${path} is past the limit of ${limit} for a transcript in one JSON document.`,
  );
}

/** For steps that are all at hand. The watermark counts them. */
export function* batchesOf(steps: readonly Step[], last: Watermark | undefined): Generator<Batch> {
  const sealAt = (through: number): string => fingerprint(JSON.stringify([steps[0], steps[through - 1]]));
  for (let from = last && last.seal === sealAt(last.through) ? last.through : 0; from < steps.length; ) {
    const through = Math.min(steps.length, from + BATCH_STEPS);
    const watermark = { through, from: through, seal: sealAt(through) };
    yield { steps: steps.slice(from, through), watermark, isFirst: from === 0 };
    from = through;
  }
}
