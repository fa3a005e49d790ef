// Where the backups are, and which files are Tenax's own and must not be overwritten. The list is kept in files, not
// in the store, so that it outlives damage and a restore.
import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { TenaxError } from "../../model/errors.ts";
import { fingerprint } from "../../model/ids.ts";
import { sweepPartials } from "../../providers/files/write.ts";
import type { Engine } from "../core/engine.ts";

const OWN_FILE = /^(?:(?:tenax|journal)\.db(?:-\w+)?|config\.jsonc|daemon\.\w+)$/i;

type Home = { config: Pick<Engine["config"], "home"> };

export interface KnownBackup {
  /** A SQLite file, which may be of an older format or damaged, or an export of a PostgreSQL store. */
  path: string;
  createdAt: string;
  bytes: number;
}

export const backupFolder = ({ config }: Home): string => join(config.home, "backups");

/** Holds one small file for each path that the user named, so that two processes never write the same one. */
const pointerFolder = (home: Home): string => join(backupFolder(home), "elsewhere");

const filesIn = (folder: string): string[] =>
  existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];

/** Called before the backup is written, so that a kill leaves none that is not listed. */
export function noteBackup(home: Home, path: string): void {
  mkdirSync(pointerFolder(home), { recursive: true, mode: 0o700 });
  writeFileSync(join(pointerFolder(home), fingerprint(path)), path, { mode: 0o600, flush: true });
}

function described(path: string): KnownBackup[] {
  try {
    sweepPartials(dirname(path));
    const stats = statSync(path);
    return stats.isFile() ? [{ path, createdAt: stats.mtime.toISOString(), bytes: stats.size }] : [];
  } catch {
    // It was deleted, or its drive is not there just now.
    return [];
  }
}

/** The oldest first. Half-written ones that a kill left behind hold text too, and are deleted on the way. */
export async function knownBackups(home: Home): Promise<KnownBackup[]> {
  sweepPartials(home.config.home);
  sweepPartials(backupFolder(home));
  const own = filesIn(backupFolder(home)).filter((path) => /\.(?:db|jsonl)$/.test(path));
  const named = filesIn(pointerFolder(home)).map((pointer) => readFileSync(pointer, "utf8"));
  return [...new Set([...own, ...named.filter(Boolean)])]
    .flatMap(described)
    .sort((a, b) => a.createdAt.localeCompare(b.createdAt));
}

/** Compares real paths, so that a symbolic link to the home is caught too. */
export function refuseOwnFile({ config: { home } }: Engine, path: string): void {
  const [folder, ownFolder] = [dirname(path), home].map((each) => existsSync(each) && realpathSync.native(each));
  if (folder && folder === ownFolder && OWN_FILE.test(basename(path)))
    throw new TenaxError("invalid_input", `${path} is one of Tenax's own files. Name another.`);
}
