// The checks of `doctor` that are about the home's files, not what is in them.
import { existsSync, statSync } from "node:fs";
import type { Check } from "../../model/repair.ts";
import { localStatePath } from "../../providers/system/environment.ts";
import { foldersUpFrom } from "../../providers/system/folders.ts";
import { isWritable } from "../../providers/system/sqlite.ts";
import { damagedPathOf } from "../../store/sqlite/local-state-file.ts";
import type { Engine } from "../core/engine.ts";
import { isStoreMissing } from "../core/open.ts";
import { knownBackups } from "../maintenance/backup-catalogue.ts";

type Finding = Omit<Check, "name">;

export async function checkMissingStore(engine: Engine): Promise<Finding> {
  const { home } = engine.config;
  const nearest = [...foldersUpFrom(home)].find((folder) => existsSync(folder)) ?? home;
  if (!statSync(nearest).isDirectory() || !isWritable(nearest))
    return {
      status: "error",
      detail: `none can be created in ${home}. Set TENAX_HOME to a folder that you may write to.`,
    };
  if ((await knownBackups(engine)).length > 0)
    return {
      status: "reduced",
      detail: `there is none in ${home}, but there are backups. See \`tenax backup --list\`.`,
    };
  return { status: "ok", detail: `none yet. The first write creates it in ${home}` };
}

export async function checkPrivacy({ store, config }: Engine): Promise<Finding> {
  if (config.databaseUrl) return { status: "ok", detail: "the database decides who may connect" };
  if (process.platform === "win32") return { status: "ok", detail: "the store has the access rights of its folder" };
  const { location } = await store.describe();
  if (isStoreMissing(config) || (statSync(location).mode & 0o077) === 0)
    return { status: "ok", detail: "only you can read the store" };
  return { status: "reduced", detail: `other users can read the store. Run: chmod 600 ${location}` };
}

export async function checkLocalState(engine: Engine): Promise<Finding> {
  const path = localStatePath(engine.config.home);
  if (!existsSync(path)) return { status: "ok", detail: "none yet" };
  await (await engine.localState()).verify();
  const damaged = damagedPathOf(path);
  if (!existsSync(damaged)) return { status: "ok", detail: path };
  return {
    status: "reduced",
    detail:
      "it was damaged, and a new one was started. No memory was lost, but pauses, queued capture and the count of " +
      `LLM spending were. Delete ${damaged} to clear this.`,
  };
}
