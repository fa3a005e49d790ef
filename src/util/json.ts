// Reads JSON of unknown shape. A field of an unexpected type reads as empty.

export type Fields = Record<string, unknown>;

/** What is no object has no fields. */
export function fieldsOf(value: unknown): Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value) ? (value as Fields) : {};
}

export function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return value && typeof value === "object" ? Object.values(value).flatMap(stringsIn) : [];
}

export function mapStrings(value: unknown, change: (text: string) => string): unknown {
  if (typeof value === "string") return change(value);
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change));
  if (!value || typeof value !== "object") return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapStrings(item, change)]));
}

export function stringOf(value: unknown): string {
  return typeof value === "string" ? value : "";
}

export function recordsOf(value: unknown): Fields[] {
  return Array.isArray(value) ? value.map(fieldsOf) : [];
}

export function parseFields(json: unknown): Fields | undefined {
  try {
    const value = JSON.parse(stringOf(json));
    return value === fieldsOf(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** The text of a message that is a string or a list of parts. Images and other attachments have none. */
export function textsOf(content: unknown): string[] {
  return typeof content === "string" ? [content] : recordsOf(content).flatMap(({ text }) => stringOf(text) || []);
}

export function timeOf(value: unknown): string | undefined {
  const date = new Date(typeof value === "number" ? value : stringOf(value));
  return date.getUTCFullYear() >= 2000 && date.getUTCFullYear() <= 9999 ? date.toISOString() : undefined;
}
