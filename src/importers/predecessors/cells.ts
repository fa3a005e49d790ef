// Reads the values in a predecessor's rows: text, lists, times and project names. A value that cannot be read, or that
// nobody asks for, ends up in the metadata.
import * as field from "../../model/fields.ts";
import { fingerprint } from "../../model/ids.ts";
import { LIMITS } from "../../model/limits.ts";
import { GLOBAL } from "../../model/namespace.ts";
import { lazy } from "../../util/lazy.ts";
import { Dates, isAmbiguous } from "../dates.ts";

const KEPT_LETTERS = 50;

const dates = new Dates(undefined);

/** A number is epoch milliseconds. A date whose day and month could change places is not guessed at. */
export function instantOf(value: unknown): string | undefined {
  if (typeof value !== "number") return value && !isAmbiguous(value) ? dates.read(value, "") : undefined;
  const iso: string | null = new Date(value).toJSON();
  return iso && /^\d{4}-/.test(iso) ? iso : undefined;
}

export type Row = Record<string, unknown>;

const MOST_USES = 2 ** 31 - 1;
const LEFT_OUT = "_leftOut";
const Metadata = lazy(field.metadata);

function parsed(value: unknown): unknown {
  try {
    return typeof value === "string" ? JSON.parse(value) : value;
  } catch {
    return undefined;
  }
}

/** An object, given as itself or as JSON. */
export function objectOf(value: unknown): Row | undefined {
  const found = parsed(value);
  return typeof found === "object" && found !== null && !Array.isArray(found) ? (found as Row) : undefined;
}

export function listOf(value: unknown): unknown[] {
  const found = parsed(value);
  return Array.isArray(found) ? found : [];
}

export function textOf(value: unknown): string | undefined {
  const text = typeof value === "number" ? String(value) : value;
  return typeof text === "string" && text.trim() !== "" ? text : undefined;
}

export function nameOf(value: unknown): string | undefined {
  const text = textOf(value);
  return text && field.name().safeParse(text).data;
}

/** Those of the values that can be names, each once. */
export function namesOf(values: readonly unknown[]): string[] {
  return [...new Set(values.flatMap((value) => nameOf(value) ?? []))].slice(0, LIMITS.labels);
}

export function textWithin(bytes: number, value: unknown): string | undefined {
  const text = textOf(value);
  return text && Buffer.byteLength(text) <= bytes ? text : undefined;
}

export function scoreOf(value: unknown): number | undefined {
  const number = Number(textOf(value));
  return number >= 0 && number <= 1 ? number : undefined;
}

export function choiceOf<Choice extends string>(choices: readonly Choice[], value: unknown): Choice | undefined {
  const word = textOf(value)?.trim().toLowerCase();
  return choices.find((choice) => choice === word);
}

/** Infinite for what is too deep to keep. */
function bytesOf(entries: Row): number {
  try {
    return Metadata.safeParse(entries).success ? Buffer.byteLength(JSON.stringify(entries)) : Infinity;
  } catch {
    return Infinity;
  }
}

/** Past the metadata limit the largest entries are dropped, and only their names are kept. */
function fitted(metadata: Row): Row {
  if (bytesOf(metadata) <= LIMITS.metadataBytes) return metadata;
  const sized = Object.entries(metadata).map(([key, value]) => ({ key, value, bytes: bytesOf({ [key]: value }) }));
  let room = LIMITS.metadataBytes - 2 * LIMITS.nameBytes * 4;
  const kept: [string, unknown][] = [];
  const leftOut: string[] = [];
  for (const { key, value, bytes } of sized.sort((a, b) => a.bytes - b.bytes || 0)) {
    room -= bytes;
    if (room >= 0) kept.push([key, value]);
    else leftOut.push(key);
  }
  return { ...Object.fromEntries(kept), [LEFT_OUT]: leftOut.join(", ").slice(0, LIMITS.nameBytes) };
}

export class Cells {
  readonly #unread: Map<string, unknown>;

  constructor(row: Row, derived: readonly string[] = []) {
    this.#unread = new Map(Object.entries(row).filter(([, value]) => (value ?? "") !== ""));
    for (const column of derived) this.#unread.delete(column);
  }

  read<Value>(column: string, reader: (value: unknown) => Value | undefined): Value | undefined {
    const value = this.#unread.has(column) ? reader(this.#unread.get(column)) : undefined;
    if (value !== undefined) this.#unread.delete(column);
    return value;
  }

  text(column: string): string | undefined {
    return this.read(column, textOf);
  }

  prose(column: string): string | undefined {
    return this.read(column, (value) => textWithin(LIMITS.memoryBytes, value));
  }

  name(column: string): string | undefined {
    return this.read(column, nameOf);
  }

  time(column: string): string | undefined {
    return this.read(column, instantOf);
  }

  score(column: string): number | undefined {
    return this.read(column, scoreOf);
  }

  count(column: string): number | undefined {
    return this.read(column, (value) => {
      const number = Number(textOf(value));
      return Number.isInteger(number) && number >= 0 ? Math.min(number, MOST_USES) : undefined;
    });
  }

  flag(column: string): boolean | undefined {
    return this.read(column, (value) =>
      typeof value === "boolean" ? value : { 0: false, 1: true }[choiceOf(["0", "1"], value) as "0" | "1"],
    );
  }

  choice<Choice extends string>(column: string, choices: readonly Choice[]): Choice | undefined {
    return this.read(column, (value) => choiceOf(choices, value));
  }

  object(column: string): Row {
    return this.read(column, objectOf) ?? {};
  }

  /** A list, as itself, as JSON, as broken JSON or with commas. */
  tags(column: string): string[] {
    const raw = this.#unread.get(column);
    const list = parsed(raw);
    const text = textOf(raw);
    const loose = /^\s*["[]/.test(text ?? "") ? text?.replace(/["'[\]]/g, "") : text;
    const given = Array.isArray(list) ? list : (loose?.split(",").filter(textOf) ?? [raw]);
    if (given.length <= LIMITS.labels && given.every(nameOf)) this.#unread.delete(column);
    return namesOf(given);
  }

  /** Call this last, after every other field has been read. */
  metadata(own: Row = {}): Row | undefined {
    const entries = [...this.#unread, ...Object.entries(own)].filter(([, value]) => value !== undefined);
    return entries.length > 0 ? fitted(Object.fromEntries(entries)) : undefined;
  }
}

/** Names that Tenax would read as its global namespace, as an id, or as another person's namespace. */
const RESERVED = new RegExp(`^(?:${GLOBAL}$|~|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$)`, "i");

/** The namespace for another system's project. Names that differ there differ here. */
export function namespaceFor(project: string): string {
  const wanted = RESERVED.test(project) ? `project-${project}` : project;
  if (nameOf(wanted) === wanted) return wanted;
  const letters = [...wanted.slice(0, 2 * KEPT_LETTERS).replace(/[^\p{L}\p{N}]+/gu, "-")].slice(0, KEPT_LETTERS);
  return `${letters.join("").normalize("NFC")}-${fingerprint(JSON.stringify(project)).slice(0, 6)}`;
}

export interface End {
  key: string;
  namespace: string;
}

/** A link to a global memory is held by the project at its other end. */
export function holderOf(source: { namespace: string }, target: { namespace: string }): string {
  return source.namespace === GLOBAL ? target.namespace : source.namespace;
}
