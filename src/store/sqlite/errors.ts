import { existsSync, statSync } from "node:fs";
import { messageOf, TenaxError } from "../../model/errors.ts";

// By SQLite's own messages, because only the built-in binding gives result codes.
const BUSY = /database is locked|locking protocol/;
const CORRUPT = /malformed|not a database|corrupt|unsupported file format/;
const UNAVAILABLE = /readonly database|disk I\/O error|disk is full|unable to open database file/;

export function isBusy(error: unknown): boolean {
  return BUSY.test(messageOf(error));
}

export function isCorrupt(error: unknown): boolean {
  return CORRUPT.test(messageOf(error));
}

export function corruptStore(path: string, reason: string, cause?: unknown): TenaxError {
  return new TenaxError(
    "store_corrupt",
    `${path} is damaged or is not a Tenax store (${reason}). It was left as it is. ` +
      "Run `tenax backup --list` and `tenax restore FILE`, or move it away to start afresh.",
    { cause },
  );
}

export const inodeOf = (path: string): number | undefined => statSync(path, { throwIfNoEntry: false })?.ino;

/** The check throws once the path leads to another file. SQLite would go on writing to the replaced file. */
export function fileGuard(path: string): () => void {
  let opened = existsSync(path) ? inodeOf(path) : undefined;
  return () => {
    const current = inodeOf(path);
    opened ??= current;
    if (current === opened) return;
    const advice = "Nothing was changed. Start this program again.";
    throw new TenaxError("store_unavailable", `${path} was replaced or deleted while it was open. ${advice}`);
  };
}

/** Explains the failures that a user can fix. Any other is a bug, and passes through. */
export function explain(cause: unknown, path: string): unknown {
  const reason = messageOf(cause);
  if (isBusy(cause)) {
    const advice = "Try again, or close the program that holds it.";
    return new TenaxError("store_locked", `${path} is locked by another process. Nothing was changed. ${advice}`, {
      cause,
    });
  }
  if (UNAVAILABLE.test(reason)) {
    const advice = "Check that the disk has room and that you may write to the folder.";
    return new TenaxError("store_unavailable", `Cannot use ${path} (${reason}). Nothing was changed. ${advice}`, {
      cause,
    });
  }
  return isCorrupt(cause) ? corruptStore(path, reason, cause) : cause;
}
