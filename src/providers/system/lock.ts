// Locks between processes, and whether a process still runs. The lock is SQLite's, which the system takes back however
// its holder ends.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Connection, loadBinding } from "./sqlite.ts";

const DAEMONS = "daemon.lock";

/** The garbage collector would close a connection that nothing refers to, and so release its lock. */
const held = new Set<Connection>();

/** Undefined when someone else has it. It is held until it is released or the process ends. */
export function takeLock(folder: string, name = DAEMONS): Connection | undefined {
  const connection = new (loadBinding().DatabaseSync)(join(folder, name));
  try {
    // Not `prepare`: with the bundled binding, a statement would keep the file open after `close`.
    connection.exec("pragma journal_mode = memory; begin exclusive");
    held.add(connection);
    return connection;
  } catch {
    connection.close();
    return undefined;
  }
}

export function releaseLock(lock: Connection): void {
  held.delete(lock);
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
