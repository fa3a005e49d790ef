import { findSecrets, isSecretField, type Range } from "./secrets.ts";

export const REDACTED = "[REDACTED]";

/** Tags may nest, and one that is never closed hides the rest of the text. */
function privateRanges(text: string): Range[] {
  const ranges: Range[] = [];
  let depth = 0;
  let start = 0;
  for (const tag of text.matchAll(/<(\/?)private(?:\s[^<>]{0,200})?>/gi)) {
    if (!tag[1]) {
      if (depth++ === 0) start = tag.index;
    } else if (depth > 0 && --depth === 0) {
      ranges.push([start, tag.index + tag[0].length]);
    }
  }
  return depth > 0 ? [...ranges, [start, text.length]] : ranges;
}

export async function redact(text: string): Promise<string> {
  const ranges = [...privateRanges(text), ...(await findSecrets(text))].sort((a, b) => a[0] - b[0]);
  let result = "";
  let position = 0;
  for (const [start, end] of ranges) {
    if (start >= position) result += text.slice(position, start) + REDACTED;
    position = Math.max(position, end);
  }
  return result + text.slice(position);
}

/** Redacts every string in a JSON value, its keys too. */
export async function redactDeep<T>(value: T, secret = false): Promise<T> {
  if (secret && (typeof value === "string" || typeof value === "number")) return REDACTED as T;
  if (typeof value === "string") return (await redact(value)) as T;
  if (Array.isArray(value)) return (await Promise.all(value.map((item) => redactDeep(item, secret)))) as T;
  if (typeof value !== "object" || value === null) return value;
  const entries = Object.entries(value).map(async ([key, child]) => [
    await redact(key),
    await redactDeep(child, (secret && /^(?:value|current|old|new|plain)/i.test(key)) || isSecretField(key)),
  ]);
  return Object.fromEntries(await Promise.all(entries));
}

export function isWhollyRedacted(text: string): boolean {
  return text.replaceAll(REDACTED, "").trim() === "";
}
