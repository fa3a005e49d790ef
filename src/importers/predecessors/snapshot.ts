// Opens a private copy of a predecessor's SQLite file.

import { closeSync, constants, openSync, readSync, realpathSync, type Stats, statSync } from "node:fs";
import { chmod, copyFile, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, TenaxError } from "../../model/errors.ts";
import { type Connection, loadBinding, release, type Statement } from "../../providers/system/sqlite.ts";
import type { Row } from "./cells.ts";
import { noRoom } from "./scratch.ts";

const COPY = "source.db";
const PARTS = ["", "-wal", "-journal"];
const ATTEMPTS = 5;
const PAGE = 200;

export function unreadable(path: string, cause: unknown): TenaxError {
  return new TenaxError("invalid_input", `Cannot read ${path} (${messageOf(cause)}). Check that you may.`, { cause });
}

export function statsOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

export const isFile = (path: string): boolean => statsOf(path)?.isFile() ?? false;

/** The start of a file, one character to a byte. */
export function headOf(path: string): string {
  const bytes = Buffer.alloc(512);
  try {
    const file = openSync(path, "r");
    try {
      return bytes.toString("latin1", 0, readSync(file, bytes));
    } finally {
      closeSync(file);
    }
  } catch (cause) {
    throw unreadable(path, cause);
  }
}

export const isSqlite = (path: string): boolean => headOf(path).startsWith("SQLite format 3\0");

export function damaged(path: string, reason: string, cause?: unknown): TenaxError {
  const advice = "Copy it again, with its -wal file, or try `.recover` in sqlite3.";
  return new TenaxError("invalid_input", `${path} is damaged or cut short (${reason}). ${advice}`, { cause });
}

/** A write in the middle of the copying would tear the copy, so it is made again. */
async function copyAtRest(path: string, copy: string): Promise<void> {
  const state = (): string =>
    PARTS.map((part) => statsOf(path + part))
      .map((stats) => `${stats?.size} ${stats?.mtimeMs}`)
      .join();
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    await sleep(attempt * 100);
    const before = state();
    try {
      for (const part of PARTS) {
        await rm(copy + part, { force: true });
        if (!isFile(path + part)) continue;
        await copyFile(path + part, copy + part, constants.COPYFILE_FICLONE);
        await chmod(copy + part, 0o600);
      }
      if (state() === before) return;
    } catch (cause) {
      if ((cause as NodeJS.ErrnoException).code === "ENOSPC") throw noRoom(cause);
      if (state() === before) throw unreadable(path, cause);
    }
  }
  throw new TenaxError("store_locked", `${path} keeps changing. Stop the program that writes to it, and try again.`);
}

const quoted = (name: string): string => `"${name.replaceAll('"', '""')}"`;

/** Any column can hold any type. The driver throws at an integer past 2^53, and ends a text at its first NUL. */
function selected(column: string): string {
  const name = quoted(column);
  const bytes = `cast(${name} as blob)`;
  const text = `iif(instr(${bytes}, x'00'), ${bytes}, ${name})`;
  return `iif(typeof(${name}) = 'integer', 1.0 * ${name}, ${text}) as ${name}`;
}

function decoded(row: Row): Row {
  for (const [column, value] of Object.entries(row))
    if (value instanceof Uint8Array) row[column] = new TextDecoder().decode(value);
  return row;
}

/** Fails on Windows while the copy is open. */
const remove = (folder: string): Promise<void> => rm(folder, { recursive: true, force: true }).catch(() => undefined);

export class Snapshot {
  readonly #statements = new Map<string, Statement>();
  readonly #checked = new Set<string>();
  readonly path: string;
  readonly #folder: string;
  readonly #connection: Connection;

  private constructor(path: string, folder: string, connection: Connection) {
    this.path = path;
    this.#folder = folder;
    this.#connection = connection;
  }

  static async of(path: string): Promise<Snapshot> {
    if (!isSqlite(path)) throw damaged(path, "it does not begin as a SQLite database does");
    const { DatabaseSync } = loadBinding();
    const folder = await mkdtemp(join(tmpdir(), "tenax-import-")).catch((cause) => Promise.reject(noRoom(cause)));
    let snapshot: Snapshot | undefined;
    try {
      const copy = join(folder, COPY);
      // The -wal file is beside the database itself, not beside a link to it.
      await copyAtRest(realpathSync(path), copy);
      snapshot = new Snapshot(path, folder, new DatabaseSync(copy));
      snapshot.#all("pragma journal_mode = delete");
      return snapshot;
    } catch (error) {
      await snapshot?.close();
      throw error;
    } finally {
      // An open file stays readable once it is unlinked, so an interrupted import leaves no copy behind.
      await remove(folder);
    }
  }

  #all(sql: string, ...parameters: unknown[]): Row[] {
    try {
      const statement = this.#statements.get(sql) ?? this.#connection.prepare(sql);
      this.#statements.set(sql, statement);
      return statement.all(...parameters) as Row[];
    } catch (cause) {
      throw damaged(this.path, messageOf(cause), cause);
    }
  }

  /** None for a view or a virtual table, which could run without end. */
  #columnsOf(table: string): string[] {
    const isPlain = this.#all("select 1 from sqlite_master where type = 'table' and rootpage > 0 and name = ?", table);
    return isPlain.length > 0
      ? this.#all("select name from pragma_table_info(?)", table).map(({ name }) => `${name}`)
      : [];
  }

  has(table: string, ...columns: string[]): boolean {
    const present = this.#columnsOf(table);
    return present.length > 0 && columns.every((column) => present.includes(column));
  }

  /** A damaged table can give too few rows, with no error. */
  #check(table: string): void {
    if (this.#checked.has(table)) return;
    const verdict = String(this.#all(`pragma quick_check(${quoted(table)})`)[0]?.quick_check);
    if (verdict !== "ok") throw damaged(this.path, `${table}: ${verdict.split("\n").slice(0, 2).at(-1)}`);
    this.#checked.add(table);
  }

  /** None where the table is absent. */
  *rows(table: string, wanted: (column: string) => boolean = () => true): Iterable<[row: Row, position: string]> {
    const columns = this.#columnsOf(table).filter(wanted);
    if (columns.length === 0) return;
    this.#check(table);
    const select = `select cast(_rowid_ as text) as _place, ${columns.map(selected).join(", ")} from ${quoted(table)}`;
    const order = `order by _rowid_ limit ${PAGE}`;
    let page = this.#all(`${select} ${order}`);
    for (let number = 0; page.length > 0; ) {
      for (const { _place, ...row } of page) yield [decoded(row), `${table}, row ${++number}`];
      page = this.#all(`${select} where _rowid_ > cast(? as integer) ${order}`, page.at(-1)?._place);
    }
  }

  async close(): Promise<void> {
    this.#statements.clear();
    await release(this.#connection);
    await remove(this.#folder);
  }
}
