// The folders that `tenax ui` was run in. One server serves them all, so each page says which is its own. It says so
// by a key to a private file, and thus no request can lead to a folder that the user did not open.
import { createHash } from "node:crypto";
import type { WorkingFolder } from "../../model/access.ts";
import { readPrivate, writePrivate } from "./private-files.ts";

const PREFIX = "folder-";

/** Returns its key. */
export function recordWorkingFolder(home: string, folder: WorkingFolder): string {
  const text = JSON.stringify(folder);
  const key = createHash("sha256").update(text).digest("hex").slice(0, 16);
  writePrivate(home, PREFIX + key, text);
  return key;
}

export function findWorkingFolder(home: string, key: string): WorkingFolder | undefined {
  const text = /^[0-9a-f]{16}$/.test(key) ? readPrivate(home, PREFIX + key) : undefined;
  return text ? JSON.parse(text) : undefined;
}
