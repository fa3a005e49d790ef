// The backup is never touched. A private copy of it is migrated and brought level, and then takes the store's place.

import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { TenaxError } from "../../model/errors.ts";
import type { Restoration, RestoreBackupInput } from "../../model/repair.ts";
import { journalPath, storePath } from "../../providers/environment.ts";
import { absolute } from "../../providers/folders.ts";
import { withPartial } from "../../providers/whole-file.ts";
import { carryOver, isUnreadable } from "../../store/sqlite/carry.ts";
import { backUp, backupName, type Contents } from "../../store/sqlite/copies.ts";
import { openJournal } from "../../store/sqlite/journal-file.ts";
import { openSqliteStore } from "../../store/sqlite/open.ts";
import { refill } from "../../store/sqlite/refill.ts";
import { requireRestorable, soundContents, stage } from "../../store/sqlite/stage.ts";
import { swap } from "../../store/sqlite/swap.ts";
import { requireOperator } from "../access/operator.ts";
import { authorOf, type Engine } from "../engine.ts";
import { backupFolder } from "./catalogue.ts";
import { findPurged, purgeAgain } from "./purges.ts";

/** All that a restore needs, since the store may not open. */
export type Site = Pick<Engine, "config" | "cwd" | "clock" | "notify" | "principal" | "rights"> & {
  /** Called before the store's file is replaced, which needs everyone to have closed it. */
  makeWay?(): Promise<unknown>;
};

function examineBackup(path: string, store: string): Contents {
  const [given, own] = [path, store].map((each) => (existsSync(each) ? statSync(each, { bigint: true }) : undefined));
  if (!given?.isFile())
    throw new TenaxError("not_found", `There is no file ${path}. \`tenax backup --list\` shows the backups.`);
  if (own && own.ino === given.ino && own.dev === given.dev)
    throw new TenaxError("invalid_input", `${path} is the store itself. \`tenax backup --list\` shows the backups.`);
  return requireRestorable(path);
}

/** It names memories that the backup may lack, and their notes would then never be read again. */
async function forgetNotes({ config, notify }: Site): Promise<void> {
  const path = journalPath(config.home);
  if (!existsSync(path)) return;
  const journal = await openJournal(path, { notify });
  await journal.notes.reset().finally(() => journal.close());
}

/** Gives the backup what must not go back in time, and says how many of its records had been purged. */
async function bringLevel(site: Site, live: string, staged: string): Promise<number> {
  const [backup, author] = [await openSqliteStore(staged), authorOf(site)];
  try {
    const found = await findPurged(backup, { live, staged }, author).catch((error) => {
      if (!isUnreadable(error)) throw error;
    });
    const purged = await purgeAgain(backup, found ?? [], author);
    // The keyword index keeps deleted terms until it is rebuilt.
    if (purged > 0) await backup.erasure.wipe();
    const lost = [...new Set([...(found ? [] : ["purges"]), ...carryOver(live, staged)])];
    if (lost.length > 0)
      site.notify(
        `The old store's ${lost.join(", ")} could not be read. Any that are later than the backup have to be made again.`,
      );
    return purged;
  } finally {
    await backup.close();
  }
}

async function replace(
  site: Site,
  store: string,
  staged: string,
  isSound: boolean,
): Promise<Pick<Restoration, "kept" | "purged">> {
  const kept = join(backupFolder(site), backupName(site.clock(), isSound ? "before-restore" : "set-aside"));
  let purged = 0;
  const prepare = async (): Promise<void> => {
    if (existsSync(store)) purged = await bringLevel(site, store, staged);
  };
  if (!isSound) {
    await site.makeWay?.();
    return { kept: (await swap(store, staged, kept, prepare)) ? kept : null, purged };
  }
  // Brings an older one up to the format of the staged copy.
  await (await openSqliteStore(store)).close();
  await refill(store, staged, authorOf(site), async () => {
    await backUp(store, kept);
    await prepare();
  });
  return { kept, purged };
}

export async function restoreBackup(site: Site, input: RestoreBackupInput): Promise<Restoration> {
  requireOperator(site);
  const { home, databaseUrl } = site.config;
  if (databaseUrl) {
    const advice = "Point TENAX_DATABASE_URL at an empty database, and run `tenax import` on the backup.";
    throw new TenaxError("invalid_state", `Only a SQLite store is restored in place. ${advice}`);
  }
  const [path, store] = [absolute(input.path, site.cwd), storePath(home)];
  const backup = examineBackup(path, store);
  const replaced = soundContents(store) ?? null;
  const preview = { path, dryRun: input.dryRun ?? false, backup, replaced, kept: null, purged: 0 };
  if (input.dryRun) return preview;

  // Before, in case of a kill, and after, in case of a sync in between. A journal that is damaged too must not stop it.
  const resetJournal = () => forgetNotes(site).catch((error) => site.notify(error.message));
  await resetJournal();
  const outcome = await withPartial(home, async (staged) => {
    await stage(path, staged);
    return replace(site, store, staged, replaced !== null);
  });
  await resetJournal();
  return { ...preview, ...outcome };
}
