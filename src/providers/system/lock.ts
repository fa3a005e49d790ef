// Locks between processes, and whether a process still runs. The lock is SQLite's, which the system takes back however
// its holder ends.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Connection, loadBinding } from "./sqlite.ts";

const DAEMONS = "daemon.lock";

/** Undefined when someone else has it. It is held for as long as the result is. */
export function takeLock(folder: string, name = DAEMONS): Connection | undefined {
  const connection = new (loadBinding().DatabaseSync)(join(folder, name));
  try {
    // Not `prepare`: with the bundled binding, a statement would keep the file open after `close`.
    connection.exec("pragma journal_mode = memory; begin exclusive");
    return connection;
  } catch {
    connection.close();
    return undefined;
  }
}

export function releaseLock(lock: Connection): void {
  lock.close();
}

export function isLocked(folder: string, name = DAEMONS): boolean {
  if (!existsSync(join(folder, name))) return false;
  const lock = takeLock(folder, name);
  if (lock) releaseLock(lock);
  return lock === undefined;
}

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}
