// The project that the caller works in. For a page, that is the one where `tenax ui` was run.
import { existsSync, realpathSync } from "node:fs";
import type { WorkingFolder } from "../../model/access.ts";
import type { CurrentProject } from "../../model/namespace.ts";
import { userHome } from "../../providers/system/environment.ts";
import type { Engine } from "./engine.ts";
import { type Location, locateProject } from "./locate.ts";

/** Undefined in the user's home folder, where a terminal and the desktop app start without meaning any project. */
export function workingFolderOf({ remote, rights, cwd, config }: Engine): WorkingFolder | undefined {
  const folder = remote ? rights.workingFolder : { path: cwd, namespace: config.namespace };
  if (!folder || !existsSync(folder.path)) return undefined;
  const home = userHome(config.env);
  const isHome = existsSync(home) && realpathSync.native(home) === realpathSync.native(folder.path);
  return isHome && !folder.namespace ? undefined : folder;
}

/** The working folder's project, found as a command that is run there finds it. */
export async function locateWorkingProject(engine: Engine, toWrite: boolean): Promise<Location | undefined> {
  const folder = workingFolderOf(engine);
  if (folder?.namespace) return { name: folder.namespace };
  return folder && locateProject(engine.with({ remote: undefined, cwd: folder.path }), toWrite);
}

export async function currentProject(engine: Engine): Promise<CurrentProject> {
  const location = await locateWorkingProject(engine.with({ readOnly: true }), false);
  return { name: location?.name ?? engine.config.namespace ?? null };
}
