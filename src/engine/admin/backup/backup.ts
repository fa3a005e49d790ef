import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { TenaxError } from "../../../model/errors.ts";
import type { Backup, BackupInput, BackupList } from "../../../model/repair.ts";
import { absolute } from "../../../providers/system/folders.ts";
import { backUp, backupName } from "../../../store/sqlite/copies.ts";
import { requireOperator } from "../../core/callers.ts";
import type { Engine } from "../../core/engine.ts";
import { isStoreMissing } from "../../core/open.ts";
import { backupFolder, knownBackups, noteBackup, refuseOwnFile } from "../../maintenance/backup-catalogue.ts";
import { exportTo } from "../../maintenance/transfer/export.ts";

function destinationOf(engine: Engine, { path, force }: BackupInput): string {
  const name = backupName(engine.clock(), "tenax", engine.config.databaseUrl ? "jsonl" : "db");
  const given = path && absolute(path, engine.cwd);
  const isFolder = given && (/[\\/]$/.test(path) || (existsSync(given) && statSync(given).isDirectory()));
  const to = given && !isFolder ? given : join(given ?? backupFolder(engine), name);
  refuseOwnFile(engine, to);
  if (existsSync(to) && !force)
    throw new TenaxError("invalid_state", `${to} is there already. Name another file, or add --force to replace it.`);
  // SQLite would apply these leftover logs to the new file, and corrupt it.
  const log = [`${to}-wal`, `${to}-journal`].find((each) => existsSync(each));
  if (log) throw new TenaxError("invalid_state", `${log} belongs to a database of that name. Name another file.`);
  return to;
}

/** Of the database that is open here, even in a folder whose memory is on a team's server. */
async function exportWhole(engine: Engine, path: string, replaces: boolean | undefined): Promise<void> {
  const here = engine.with({ config: { ...engine.config, servers: [] } });
  await exportTo(here, { path, format: "json", force: replaces });
}

export async function backup(engine: Engine, input: BackupInput): Promise<Backup> {
  requireOperator(engine);
  const path = destinationOf(engine, input);
  if (isStoreMissing(engine.config))
    throw new TenaxError(
      "not_found",
      `There is no store in ${engine.config.home} yet, so there is nothing to back up.`,
    );
  if (input.path) {
    try {
      noteBackup(engine, path);
    } catch (error) {
      // A read-only or full home is when a backup matters most.
      const reason = (error as NodeJS.ErrnoException).code;
      engine.notify(
        `${engine.config.home} cannot be written (${reason}), so \`backup --list\` and \`purge\` will not know of this backup.`,
      );
    }
  }
  await engine.queries.flush();
  if (engine.config.databaseUrl) await exportWhole(engine, path, input.force);
  else await backUp((await engine.store.describe()).location, path, input.force);
  const { mtime, size } = statSync(path);
  return { path, createdAt: mtime.toISOString(), bytes: size };
}

export async function listBackups(engine: Engine): Promise<BackupList> {
  requireOperator(engine);
  return { backups: await knownBackups(engine) };
}
