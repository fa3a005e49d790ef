// Lets Kysely drive one node:sqlite connection.

import { setTimeout } from "node:timers/promises";
import {
  type CompiledQuery,
  type DatabaseConnection,
  type Driver,
  type IdentifierNode,
  Kysely,
  type LimitNode,
  type QueryResult,
  SqliteAdapter,
  SqliteIntrospector,
  SqliteQueryCompiler,
} from "kysely";
import type { Connection, Statement } from "../../providers/system/sqlite.ts";
import { release } from "../../providers/system/sqlite.ts";
import type { Database } from "../sql/dialect.ts";
import { explain, isBusy, isCorrupt } from "./errors.ts";

const CACHED_STATEMENTS = 300;
const LONGEST_PAUSE_MS = 20;

// Kysely's CamelCasePlugin would change the names, but copies every query's tree, at a tenth of a command's time.
class SnakeCaseCompiler extends SqliteQueryCompiler {
  protected override compileUnwrappedIdentifier({ kind, name }: IdentifierNode): void {
    super.compileUnwrappedIdentifier({ kind, name: name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`) });
  }

  /** SQLite would plan the statement anew each time that a bare parameter is bound as its limit. */
  protected override visitLimit({ limit }: LimitNode): void {
    this.append("limit cast(");
    this.visitNode(limit);
    this.append(" as integer)");
  }
}

const inCamelCase = (column: string): string => column.replace(/_(\w)/g, (_, letter: string) => letter.toUpperCase());

/** Takes its rows as arrays: for objects, the binding makes each column's name again for every row. */
class Prepared {
  readonly #statement: Statement;
  #names: string[] = [];

  constructor(statement: Statement) {
    this.#statement = statement;
    statement.setReturnArrays(true);
  }

  all(parameters: readonly unknown[]): unknown[] {
    return (this.#statement.all(...parameters) as unknown[][]).map((values) => {
      // A migration can add a column to a `select *`.
      if (values.length !== this.#names.length)
        this.#names = this.#statement.columns().map(({ name }) => inCamelCase(name));
      const row: Record<string, unknown> = {};
      for (let i = 0; i < values.length; i++) row[this.#names[i] as string] = values[i];
      return row;
    });
  }
}

/** SQLite has no arrays, so a list is bound as JSON. */
const bindable = (value: unknown): unknown => (Array.isArray(value) ? JSON.stringify(value) : value);

type RepeatedQuery = CompiledQuery & { parameterSets?: Iterable<readonly unknown[]> };

/** Runs a statement once for each set of parameters, passing through Kysely only once. */
export async function executeMany(
  db: Database,
  query: CompiledQuery,
  parameterSets: Iterable<readonly unknown[]>,
): Promise<void> {
  const repeated: RepeatedQuery = { ...query, parameterSets };
  await db.executeQuery(repeated);
}

export interface Hooks {
  beforeCommit?(): void;
  /**
   * For a database that can start afresh. It is asked between transactions, and with the error when a statement finds
   * corruption. It closes the connection and returns another, or returns nothing to go on with this one.
   */
  reconnect?(damage?: unknown): Promise<Connection> | undefined;
}

class SqliteDriver implements Driver, DatabaseConnection {
  #connection: Connection;
  readonly #path: string;
  readonly #lockTimeoutMs: number;
  readonly #hooks: Hooks;
  readonly #statements = new Map<string, Prepared>();
  /** Callers take turns on the connection, so that no query lands inside another's transaction. */
  #queue: Promise<void> = Promise.resolve();
  #release: () => void = () => {};
  /** Callers that have given up their turn while they wait for a lock. */
  readonly #aside = new Set<Promise<unknown>>();

  constructor(connection: Connection, path: string, lockTimeoutMs: number, hooks: Hooks) {
    this.#hooks = hooks;
    this.#connection = connection;
    this.#path = path;
    this.#lockTimeoutMs = lockTimeoutMs;
  }

  async init(): Promise<void> {}

  acquireConnection(): Promise<DatabaseConnection> {
    return new Promise((acquired) => {
      this.#queue = this.#queue.then(
        () =>
          new Promise((done) => {
            this.#release = done;
            acquired(this);
          }),
      );
    });
  }

  async releaseConnection(): Promise<void> {
    this.#release();
  }

  /** Immediate, because a transaction that reads first cannot wait for the write lock later. */
  async beginTransaction(): Promise<void> {
    await this.#run("begin immediate");
  }

  async commitTransaction(): Promise<void> {
    this.#hooks.beforeCommit?.();
    await this.#run("commit");
  }

  async rollbackTransaction(): Promise<void> {
    // On a full disk SQLite has rolled back already.
    if (this.#connection.isTransaction) await this.#run("rollback");
  }

  async destroy(): Promise<void> {
    do await Promise.all([...this.#aside]).then(() => this.#queue);
    while (this.#aside.size > 0);
    this.#statements.clear();
    await release(this.#connection);
  }

  async executeQuery<Row>({ sql, parameters, parameterSets }: RepeatedQuery): Promise<QueryResult<Row>> {
    if (!parameterSets) return { rows: (await this.#run(sql, parameters.map(bindable))) as Row[] };
    for (const each of parameterSets) await this.#run(sql, each);
    return { rows: [] };
  }

  async *streamQuery<Row>(query: CompiledQuery): AsyncIterableIterator<QueryResult<Row>> {
    yield await this.executeQuery<Row>(query);
  }

  #prepare(sql: string): Prepared {
    let statement = this.#statements.get(sql);
    if (!statement) {
      if (this.#statements.size >= CACHED_STATEMENTS) this.#statements.clear();
      statement = new Prepared(this.#connection.prepare(sql));
      this.#statements.set(sql, statement);
    }
    return statement;
  }

  /** Waits for a lock here, not in SQLite: its wait blocks the thread, and the holder may be in this process. */
  async #run(sql: string, parameters: readonly unknown[] = [], damage?: unknown): Promise<unknown[]> {
    if (this.#hooks.reconnect) await this.#reconnect(damage);
    const deadline = Date.now() + this.#lockTimeoutMs;
    for (let attempt = 1; ; attempt++) {
      try {
        return this.#prepare(sql).all(parameters);
      } catch (error) {
        // A statement that failed can keep its error and its locks until it is reset.
        this.#statements.delete(sql);
        if (this.#hooks.reconnect && !damage && isCorrupt(error)) return this.#run(sql, parameters, error);
        if (!isBusy(error) || Date.now() >= deadline) throw explain(error, this.#path);
        await this.#pause(Math.random() * Math.min(attempt, LONGEST_PAUSE_MS));
      }
    }
  }

  /** Outside a transaction, others may use the connection meanwhile, so that reads never wait for another process. */
  async #pause(milliseconds: number): Promise<void> {
    if (this.#connection.isTransaction) return setTimeout(milliseconds);
    const back = setTimeout(milliseconds).then(() => this.acquireConnection());
    this.#aside.add(back);
    this.#release();
    await back;
    this.#aside.delete(back);
  }

  /** A transaction that meets corruption goes on in the new database. Its earlier writes are lost with the old one. */
  async #reconnect(damage: unknown): Promise<void> {
    const { isTransaction } = this.#connection;
    const next = isTransaction && !damage ? undefined : this.#hooks.reconnect?.(damage);
    if (!next) return;
    this.#statements.clear();
    this.#connection = await next;
    if (isTransaction) await this.beginTransaction();
  }
}

/** SQLite leaves REGEXP to the application. Its own GLOB is slow for a pattern that starts with a class. */
const regexp = (pattern: string, text: string): number => Number(new RegExp(pattern).test(text));

export function kyselyOver(connection: Connection, path: string, lockTimeoutMs: number, hooks: Hooks = {}): Database {
  connection.function("regexp", regexp);
  return new Kysely({
    dialect: {
      createDriver: () => new SqliteDriver(connection, path, lockTimeoutMs, hooks),
      createAdapter: () => new SqliteAdapter(),
      createQueryCompiler: () => new SnakeCaseCompiler(),
      createIntrospector: (db) => new SqliteIntrospector(db),
    },
  });
}
