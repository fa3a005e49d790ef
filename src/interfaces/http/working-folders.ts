// The folders that `tenax ui` was run in. One server serves them all, so each page says which is its own. It says so
// by a key to a private file, and thus no request can lead to a folder that the user did not open.
import { createHash } from "node:crypto";
import { existsSync, statSync } from "node:fs";
import type { WorkingFolder } from "../../model/access.ts";
import { dashboardFile, namesStarting, readPrivate, removePrivate, writePrivate } from "./private-files.ts";
import { SIGN_IN_MS } from "./sign-ins.ts";

const PREFIX = "folder-";

/** Each link rewrites its folder's file, so an older file has outlived the sign-ins that came with it. */
function prune(home: string): void {
  for (const name of namesStarting(home, PREFIX)) {
    const linkedAt = statSync(dashboardFile(home, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
    const folder = findWorkingFolder(home, name.slice(PREFIX.length))?.path ?? "";
    if (Date.now() - linkedAt > SIGN_IN_MS || !existsSync(folder)) removePrivate(home, name);
  }
}

/** Returns its key. */
export function recordWorkingFolder(home: string, folder: WorkingFolder): string {
  const text = JSON.stringify(folder);
  const key = createHash("sha256").update(text).digest("hex").slice(0, 16);
  prune(home);
  writePrivate(home, PREFIX + key, text);
  return key;
}

export function findWorkingFolder(home: string, key: string): WorkingFolder | undefined {
  const text = /^[0-9a-f]{16}$/.test(key) ? readPrivate(home, PREFIX + key) : undefined;
  return text ? JSON.parse(text) : undefined;
}
