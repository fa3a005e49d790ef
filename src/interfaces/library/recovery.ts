// The two operations that have to work while the store does not open, and so cannot wait for `openMemory`.
import type * as z from "zod/mini";
import type { OpenOptions } from "../../engine/core/open.ts";
import { knownBackups } from "../../engine/maintenance/backup-catalogue.ts";
import { LOCAL_PRINCIPAL } from "../../model/access.ts";
import { parse } from "../../model/parse.ts";
import { type BackupList, type Restoration, RestoreBackupInput } from "../../model/repair.ts";
import { loadConfig } from "../../providers/config.ts";

export type RecoveryOptions = Pick<OpenOptions, "home" | "cwd" | "env" | "onNotice">;

export async function listBackups({ home, env = process.env }: RecoveryOptions = {}): Promise<BackupList> {
  return { backups: await knownBackups({ config: await loadConfig({ home }, env) }) };
}

/** As the method does, but without opening the store. It stops the daemon if that is in the way. */
export async function restoreBackup(
  input: z.input<typeof RestoreBackupInput>,
  options: RecoveryOptions = {},
): Promise<Restoration> {
  const config = await loadConfig({ home: options.home }, options.env ?? process.env);
  const context = {
    config,
    cwd: options.cwd ?? process.cwd(),
    clock: () => new Date(),
    notify: options.onNotice ?? ((message: string) => console.error(`tenax: ${message}`)),
    principal: LOCAL_PRINCIPAL,
    rights: { admin: true, roles: [] },
    makeWay: async () => (await import("../daemon/control.ts")).stopDaemon(config.home),
  };
  return (await import("../../engine/admin/backup/restore.ts")).restoreBackup(
    context,
    parse(RestoreBackupInput, input),
  );
}
