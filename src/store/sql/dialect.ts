// What each database must provide to the shared SQL store. The rest of this folder is SQL that both accept.
import type { CompiledQuery, Expression, Kysely, SqlBool } from "kysely";
import type { Viewer } from "../accounts.ts";
import type { Erasure } from "../erasure.ts";
import type { RawRow, Sizes } from "../maintenance.ts";
import type { Embedding, Entry, Neighbour, Partition, Posting } from "../search-index.ts";
import type { Store } from "../store.ts";
import type { EntryCache } from "./entry-cache.ts";
import type { Tables } from "./tables.ts";

/** A prime whose square is still an exact number. */
export const MODULUS = 67_108_859;

/** One token of the keyword index, with the count of its postings and their sum modulo `MODULUS`. */
export interface TokenChecksum {
  group: string;
  token: string;
  count: number;
  sum: number;
}

export interface RepairDialect {
  /** Gives the work one unchanging view, without holding up writers or this process's other calls. */
  snapshot<T>(work: (db: Database) => Promise<T>): Promise<T>;
  /** What the database finds wrong with itself. */
  verify(db: Database): Promise<string[]>;
  /** Builds the database's own indexes again. */
  reindex(): Promise<void>;
  parts(): Promise<Sizes["parts"]>;

  /** The keyword index is checked and rebuilt in groups: a namespace's id, or "" where it is one for all. */
  groupOf(namespaceId: string): string;
  tokensOf(namespaceId: string, entry: Entry): string[];
  checksums(db: Database): AsyncIterable<TokenChecksum[]>;
  /** From the entries, in one transaction. Searches use the old postings until it commits. */
  rebuildKeywords(group: string): Promise<void>;

  /** Of a row of `vectors`. Null where it only marks a removal. */
  readonly vectorDimensions: Expression<number | null>;
  readonly vectorBytes: Expression<number | null>;
  /** The vectors that have no entry, hide a missing one or are malformed, a page at a time. */
  badVectors(scope: Scope): AsyncIterable<{ key: number; model: string }[]>;
  postingsOf(db: Database, namespaceId: string, entry: Entry): Promise<RawRow[]>;
}

export type Database = Kysely<Tables>;

export const DEFAULT_LOCK_TIMEOUT_MS = 10_000;
/** The lock that migrations take. Any other is named by a namespace's id. */
export const SCHEMA_LOCK = "schema";

/** One namespace, seen through a connection or a transaction. */
export interface Scope {
  db: Database;
  dialect: Dialect;
  namespaceId: string;
  /** Absent for the store's own work, and for its only user. */
  viewer?: Viewer;
  /** Absent in a transaction, whose rows may yet be rolled back. */
  cache?: EntryCache;
}

export type VectorRow = Embedding & Pick<Entry, "key" | "shelf">;

export interface KeywordIndex {
  add(scope: Scope, entries: readonly Entry[]): Promise<void>;
  remove(scope: Scope, entry: Entry): Promise<void>;
  /** Each term's postings from its `start` to before `end`: all of them in rising order, or the highest `limit` first. */
  postings(
    scope: Scope,
    partition: Partition,
    terms: readonly { term: string; start: Posting }[],
    end: Posting,
    limit?: number,
  ): Promise<Posting[][]>;
  postingsFrom(scope: Scope, partition: Partition, prefix: string, limit: number): Promise<Posting[]>;
}

export interface VectorIndex {
  /** Takes one chunk of rows, which is never empty. Ignores a vector whose entry has one of that model already. */
  add(scope: Scope, rows: readonly VectorRow[]): Promise<void>;
  /** Takes out the entry's vectors, of every model, and returns them. */
  remove(scope: Scope, key: number): Promise<Embedding[]>;
  /** Leaves no row of the namespace. */
  clear(scope: Scope): Promise<void>;
  get(scope: Scope, model: string, keys: readonly number[]): Promise<Map<number, Float32Array>>;
  nearest(
    scope: Scope,
    partition: Partition,
    query: Embedding,
    limit: number,
    among?: readonly number[],
  ): Promise<Neighbour[]>;
  /** True for a row of `entries` that has no vector of the model. */
  isMissing(model: string): Expression<SqlBool>;
}

/** What a migration needs to be written once for both databases. */
export interface SchemaDialect {
  /** The type of a primary key that counts up and is never reused. */
  serialKey: string;
  /** Follows the definition of a table that is best stored in the order of its primary key. */
  clustered: string;
  /** Without it, a table must be made again to lose a constraint. */
  dropsConstraints: boolean;
  /** The statements that create this database's keyword and vector indexes. */
  searchIndexes: readonly string[];
  /** The statements that let plain SQL ask who may see what, where the database has stored functions. */
  accessFunctions: readonly string[];
  /** Gives a statement's `text` and `integer` columns the types that behave here as they do in SQLite. */
  adapt(statement: string): string;
  version(db: Database): Promise<number>;
  setVersion(db: Database, version: number): Promise<void>;
}

export interface BulkInsert {
  table: keyof Tables;
  columns: readonly string[];
  /** A column that a row lacks is null. */
  rows: readonly Record<string, unknown>[];
  /** The statement, given the `values` or `select` that yields the columns. */
  from(source: Expression<unknown>): CompiledQuery;
}

export interface Dialect extends Pick<Store, "describe" | "close"> {
  readonly schema: SchemaDialect;
  readonly keywords: KeywordIndex;
  readonly vectors: VectorIndex;
  /** In their order, by the quickest means that the database has. */
  insertRows(db: Database, insert: BulkInsert): Promise<void>;
  repair(): Promise<RepairDialect>;
  /** `column in (values)` with the list bound as one parameter, so that the statement can be reused. */
  among(column: string, values: readonly (string | number)[]): Expression<SqlBool>;
  /** Whether the text holds a match for a regular expression of letters and classes, such as `[^a-z]it`. */
  holds(text: Expression<unknown>, pattern: string): Expression<SqlBool>;
  space(): Promise<Space>;
  /** Runs work that only reads, and sees no later write. It holds no writer up. */
  snapshot<T>(work: (db: Database) => Promise<T>): Promise<T>;
  /** Runs the work in one transaction, for which others that name the same lock wait. */
  locked<T>(name: string, work: (transaction: Database) => Promise<T>): Promise<T>;
}

/** The part of erasing that differs between databases. */
export interface Space extends Pick<Erasure, "wipe" | "compact"> {
  /** Takes all of a namespace's entries out of the keyword index. */
  dropKeywords(scope: Scope): Promise<void>;
}
