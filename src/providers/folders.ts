import { statSync } from "node:fs";
import { dirname } from "node:path";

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
