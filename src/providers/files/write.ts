// Writes a file whole or not at all, or streams to standard output. One is written under a name that holds its
// writer's process id.
import {
  closeSync,
  createWriteStream,
  existsSync,
  fsyncSync,
  linkSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  renameSync,
  rmSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { messageOf, TenaxError } from "../../model/errors.ts";
import { isRunning } from "../system/lock.ts";

const PARTIAL = /^\.tenax-(\d+)-\d+\.partial/;

let made = 0;

function discard(path: string): void {
  try {
    rmSync(path, { force: true });
  } catch {
    // Windows keeps a file that SQLite has not let go of yet. A later sweep gets it.
  }
}

/** Deletes what killed writers left in the folder. */
export function sweepPartials(folder: string): void {
  for (const name of existsSync(folder) ? readdirSync(folder) : []) {
    const writer = PARTIAL.exec(name)?.[1];
    if (writer && !isRunning(Number(writer))) discard(join(folder, name));
  }
}

/**
 * Runs the work on a temporary, private file in the folder. Whatever is still under that name afterwards is deleted.
 */
export async function withPartial<T>(folder: string, work: (partial: string) => Promise<T>): Promise<T> {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  sweepPartials(folder);
  const partial = join(folder, `.tenax-${process.pid}-${Date.now()}${made++}.partial`);
  closeSync(openSync(partial, "wx", 0o600));
  try {
    return await work(partial);
  } finally {
    for (const suffix of ["", "-journal", "-wal", "-shm"]) discard(partial + suffix);
  }
}

function flush(path: string, mode: string): void {
  const descriptor = openSync(path, mode);
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** Gives a finished file its name, durably. Unless it `replaces`, it fails with EEXIST when the name is taken. */
export function publish(partial: string, path: string, replaces = false): void {
  flush(partial, "r+");
  try {
    (replaces ? renameSync : linkSync)(partial, path);
  } catch (error) {
    if (replaces || existsSync(path)) throw error;
    // A memory stick's file system has no hard links.
    renameSync(partial, path);
  }
  if (process.platform !== "win32") flush(dirname(path), "r");
}

/** A reader such as `head` closes the pipe when it has seen enough. */
export async function streamToStdout(pieces: AsyncIterable<string>): Promise<void> {
  await pipeline(pieces, process.stdout, { end: false }).catch((error) => {
    if (error.code !== "EPIPE") throw error;
  });
}

/** The file appears whole or not at all, and only its owner can read it. */
export async function streamToFile(pieces: AsyncIterable<string>, path: string, replace = false): Promise<void> {
  const existing = existsSync(path) && lstatSync(path);
  if (existing && !existing.isFile()) throw new TenaxError("invalid_input", `${path} is not a plain file. Name one.`);
  if (existing && !replace)
    throw new TenaxError("invalid_state", `${path} is there already. Name another file, or add --force.`);
  await withPartial(dirname(path), async (partial) => {
    await pipeline(pieces, createWriteStream(partial));
    publish(partial, path, replace);
  }).catch((cause) => {
    if (cause instanceof TenaxError) throw cause;
    throw new TenaxError("invalid_state", `Cannot write ${path} (${messageOf(cause)}).`, { cause });
  });
}
