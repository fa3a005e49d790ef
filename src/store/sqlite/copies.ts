// Examines and copies a store's file through SQLite. Opening it in any other way would drop this process's locks on it.

import { statSync } from "node:fs";
import { dirname, join } from "node:path";
import { messageOf, TenaxError } from "../../model/errors.ts";
import { publish, withPartial } from "../../providers/files/write.ts";
import { attach, type Connection } from "../../providers/system/sqlite.ts";
import { APPLICATION_ID } from "./dialect.ts";
import { corruptStore, explain } from "./errors.ts";

const BUSY_TIMEOUT_MS = 2000;

const literal = (text: string): string => `'${text.replaceAll("'", "''")}'`;

export function scalarOf<Value>(connection: Connection, query: string): Value {
  return Object.values(connection.prepare(query).all()[0] ?? {})[0] as Value;
}

/** Runs the work on a connection to which each file is attached under the given name. */
export function withAttached<T>(
  files: Record<string, string>,
  readOnly: boolean,
  work: (connection: Connection) => T,
): T {
  const connection = attach(files, readOnly, BUSY_TIMEOUT_MS);
  try {
    connection.exec("pragma foreign_keys = off");
    return work(connection);
  } finally {
    connection.close();
  }
}

export interface Contents {
  format: number;
  memories: number;
  turns: number;
}

/** Reads all of the file, and throws `store_corrupt` unless it is a whole Tenax store. */
export function examine(path: string): Contents {
  try {
    return withAttached({ store: path }, true, (connection) => {
      const pragma = <Value>(name: string): Value => scalarOf(connection, `pragma store.${name}`);
      if (pragma("application_id") !== APPLICATION_ID)
        throw corruptStore(path, pragma("page_count") === 0 ? "it is empty" : "it is another program's database");
      // SQLite reads the missing end of a last page as zeros.
      if (statSync(path).size % pragma<number>("page_size") !== 0) throw corruptStore(path, "it is cut short");
      const verdict = pragma<string>("integrity_check(1)");
      if (verdict !== "ok") throw corruptStore(path, verdict.replace(/^\*.*\n/, ""));
      const countOf = (table: string): number => scalarOf(connection, `select count(*) from store.${table}`);
      return { format: pragma("user_version"), memories: countOf("memories"), turns: countOf("turns") };
    });
  } catch (error) {
    if (error instanceof TenaxError) throw error;
    throw /no such table/.test(messageOf(error)) ? corruptStore(path, messageOf(error)) : explain(error, path);
  }
}

/** One snapshot, into an empty file. It holds up no writer, and leaves out free pages and what they still hold. */
export function copyInto(path: string, empty: string): void {
  withAttached({ store: path }, true, (connection) => connection.exec(`vacuum store into ${literal(empty)}`));
}

function unwritable(backup: string, cause: unknown): TenaxError {
  const advice = "Check that the disk has room and that you may write to the folder.";
  return new TenaxError("store_unavailable", `Cannot write the backup ${backup} (${messageOf(cause)}). ${advice}`, {
    cause,
  });
}

/** The copy appears under its name only once it has been read back whole. */
export async function backUp(path: string, to: string, replaces = false): Promise<Contents> {
  try {
    return await withPartial(dirname(to), async (partial) => {
      copyInto(path, partial);
      const contents = examine(partial);
      publish(partial, to, replaces);
      return contents;
    });
  } catch (cause) {
    const { code } = explain(cause, path) as NodeJS.ErrnoException;
    if (code === "store_corrupt")
      throw new TenaxError(
        code,
        `${path} is damaged, so no backup was made. See \`tenax doctor\` and \`tenax backup --list\`.`,
        { cause },
      );
    throw unwritable(to, cause);
  }
}

export const backupFolderOf = (path: string): string => join(dirname(path), "backups");

/** Sorts by time, and has no colon, which Windows refuses. */
export const backupName = (at: Date, occasion: string, extension = "db"): string =>
  `${at.toISOString().replace(/[-:.]/g, "")}-${occasion}.${extension}`;
