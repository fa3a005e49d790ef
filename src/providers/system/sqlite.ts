// The part of the node:sqlite API that Tenax uses, and how to open and close a database with either binding.

import { accessSync, constants, existsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { setImmediate } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { messageOf, TenaxError } from "../../model/errors.ts";
import { assetPath } from "./assets.ts";

export interface Statement {
  all(...parameters: unknown[]): unknown[];
  columns(): { name: string }[];
  setReturnArrays(enabled: boolean): void;
}

export interface Connection {
  readonly isTransaction: boolean;
  prepare(sql: string): Statement;
  exec(sql: string): void;
  function(name: string, implementation: (...values: never[]) => unknown): void;
  close(): void;
}

interface Binding {
  DatabaseSync: new (path: string, options?: { readOnly: boolean }) => Connection;
}

/** Before 3.51.3, two processes that write and checkpoint at once can corrupt a database (sqlite.org/wal.html). */
const OLDEST_SAFE_SQLITE = [3, 51, 3];

/** Node has SQLite built in, with FTS5 and without a warning, from version 24. The package carries a build too. */
export function prefersBuiltIn({ node, sqlite }: { node: string; sqlite?: string }): boolean {
  if (Number.parseInt(node, 10) < 24 || !sqlite) return false;
  const differences = OLDEST_SAFE_SQLITE.map((part, index) => Number(sqlite.split(".")[index] ?? 0) - part);
  return (differences.find((difference) => difference !== 0) ?? 0) >= 0;
}

export const USES_BUILT_IN_SQLITE = prefersBuiltIn(process.versions);

/** The addon itself: its package's JavaScript adds nothing that we use, and takes longer to load than it does. */
function loadAddon(libc: "glibc" | "musl"): Binding {
  const addon = { exports: {} };
  process.dlopen(addon, assetPath(`sqlite/${process.platform}-${process.arch}/@photostructure+sqlite.${libc}.node`));
  return addon.exports as Binding;
}

let loaded: Binding | undefined;

export function loadBinding(): Binding {
  if (USES_BUILT_IN_SQLITE) return process.getBuiltinModule("node:sqlite") as Binding;
  try {
    loaded ??= loadAddon(existsSync("/etc/alpine-release") ? "musl" : "glibc");
    return loaded;
  } catch (cause) {
    throw new TenaxError(
      "store_unavailable",
      `SQLite does not load here (${messageOf(cause)}). Use a Node whose own SQLite is 3.51.3 or later, such as the newest Node 24.`,
      { cause },
    );
  }
}

export function isWritable(path: string): boolean {
  try {
    accessSync(path, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** Whether the database exists, and it or its folder cannot be written. */
export const isReadOnly = (path: string): boolean => existsSync(path) && ![path, dirname(path)].every(isWritable);

/** SQLite takes no lock on an immutable database, and makes no file beside it. */
export const immutable = (path: string): string => `${pathToFileURL(path)}?immutable=1`;

/**
 * What to open a database as. Even reading one in WAL mode creates two files beside it, so a read-only one that nobody
 * has open, and whose log holds nothing, is opened as immutable.
 */
export function locationOf(path: string): string {
  if (!isReadOnly(path)) return path;
  const log = statSync(`${path}-wal`, { throwIfNoEntry: false });
  return log && (log.size > 0 || existsSync(`${path}-shm`)) ? path : immutable(path);
}

/**
 * A connection on which each file has the given name. Its `close` releases them at once with either binding, because
 * they are attached, and can be detached whatever statements are left.
 */
export function attach(files: Record<string, string>, readOnly: boolean, busyTimeoutMs = 0): Connection {
  const connection = new (loadBinding().DatabaseSync)(":memory:", { readOnly });
  const attached: string[] = [];
  const close = connection.close.bind(connection);
  Object.defineProperty(connection, "close", {
    value(): void {
      if (connection.isTransaction) connection.exec("rollback");
      for (const name of attached) connection.exec(`detach ${name}`);
      close();
    },
  });
  try {
    connection.exec(`pragma busy_timeout = ${busyTimeoutMs}`);
    for (const [name, path] of Object.entries(files)) {
      connection.prepare(`attach ? as ${name}`).all(locationOf(path));
      attached.push(name);
    }
    return connection;
  } catch (error) {
    connection.close();
    throw error;
  }
}

let isExiting = false;
let nextCollection: Promise<void> | undefined;
let collect: (() => void) | undefined;

/** For a process that is about to end, which releases its files at no cost. */
export function leaveFilesToExit(): void {
  isExiting = true;
}

async function exposeCollector(): Promise<() => void> {
  const [{ setFlagsFromString }, { runInNewContext }] = await Promise.all([import("node:v8"), import("node:vm")]);
  const exposed = runInNewContext("globalThis.gc");
  if (exposed) return exposed;
  setFlagsFromString("--expose-gc");
  try {
    return runInNewContext("gc");
  } finally {
    setFlagsFromString("--no-expose-gc");
  }
}

async function collectStatements(): Promise<void> {
  collect ??= await exposeCollector();
  // Connections that close together share one collection.
  await setImmediate();
  nextCollection = undefined;
  collect();
  // An addon's finalizers run in the event loop's next turn.
  await setImmediate();
}

/**
 * Closes a connection and releases its files. The caller must have dropped its statements: SQLite keeps the files open
 * until the last one is finalized, and the bundled binding does that only when they are garbage collected.
 */
export async function release(connection: Connection): Promise<void> {
  try {
    if (USES_BUILT_IN_SQLITE || isExiting) return;
    // Before closing: afterwards, FTS5's own statements can be left with nothing to finalize them.
    nextCollection ??= collectStatements();
    await nextCollection;
  } finally {
    connection.close();
  }
}
