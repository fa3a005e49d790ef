// Derives what the indexes should hold from the records, a page at a time.
import { setImmediate } from "node:timers/promises";
import { fingerprint } from "../../../model/ids.ts";
import type { StoredMemory } from "../../../model/memory.ts";
import type { Turn } from "../../../model/session.ts";
import { inPages } from "../../../util/async.ts";
import { type Entry, handoffEntries, memoryEntry, type NewEntry, turnEntries } from "../../search-index.ts";
import type { Database, Scope } from "../dialect.ts";
import { labelsOf } from "../memories.ts";
import { paged as pagesOf } from "../rows.ts";
import { ENTRY_COLUMNS } from "../search-index.ts";
import { toSession } from "../sessions.ts";
import type { Tables } from "../tables.ts";

/** Small, since one row may hold a megabyte. */
export const ROWS_PER_PAGE = 200;
const JSON_COLUMNS = ["tags", "entities", "files", "metadata", "sources", "stated", "fileMarks"] as const;

/** Lets the process's other work in between the pages. */
export async function* paged<Row>(read: (last: Row | undefined) => Promise<Row[]>): AsyncGenerator<Row[]> {
  for await (const page of pagesOf(read)) {
    yield page;
    await setImmediate();
  }
}

export type FiledEntry = Entry & { namespaceId: string };

/** In order of key. Without a namespace, all of them. */
export function entryPages(db: Database, namespaceId?: string): AsyncGenerator<FiledEntry[]> {
  const all = db.selectFrom("entries").select([...ENTRY_COLUMNS, "namespaceId"]);
  const entries = (namespaceId ? all.where("namespaceId", "=", namespaceId) : all).orderBy("key").limit(ROWS_PER_PAGE);
  return paged((last) => entries.where("key", ">", last?.key ?? -1).execute());
}

const COLUMNS = ["id", "status", "at", "fingerprint", "content", "abstract", "overview", ...JSON_COLUMNS] as const;

export interface Derived {
  entries: NewEntry[];
  labels: Tables["labels"][];
  /** The right ones, where another is stored. */
  fingerprints: { id: string; fingerprint: string }[];
  /** The ids of rows that nothing can be derived from. */
  unreadable: string[];
}

export const RECORD_TABLES = ["memories", "turns", "sessions"] as const;
export type RecordTable = (typeof RECORD_TABLES)[number];

/** The ids of the namespace's memories, turns or sessions. */
export async function* idPages({ db, namespaceId }: Scope, table: RecordTable): AsyncGenerator<string[]> {
  if (table === "sessions") {
    // No index has a namespace's sessions in order of id, so each page would sort them all.
    const sessions = await db.selectFrom("sessions").select("id").where("namespaceId", "=", namespaceId).execute();
    return yield* inPages(sessions.map(({ id }) => id));
  }
  const ids = db.selectFrom("memories").select("id").where("namespaceId", "=", namespaceId).orderBy("id");
  const turns = db.selectFrom("turns").select(["id", "session", "ref"]).where("namespaceId", "=", namespaceId);
  const pages: AsyncIterable<{ id: string }[]> =
    table === "memories"
      ? paged<{ id: string }>((last) =>
          ids
            .where("id", ">", last?.id ?? "")
            .limit(ROWS_PER_PAGE)
            .execute(),
        )
      : paged<Pick<Turn, "id" | "session" | "ref">>((last) =>
          turns
            .where((eb) => eb(eb.refTuple("session", "ref"), ">", eb.tuple(last?.session ?? "", last?.ref ?? "")))
            .orderBy("session")
            .orderBy("ref")
            .limit(ROWS_PER_PAGE / 4)
            .execute(),
        );
  for await (const page of pages) yield page.map(({ id }) => id);
}

export async function derive({ db, dialect, namespaceId }: Scope, table: RecordTable, ids: string[]): Promise<Derived> {
  const derived: Derived = { entries: [], labels: [], fingerprints: [], unreadable: [] };
  const among = dialect.among("id", ids);
  if (table === "turns") {
    const turns = await db.selectFrom("turns").selectAll().where(among).execute();
    return { ...derived, entries: turns.flatMap(turnEntries) };
  }
  if (table === "sessions") {
    const sessions = await db.selectFrom("sessions").selectAll().where(among).execute();
    return { ...derived, entries: handoffEntries(sessions.map(toSession)) };
  }
  const memories = db.selectFrom("memories").select(COLUMNS).where("namespaceId", "=", namespaceId);
  for (const row of await memories.where(among).execute()) {
    try {
      const lists = Object.fromEntries(JSON_COLUMNS.map((column) => [column, JSON.parse(row[column])]));
      const memory = Object.assign(row, lists) as unknown as StoredMemory;
      const [entry, labels] = [memoryEntry(memory), labelsOf(namespaceId, memory)];
      derived.entries.push(entry);
      derived.labels.push(...labels);
      const right = fingerprint(row.content);
      if (right !== row.fingerprint) derived.fingerprints.push({ id: row.id, fingerprint: right });
    } catch {
      derived.unreadable.push(row.id);
    }
  }
  return derived;
}

interface Misfiled {
  record: string;
  entries: NewEntry[];
  /** What the index has instead. */
  stored: FiledEntry[];
}

/** The records whose entries the index lacks or has otherwise. A turn that is waiting to be cut is not among them. */
export async function misfiled({ db, dialect, namespaceId }: Scope, entries: NewEntry[]): Promise<Misfiled[]> {
  const records = new Map<string, Misfiled>(entries.map(({ record }) => [record, { record, entries: [], stored: [] }]));
  for (const entry of entries) records.get(entry.record)?.entries.push(entry);
  const rows = db.selectFrom("entries").select([...ENTRY_COLUMNS, "namespaceId"]);
  for (const row of await rows.where(dialect.among("record", [...records.keys()])).execute())
    records.get(row.record)?.stored.push(row);
  const isSame = (stored: FiledEntry, entry: NewEntry | undefined): boolean =>
    stored.namespaceId === namespaceId &&
    ENTRY_COLUMNS.every((column) => column === "key" || stored[column] === entry?.[column]);
  return [...records.values()].filter(
    ({ entries, stored }) =>
      stored[0]?.pieces !== 0 &&
      (stored.length !== entries.length || !stored.every((row) => isSame(row, entries[row.piece]))),
  );
}

/** An entity's type is left out. It is a guess, which a later version may make otherwise. */
export function labelKey({ kind, folded, memoryId }: Tables["labels"]): string {
  return `${kind} ${memoryId} ${folded}`;
}

export function labelPages({ db, namespaceId }: Scope): AsyncGenerator<Tables["labels"][]> {
  const labels = db.selectFrom("labels").selectAll().where("namespaceId", "=", namespaceId);
  const first = labels.orderBy("kind").orderBy("folded").orderBy("memoryId").limit(ROWS_PER_PAGE);
  return paged((last) =>
    (last
      ? first.where((eb) =>
          eb(eb.refTuple("kind", "folded", "memoryId"), ">", eb.tuple(last.kind, last.folded, last.memoryId)),
        )
      : first
    ).execute(),
  );
}
