// The user's rules for projects that are off or sealed. They go by path and remote, so they cover future clones.
import { existsSync, realpathSync } from "node:fs";
import { posix, sep } from "node:path";
import type { Namespace, ProjectMode, Rule } from "../../model/namespace.ts";
import { normaliseRemote, remotesOf, repositoryAround } from "../../providers/git/repository.ts";
import { absolute, foldersUpFrom } from "../../providers/system/folders.ts";
import type { Engine } from "./engine.ts";

interface FolderIdentity {
  paths: string[];
  remotes: string[];
}

const real = (path: string): string => (existsSync(path) ? realpathSync.native(path) : path);
const slashed = (path: string): string => path.split(sep).join("/");

/** A rule may be a clone's whole URL, or the start of one. */
function remotePattern(remote: string): string {
  return /:/.test(remote) ? normaliseRemote(remote, ".") : remote.replace(/(?:\.git)?\/*$/, "");
}

type Placed = Pick<Rule, "path" | "remote">;

async function matching<Item extends Placed>(
  items: readonly Item[],
  home: string,
  { paths, remotes }: FolderIdentity,
): Promise<Item[]> {
  const { default: picomatch } = await import("picomatch");
  // A folder's own name may hold brackets, so a pattern is also matched literally.
  const covers = (pattern: string, names: string[]): boolean =>
    names.some((name) => name === pattern || picomatch.isMatch(name, pattern, { dot: true, nocase: true }));
  const folders = paths.flatMap((path) => [...foldersUpFrom(path)]).map(slashed);
  const groups = remotes.flatMap((remote) =>
    remote.split("/").map((_, index, parts) => posix.join(...parts.slice(0, index + 1))),
  );
  return items.filter(({ path, remote }) =>
    path ? covers(slashed(real(absolute(path, home))), folders) : remote && covers(remotePattern(remote), groups),
  );
}

/** Those whose path or remote covers the folder. A linked worktree also falls under what covers its main one. */
export async function covering<Item extends Placed>(
  { config }: Engine,
  items: readonly Item[],
  folder: string,
): Promise<Item[]> {
  if (!items.some(({ path, remote }) => path || remote)) return [];
  const repository = repositoryAround(folder);
  const remotes = repository && items.some(({ remote }) => remote) ? await remotesOf(repository.path) : [];
  return matching(items, config.home, { paths: [folder, real(folder), repository?.path ?? folder], remotes });
}

export async function modeOf(engine: Engine, folder: string): Promise<ProjectMode> {
  const holding = await covering(engine, await engine.config.rules(), folder);
  return holding.some(({ mode }) => mode === "off") ? "off" : holding.length > 0 ? "sealed" : "on";
}

/** The namespaces, with those that a rule covers marked as sealed. An "off" rule seals them too. */
export async function underRules<Each extends Namespace>(engine: Engine, namespaces: Each[]): Promise<Each[]> {
  const rules = await engine.config.rules();
  if (rules.length === 0) return namespaces;
  const checkouts = await engine.store.catalogue.checkouts(engine.principal);
  const marked = namespaces.map(async (namespace) => {
    const own = checkouts.filter(({ namespaceId }) => namespaceId === namespace.id);
    const remotes = [...own, ...(namespace.state.elsewhere ?? [])].flatMap(({ remote }) => remote ?? []);
    const whereabouts = { paths: own.map(({ path }) => path), remotes };
    return (await matching(rules, engine.config.home, whereabouts)).length === 0
      ? namespace
      : { ...namespace, sealed: true };
  });
  return Promise.all(marked);
}

/** For a project that has no namespace here. */
export async function areRemotesUnderRules({ config }: Engine, remotes: string[]): Promise<boolean> {
  const rules = await config.rules();
  return rules.length > 0 && (await matching(rules, config.home, { paths: [], remotes })).length > 0;
}

export async function isSealed(engine: Engine, namespace: Namespace): Promise<boolean> {
  return (await underRules(engine, [namespace])).some(({ sealed }) => sealed);
}
