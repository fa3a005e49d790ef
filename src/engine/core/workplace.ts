// The project that the caller works in. For a page, that is the one where `tenax ui` was run.
import { existsSync, realpathSync } from "node:fs";
import type { Workplace } from "../../model/access.ts";
import type { CurrentProject } from "../../model/namespace.ts";
import { userHome } from "../../providers/system/environment.ts";
import type { Engine } from "./engine.ts";
import { type Location, locateProject } from "./locate.ts";

/** Undefined in the user's home folder, where a terminal and the desktop app start without meaning any project. */
export function workplaceOf({ remote, rights, cwd, config }: Engine): Workplace | undefined {
  const workplace = remote ? rights.workplace : { folder: cwd, namespace: config.namespace };
  if (!workplace || !existsSync(workplace.folder)) return undefined;
  const home = userHome(config.env);
  const isHome = existsSync(home) && realpathSync.native(home) === realpathSync.native(workplace.folder);
  return isHome && !workplace.namespace ? undefined : workplace;
}

/** The workplace's project, found as a command that is run there finds it. */
export async function locateWorkplace(engine: Engine, toWrite: boolean): Promise<Location | undefined> {
  const workplace = workplaceOf(engine);
  if (workplace?.namespace) return { name: workplace.namespace };
  return workplace && locateProject(engine.with({ remote: undefined, cwd: workplace.folder }), toWrite);
}

export async function currentProject(engine: Engine): Promise<CurrentProject> {
  const location = await locateWorkplace(engine.with({ readOnly: true }), false);
  return { name: location?.name ?? engine.config.namespace ?? null };
}
