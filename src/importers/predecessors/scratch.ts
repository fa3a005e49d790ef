// Maps that live on disk, for joining tables of any size. SQLite removes their file, even after a kill.

import { messageOf, TenaxError } from "../../model/errors.ts";
import { type Connection, loadBinding, release, type Statement } from "../../providers/system/sqlite.ts";

const PAGE = 200;

export interface DiskMap<Value> {
  get(key: string): Value | undefined;
  set(key: string, value: Value): void;
  /** In the order in which the keys were first set. */
  values(): Iterable<Value>;
}

export function noRoom(cause: unknown): TenaxError {
  const advice = "Make room there, or set TMPDIR (TEMP on Windows) to another folder.";
  return new TenaxError("store_unavailable", `Cannot write to the temporary folder (${messageOf(cause)}). ${advice}`, {
    cause,
  });
}

export class Scratch {
  readonly #connection: Connection = new (loadBinding().DatabaseSync)("");
  readonly #statements = new Map<string, Statement>();
  #tables = 0;

  constructor() {
    this.#connection.exec("pragma journal_mode = off; pragma cache_size = -16000; begin");
  }

  #statement(sql: string): (...parameters: unknown[]) => { place: number; value: string }[] {
    // Kept in one place, so that `close` can drop them all.
    this.#statements.set(sql, this.#connection.prepare(sql));
    return (...parameters) => {
      try {
        return (this.#statements.get(sql) as Statement).all(...parameters) as { place: number; value: string }[];
      } catch (cause) {
        throw noRoom(cause);
      }
    };
  }

  map<Value>(): DiskMap<Value> {
    const table = `map${this.#tables++}`;
    this.#statement(`create table ${table} (place integer primary key, key text unique, value text)`)();
    const get = this.#statement(`select value from ${table} where key = ?`);
    const set = this.#statement(
      `insert into ${table} (key, value) values (?, ?) on conflict do update set value = excluded.value`,
    );
    const after = this.#statement(`select place, value from ${table} where place > ? order by place limit ${PAGE}`);
    return {
      get: (key) => get(key).map(({ value }) => JSON.parse(value))[0],
      set: (key, value) => void set(key, JSON.stringify(value)),
      *values() {
        for (let page = after(0); page.length > 0; page = after(page.at(-1)?.place))
          for (const { value } of page) yield JSON.parse(value);
      },
    };
  }

  close(): Promise<void> {
    this.#statements.clear();
    return release(this.#connection);
  }
}
