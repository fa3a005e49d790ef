// Lets the user who signed in through `tenax ui` act as their hooks and their command line do.
import { existsSync } from "node:fs";
import { TenaxError } from "../../model/errors.ts";
import { type CurrentProject, GLOBAL } from "../../model/namespace.ts";
import { loadConfig } from "../../providers/config.ts";
import type { Engine } from "./engine.ts";
import { workingIn } from "./locate.ts";
import { target } from "./namespaces.ts";
import { shownUrl, teamOf } from "./team.ts";
import { currentProject, workingFolderOf } from "./working-folder.ts";

/** True for a caller in this process, and for a page that `tenax ui` signed in. */
export const seesMachine = ({ remote, rights }: Engine): boolean => !remote || Boolean(rights.isAtHome);

/** The engine that a command would have: with the team, the remotes and the LLM that the settings name now. */
export async function onThisMachine(engine: Engine): Promise<Engine> {
  if (!seesMachine(engine))
    throw new TenaxError("forbidden", "That is only for this machine's own user. Open the dashboard with `tenax ui`.");
  if (!engine.remote) return engine;
  const { home, env } = engine.config;
  const { servers, remotes, tuning, daemon, llm } = await loadConfig({ home }, env);
  const config = { ...engine.config, servers, remotes, tuning, daemon, llm };
  return engine.with({ remote: undefined, store: engine.store.unviewed(), config });
}

const at = (engine: Engine, folder: string, namespace: string | undefined): Engine =>
  workingIn(engine.with({ config: { ...engine.config, namespace } }), folder);

/** The engine in a folder whose hooks use this project. The caller's own comes first, for its branch and its files. */
export async function inFolderOf(caller: Engine, project: string): Promise<Engine | undefined> {
  const engine = await onThisMachine(caller);
  const { name, namespace } = await target(engine, project);
  const checkouts = await engine.store.catalogue.checkouts(engine.principal);
  const paths = checkouts.filter(({ namespaceId, path }) => namespaceId === namespace?.id && existsSync(path));
  const own = workingFolderOf(caller);
  const candidates = paths.map(({ path }) => at(engine, path, undefined));
  for (const candidate of own ? [at(engine, own.path, own.namespace), ...candidates] : candidates)
    if ((await target(candidate, undefined)).name === name) return candidate;
  return undefined;
}

/** For a project that has no folder here. A repository around the home, such as one of dotfiles, is not the project's. */
export function inNoFolder(engine: Engine, project: string): Engine {
  const { home } = engine.config;
  return at(engine, home, project).with({ located: { cwd: home, repository: undefined } });
}

/** The engine that `tenax` has on this machine, in the project's folder if it has one. Others are refused. */
export async function engineAtHome(caller: Engine, project: string | undefined): Promise<Engine> {
  const inFolder = project === undefined ? undefined : await inFolderOf(caller, project);
  return inFolder ?? inNoFolder(await onThisMachine(caller), project ?? GLOBAL);
}

/** A page of this machine's store must know when the project's memory is elsewhere. */
export async function describeCurrentProject(caller: Engine): Promise<CurrentProject> {
  const { name } = await currentProject(caller);
  if (name === null || !caller.rights.isAtHome) return { name };
  const team = await teamOf(await engineAtHome(caller.with({ readOnly: true }), name));
  return { name, ...(team && { server: shownUrl(team) }) };
}
