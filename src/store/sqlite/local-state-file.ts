// Opens the local state's file. It holds no memory, so a corrupt one is set aside and a new one is started.
import { existsSync, renameSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { sql } from "kysely";
import { messageOf } from "../../model/errors.ts";
import { type Connection, isWritable, release } from "../../providers/system/sqlite.ts";
import { type LocalState, localStateOver, prepareLocalState } from "../local/local-state.ts";
import { DEFAULT_LOCK_TIMEOUT_MS } from "../sql/dialect.ts";
import { kyselyOver } from "./driver.ts";
import { inodeOf } from "./errors.ts";
import { connect, connectInMemory } from "./open.ts";

export interface LocalStateOptions {
  lockTimeoutMs?: number;
  /** When false, local state that has no file yet is kept in memory. */
  creates?: boolean;
  notify?(message: string): void;
}

/** The database last, so that a new one never meets the old one's log. */
const SUFFIXES = ["-shm", "-wal", ""];

export const damagedPathOf = (path: string): string => `${path}.damaged`;

function deleteDamaged(path: string): void {
  for (const suffix of SUFFIXES) rmSync(damagedPathOf(path) + suffix, { force: true });
}

function setAside(path: string): void {
  for (const suffix of SUFFIXES) if (existsSync(path + suffix)) renameSync(path + suffix, damagedPathOf(path) + suffix);
}

export async function openLocalState(path: string, options: LocalStateOptions = {}): Promise<LocalState> {
  const { lockTimeoutMs = DEFAULT_LOCK_TIMEOUT_MS, creates = true, notify } = options;
  const folder = dirname(path);
  let isInMemory = !existsSync(path) && (!creates || (existsSync(folder) && !isWritable(folder)));
  let connection = isInMemory ? connectInMemory() : connect(path);
  let inode = inodeOf(path);
  /** What `verify` found. An integrity check reports corruption in rows, not as an error. */
  let verdict: string | undefined;

  function abandon(damage: unknown): void {
    const lost = "Memories are not affected.";
    try {
      // Another process may have replaced it already.
      if (inodeOf(path) !== inode) return;
      setAside(path);
      notify?.(`${path} was damaged (${messageOf(damage)}), and was moved to ${damagedPathOf(path)}. ${lost}`);
    } catch (error) {
      // The home is read-only, or this is Windows and another process has the file open.
      isInMemory = inodeOf(path) === inode;
      if (isInMemory) notify?.(`${path} is damaged, and cannot be moved (${messageOf(error)}). ${lost}`);
    }
  }

  async function replace(damage: unknown): Promise<Connection> {
    // Windows renames no open file. Elsewhere it stays open meanwhile, so that its inode is not reused.
    const closesFirst = process.platform === "win32";
    if (closesFirst) await release(connection);
    if (damage) abandon(damage);
    const next = isInMemory ? connectInMemory() : connect(path);
    if (!closesFirst) await release(connection);
    [connection, inode, verdict] = [next, inodeOf(path), undefined];
    // A failure here must not leave the driver with a closed connection. The next statement reports it.
    await prepareLocalState(kyselyOver(connection, path, lockTimeoutMs) as never).catch(() => {});
    return connection;
  }

  const db = kyselyOver(connection, path, lockTimeoutMs, {
    reconnect: (damage = verdict) => (!isInMemory && (damage || inodeOf(path) !== inode) ? replace(damage) : undefined),
  });
  async function verify(): Promise<void> {
    const { rows } = await sql<{ integrityCheck: string }>`pragma integrity_check(1)`.execute(db);
    if (rows[0]?.integrityCheck === "ok") return;
    verdict = "it fails SQLite's integrity check";
    await sql`select 1`.execute(db);
  }
  try {
    await prepareLocalState(db as never);
    return localStateOver(db as never, verify, () => deleteDamaged(path));
  } catch (error) {
    await db.destroy();
    throw error;
  }
}
