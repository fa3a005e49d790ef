// Kysely over a PostgreSQL pool, with its errors explained. Nothing here outlasts a transaction, so a pooler may stand
// in between.
import {
  CamelCasePlugin,
  type CompiledQuery,
  type DatabaseConnection,
  type Driver,
  HandleEmptyInListsPlugin,
  Kysely,
  PostgresAdapter,
  PostgresIntrospector,
  PostgresQueryCompiler,
  type QueryResult,
  replaceWithNoncontingentExpression,
} from "kysely";
import { type ErrorCode, messageOf, TenaxError } from "../../model/errors.ts";
import type { Database } from "../sql/dialect.ts";

/** How long a connection may be silent, beyond the wait for a lock, before it counts as lost. */
const SILENCE_MS = 20_000;
/** After this the database releases the locks of a server that has hung or lost its network. */
const ABANDONED_AFTER_MS = 60_000;
/** A migration or a repair takes as long as its tables are large. */
const MAY_BE_SLOW = /^\s*(?:create |alter |\/\* slow \*\/)/;

/** By SQLSTATE. The first that matches counts. */
const CAUSES: [state: RegExp, code: ErrorCode, advice: string][] = [
  [/^28/, "invalid_config", "Check the user, the password and sslmode in TENAX_DATABASE_URL."],
  [/^3D000/, "invalid_config", "Create the database, or correct its name in TENAX_DATABASE_URL."],
  [/^42501|^3F000/, "invalid_config", "Make the user the database's owner, or give it a schema of its own."],
  [/^42P07|^42723/, "invalid_config", "Another program uses this database. Give Tenax one of its own."],
  [/^55P03|^40P01|^40001/, "store_locked", "Nothing was changed. Try again."],
  [/^54000/, "limit_exceeded", "A name or path is too long to index. Shorten it."],
  [/^25006/, "store_unavailable", "It takes no writes just now. Point TENAX_DATABASE_URL at the primary."],
  [/^53/, "store_unavailable", "It is short of disk, memory or connections. Try again."],
  [/^08|^57|^58|^25P03/, "store_unavailable", "Try again once it is back."],
  [/^XX00[12]/, "store_corrupt", "Restore it from a backup."],
];

/** Undefined when the server never answered. */
function stateOf(error: unknown): string | undefined {
  const { severity, code } = error as { severity?: string; code?: string };
  return severity ? code : undefined;
}

/** Explains the failures that a user can fix. Any other is a bug, and passes through. */
function explain(cause: unknown, location: string): unknown {
  // When several addresses of a host refuse, the error has only a code.
  const reason = messageOf(cause) || (cause as NodeJS.ErrnoException).code;
  const failure = (code: ErrorCode, advice: string): TenaxError =>
    new TenaxError(code, `Cannot use ${location} (${reason}). ${advice}`, { cause });
  const state = stateOf(cause);
  if (state) {
    const [, code, advice = ""] = CAUSES.find(([pattern]) => pattern.test(state)) ?? [];
    return code ? failure(code, advice) : cause;
  }
  if (reason?.startsWith("SASL")) return failure("invalid_config", "Check the password in TENAX_DATABASE_URL.");
  if (/certificate|does not support SSL/i.test(reason ?? ""))
    return failure(
      "invalid_config",
      "Check sslmode in TENAX_DATABASE_URL, and name the provider's authority with sslrootcert=PATH.",
    );
  return failure("store_unavailable", "Check that PostgreSQL is running and within reach, then try again.");
}

export function lockedOut(location: string): TenaxError {
  return new TenaxError("store_locked", `Other writes to ${location} took too long. Nothing was changed. Try again.`);
}

/** What is needed of `pg`. */
export interface Pool {
  connect(): Promise<Client>;
  end(): Promise<void>;
}

export interface Client {
  query(query: { text: string; values: unknown[]; query_timeout?: number }): Promise<{ rows: unknown[] }>;
  release(isBroken: boolean): void;
}

export interface Settings {
  location: string;
  lockTimeoutMs: number;
}

/** PostgreSQL's text cannot hold NUL. */
function storable(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(storable);
  return typeof value === "string" ? value.replaceAll("\0", "\ufffd") : value;
}

class Connection implements DatabaseConnection {
  readonly #client: Client;
  readonly #settings: Settings;
  /** A transaction's work may ask several things at once, and a client takes one at a time. */
  #last: Promise<unknown> = Promise.resolve();
  #failure: unknown;
  #isBroken = false;

  constructor(client: Client, settings: Settings) {
    this.#client = client;
    this.#settings = settings;
  }

  async executeQuery<Row>({ sql, parameters }: CompiledQuery): Promise<QueryResult<Row>> {
    return { rows: (await this.run(sql, parameters)) as Row[] };
  }

  async *streamQuery<Row>(query: CompiledQuery): AsyncIterableIterator<QueryResult<Row>> {
    yield await this.executeQuery<Row>(query);
  }

  run(text: string, parameters: readonly unknown[] = []): Promise<unknown[]> {
    const rows = this.#last.then(() => this.#send(text, parameters));
    this.#last = rows.catch(() => {});
    return rows;
  }

  async rollBack(): Promise<void> {
    await this.#last;
    if (this.#isBroken) return;
    this.#failure = undefined;
    // Closing the connection rolls back too.
    await this.run("rollback").catch(() => {
      this.#isBroken = true;
    });
  }

  release(): void {
    this.#client.release(this.#isBroken);
  }

  async #send(text: string, parameters: readonly unknown[]): Promise<unknown[]> {
    // After a failed statement PostgreSQL answers a commit by rolling back, and reports no error.
    if (this.#failure) throw this.#failure;
    const { location, lockTimeoutMs } = this.#settings;
    const timeout = MAY_BE_SLOW.test(text) ? undefined : lockTimeoutMs + SILENCE_MS;
    try {
      return (await this.#client.query({ text, values: parameters.map(storable), query_timeout: timeout })).rows;
    } catch (error) {
      this.#failure = explain(error, location);
      this.#isBroken = this.#failure instanceof TenaxError && this.#failure.code === "store_unavailable";
      throw this.#failure;
    }
  }
}

function driverOver(pool: Pool, settings: Settings): Driver {
  // Whatever the database's default, each statement must see what the lock's last holder wrote.
  const begin = `begin isolation level read committed;
    set local lock_timeout = ${Math.max(1, Math.round(settings.lockTimeoutMs))};
    set local idle_in_transaction_session_timeout = ${ABANDONED_AFTER_MS}`;
  return {
    init: async () => {},
    async acquireConnection() {
      try {
        return new Connection(await pool.connect(), settings);
      } catch (error) {
        throw explain(error, settings.location);
      }
    },
    beginTransaction: async (connection: Connection) => void (await connection.run(begin)),
    commitTransaction: async (connection: Connection) => void (await connection.run("commit")),
    rollbackTransaction: (connection: Connection) => connection.rollBack(),
    releaseConnection: async (connection: Connection) => connection.release(),
    destroy: () => pool.end(),
  };
}

export function kyselyOver(pool: Pool, settings: Settings): Database {
  return new Kysely({
    plugins: [
      new CamelCasePlugin({ maintainNestedObjectKeys: true }),
      new HandleEmptyInListsPlugin({ strategy: replaceWithNoncontingentExpression }),
    ],
    dialect: {
      createDriver: () => driverOver(pool, settings),
      createAdapter: () => new PostgresAdapter(),
      createQueryCompiler: () => new PostgresQueryCompiler(),
      createIntrospector: (db) => new PostgresIntrospector(db),
    },
  });
}
