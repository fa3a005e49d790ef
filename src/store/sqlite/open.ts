import { existsSync, mkdirSync, mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { sql } from "kysely";
import { messageOf, TenaxError } from "../../model/errors.ts";
import { type Connection, isReadOnly, loadBinding, locationOf } from "../../providers/system/sqlite.ts";
import { type Database, DEFAULT_LOCK_TIMEOUT_MS } from "../sql/dialect.ts";
import { MIGRATIONS, migrate, supportedVersion } from "../sql/migrate.ts";
import { SqlStore } from "../sql/sql-store.ts";
import type { Store } from "../store.ts";
import { sqliteDialect } from "./dialect.ts";
import { kyselyOver } from "./driver.ts";
import { corruptStore, fileGuard } from "./errors.ts";

const CONNECTION_SETTINGS = [
  "pragma journal_mode = wal",
  // An acknowledged write must outlive a power cut, which the usual WAL setting does not promise.
  "pragma synchronous = full",
  "pragma foreign_keys = on",
  "pragma cache_size = -32000",
  "pragma journal_size_limit = 16000000",
];

/** What Tenax leaves beside a store only after it has made one. */
const SIGNS_OF_USE = ["journal.db", "backups", "tenax.db-wal", "tenax.db-shm"];
/** How long a store may be empty while another process creates it. */
const CREATION_MS = 500;
const POLL_MS = 10;

/** SQLite gives its -wal and -shm files the mode of the database. */
function createPrivately(path: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  try {
    // "wx" never opens an existing file: closing one would drop this process's locks on it.
    writeFileSync(path, "", { flag: "wx", mode: 0o600 });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  }
}

export function connect(path: string): Connection {
  const { DatabaseSync } = loadBinding();
  try {
    if (!existsSync(path)) createPrivately(path);
    return new DatabaseSync(locationOf(path));
  } catch (cause) {
    const message = `Cannot open ${path} (${messageOf(cause)}). Set TENAX_HOME to a folder that you may write to.`;
    throw new TenaxError("store_unavailable", message, { cause });
  }
}

export const connectInMemory = (): Connection => new (loadBinding().DatabaseSync)(":memory:");

/** SQLite takes a file of zero length for a new database, which would hide that every memory is gone. */
async function refuseEmptied(path: string): Promise<void> {
  for (let waited = 0; waited < CREATION_MS; waited += POLL_MS) {
    const stats = existsSync(path) ? statSync(path) : undefined;
    if (stats?.size !== 0) return;
    const wasWritten = stats.mtimeMs > stats.birthtimeMs;
    if (!wasWritten && !SIGNS_OF_USE.some((name) => existsSync(join(dirname(path), name)))) return;
    await setTimeout(POLL_MS);
  }
  throw corruptStore(path, "it is empty, though this home has been used");
}

async function configure(db: Database): Promise<void> {
  for (const setting of CONNECTION_SETTINGS) await sql.raw(setting).execute(db);
}

/** Stands in for the store at `path`: an empty one in memory, or a migrated copy that is deleted when it is closed. */
async function openStandIn(path: string, copy: string | null): Promise<Store> {
  const db = kyselyOver(copy ? connect(copy) : connectInMemory(), path, DEFAULT_LOCK_TIMEOUT_MS);
  const dialect = sqliteDialect(db, path, copy);
  const close = async (): Promise<void> => {
    await db.destroy();
    if (copy) rmSync(dirname(copy), { recursive: true, force: true });
  };
  try {
    await configure(db);
    await migrate(dialect);
    // A write to the copy of a read-only store must fail, not vanish.
    if (isReadOnly(path)) await sql`pragma query_only = on`.execute(db);
    return new SqlStore(db, { ...dialect, close });
  } catch (error) {
    await close();
    throw error;
  }
}

/** What the store at `path` would be if it were created now. Nothing is written to the disk. */
export const openEmptyStore = (path: string): Promise<Store> => openStandIn(path, null);

async function openUpgradedCopy(db: Database, path: string): Promise<Store> {
  const copy = join(mkdtempSync(join(tmpdir(), "tenax-")), "tenax.db");
  try {
    await sql`vacuum into ${copy}`.execute(db);
  } catch (error) {
    rmSync(dirname(copy), { recursive: true, force: true });
    throw error;
  }
  return openStandIn(path, copy);
}

/**
 * What to do with a store of an older format. "only-if-small" refuses one that would take more than a moment, and "on-copy"
 * leaves it as it is.
 */
export type Upgrade = "backed-up" | "only-if-small" | "bare" | "on-copy";

export async function openSqliteStore(
  path: string,
  lockTimeoutMs = DEFAULT_LOCK_TIMEOUT_MS,
  upgrade: Upgrade = "backed-up",
): Promise<Store> {
  await refuseEmptied(path);
  const requireSameFile = fileGuard(path);
  const db = kyselyOver(connect(path), path, lockTimeoutMs, { beforeCommit: requireSameFile });
  const dialect = sqliteDialect(db, path);
  try {
    // First, because even the settings can write to the file.
    const version = await supportedVersion(db, dialect);
    requireSameFile();
    const isOutdated = version < MIGRATIONS.length;
    if (isOutdated && (upgrade === "on-copy" || (upgrade === "backed-up" && isReadOnly(path)))) {
      const copy = await openUpgradedCopy(db, path);
      await db.destroy();
      return copy;
    }
    await configure(db);
    if (version === 0 || upgrade === "bare") await migrate(dialect);
    else if (isOutdated) await (await import("./upgrade.ts")).upgradeStore(dialect, path, upgrade === "only-if-small");
    return new SqlStore(db, dialect);
  } catch (error) {
    await db.destroy();
    throw error;
  }
}
