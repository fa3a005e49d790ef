import { existsSync, readdirSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";

/** The same for a folder after it is renamed or moved on its disk. The birth time tells a reused inode apart. */
export function folderMark(path: string): string {
  const { ino, birthtimeNs } = statSync(path, { bigint: true });
  return `${ino}:${birthtimeNs}`;
}

export function* foldersUpFrom(folder: string): Generator<string> {
  for (let current = folder; ; current = dirname(current)) {
    yield current;
    if (dirname(current) === current) return;
  }
}

/** A shell expands "~", but a JSON file and an MCP client's environment do not. */
export function absolute(path: string, base: string): string {
  return resolve(base, path.replace(/^~(?=$|[\\/])/, homedir));
}

/** The files so many folders below this one whose names match. */
export function filesBelow(folder: string, depth: number, name: RegExp): string[] {
  if (!existsSync(folder) || !statSync(folder).isDirectory()) return [];
  return readdirSync(folder).flatMap((entry) => {
    const path = join(folder, entry);
    return depth > 0 ? filesBelow(path, depth - 1, name) : name.test(entry) ? [path] : [];
  });
}
