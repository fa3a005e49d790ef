// Connects to PostgreSQL, checks that the database is usable, and opens the store.
import { sql } from "kysely";
import pg from "pg";
import { messageOf, TenaxError } from "../../model/errors.ts";
import { loginOf } from "../../providers/cloud/variables.ts";
import { shareOf } from "../../providers/system/share.ts";
import { type Database, DEFAULT_LOCK_TIMEOUT_MS, type Dialect, SCHEMA_LOCK } from "../sql/dialect.ts";
import { MIGRATIONS, migrate, supportedVersion } from "../sql/migrate.ts";
import { SqlStore } from "../sql/sql-store.ts";
import type { Store } from "../store.ts";
import { postgresDialect } from "./dialect.ts";
import { connectOver } from "./driver.ts";
import type { Pool, Settings } from "./pipeline.ts";

const DEFAULT_POOL_SIZE = 10;

/** An unescaped password that holds one of `/?#` would be read, and then shown, as the host or the database. */
const WELL_FORMED = /^postgres(?:ql)?:\/\/[^/?#]*(?:[/?][^@#]*)?$/;
/** The first version of pgvector with iterative scans. */
const OLDEST_PGVECTOR = "0.8";
/** For a new connection, or for a turn on one of the pool's. */
const CONNECT_TIMEOUT_MS = 5000;

export interface Address {
  /** The URL without its password and options: all that is ever shown of it. */
  location: string;
  poolSize: number;
}

/**
 * Makes `pg` read the TLS options as libpq does, since providers write their URLs for that. By itself it takes every
 * mode for verify-full, and `sslrootcert=system` for the name of a file.
 */
function withLibpqTls(url: string): string {
  const [address, query = ""] = url.split(/\?(.*)/s);
  const options = new URLSearchParams(query);
  const [mode, authority] = [options.get("sslmode") ?? "", options.get("sslrootcert")];
  if (authority === "system" || (mode === "verify-ca" && !authority)) {
    options.delete("sslrootcert");
    options.set("sslmode", "verify-full");
  } else if (["prefer", "require", "verify-ca"].includes(mode) && !options.has("uselibpqcompat")) {
    options.set("uselibpqcompat", "true");
  } else return url;
  return `${address}?${options}`;
}

function locationOf(connectionString: string): string | undefined {
  try {
    const { user, host, port, database } = new pg.Client({ connectionString });
    return `postgres://${user}@${host}:${port}/${database}`;
  } catch (error) {
    const { syscall, path } = error as NodeJS.ErrnoException;
    if (!syscall) return undefined;
    throw new TenaxError("invalid_config", `The database URL names a file that cannot be read: ${path}.`);
  }
}

function addressOf(url: string): Address {
  const location = WELL_FORMED.test(url) && locationOf(withLibpqTls(url));
  if (!location) {
    throw new TenaxError(
      "invalid_config",
      "The database URL is not of the form postgres://USER:PASSWORD@HOST:PORT/DATABASE. " +
        "In a password, write / ? # @ as %2F %3F %23 %40.",
    );
  }
  const poolSize = Number(new URLSearchParams(url.split("?")[1]).get("pool_size") ?? DEFAULT_POOL_SIZE);
  if (!Number.isInteger(poolSize) || poolSize < 1)
    throw new TenaxError("invalid_config", "pool_size in the database URL must be a whole number from 1 up.");
  return { location, poolSize };
}

interface Setup {
  encoding: string;
  pgvector: string | null;
  isOnPath: boolean;
}

async function setupOf(db: Database): Promise<Setup> {
  const { rows } = await sql<Setup>`
    select current_setting('server_encoding') as encoding, to_regtype('halfvec') is not null as is_on_path,
           (select extversion from pg_extension where extname = 'vector') as pgvector`.execute(db);
  return rows[0] as Setup;
}

async function createExtension(db: Database, location: string): Promise<void> {
  try {
    await sql`create extension if not exists vector`.execute(db);
  } catch (error) {
    if (error instanceof TenaxError && error.code !== "invalid_config") throw error;
    const cause = error instanceof TenaxError ? error.cause : error;
    throw new TenaxError(
      "invalid_config",
      `${location} lacks the "vector" extension, and Tenax could not create it (${messageOf(cause)}). ` +
        `Install pgvector ${OLDEST_PGVECTOR} or later, and have an administrator run CREATE EXTENSION vector there.`,
      { cause },
    );
  }
}

/** Creates the extension where that is allowed, and refuses a database that Tenax cannot work in. */
async function requireUsable(db: Database, dialect: Dialect, location: string): Promise<void> {
  const refusal = (fault: string): TenaxError => new TenaxError("invalid_config", `${location} ${fault}.`);
  const { encoding, pgvector, isOnPath } = await setupOf(db);
  if (encoding !== "UTF8") throw refusal(`has the encoding ${encoding}. Create a database with ENCODING 'UTF8'`);
  if (!pgvector) {
    await dialect.locked(SCHEMA_LOCK, (transaction) => createExtension(transaction, location));
    return requireUsable(db, dialect, location);
  }
  if (pgvector.localeCompare(OLDEST_PGVECTOR, "en", { numeric: true }) < 0)
    throw refusal(
      `has pgvector ${pgvector}. Install ${OLDEST_PGVECTOR} or later, and run ALTER EXTENSION vector UPDATE`,
    );
  if (!isOnPath) throw refusal(`has the "vector" extension in a schema that is not on the user's search_path. Add it`);
}

export function poolFor(url: string, size: number, Client = pg.Client): pg.Pool {
  // Keys and counts stay far below 2^53.
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  const pool = new pg.Pool({
    Client,
    connectionString: withLibpqTls(url),
    fallback_application_name: "tenax",
    max: size,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    keepAlive: true,
    pipeline: true,
    allowExitOnIdle: true,
    types,
  });
  // Without a listener, these events end the process. The pool drops the connection, and a query that was on it fails
  // by itself.
  return pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
}

export async function poolLoggingIn(url: string, size: number): Promise<pg.Pool> {
  const login = loginOf(url);
  if (login === null) return poolFor(url, size);
  const { tokenClient, withVerifiedTls } = await import("./token-login.ts");
  const verified = withVerifiedTls(url);
  return poolFor(verified, size, await tokenClient(login, withLibpqTls(verified)));
}

export async function storeOver(pool: Pool, settings: Settings): Promise<Store> {
  const connected = connectOver(pool, settings);
  const [{ db, prefetcher }, dialect] = [connected, postgresDialect(connected, settings)];
  try {
    await requireUsable(db, dialect, settings.location);
    if ((await supportedVersion(db, dialect)) < MIGRATIONS.length) await migrate(dialect);
    return new SqlStore(db, { ...dialect, prefetching: (kind, work) => prefetcher.during(kind, work) });
  } catch (error) {
    await db.destroy();
    throw error;
  }
}

export async function openPostgresStore(url: string, lockTimeoutMs = DEFAULT_LOCK_TIMEOUT_MS): Promise<Store> {
  const { location, poolSize } = addressOf(url);
  return storeOver(await poolLoggingIn(url, shareOf(poolSize)), { location, lockTimeoutMs });
}
