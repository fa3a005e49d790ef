// Lets the user who signed in through `tenax ui` act as on their own command line.
import { existsSync } from "node:fs";
import type { Identity, Workplace } from "../../model/access.ts";
import { TenaxError } from "../../model/errors.ts";
import { loadConfig } from "../../providers/config.ts";
import type { Engine } from "./engine.ts";
import { locateProject, stillThere } from "./locate.ts";
import { namespaceNamed } from "./namespaces.ts";

/** Of several clones or worktrees, the one where `tenax ui` was run comes first. */
async function folderOf(
  engine: Engine,
  project: string,
  workplace: Workplace | undefined,
): Promise<string | undefined> {
  if (workplace && existsSync(workplace.folder)) {
    const there = await locateProject(engine.with({ cwd: workplace.folder, readOnly: true }), false);
    if (there?.name === project) return workplace.folder;
  }
  const namespace = await namespaceNamed(engine, project);
  const checkouts = await engine.store.catalogue.checkouts(engine.principal);
  const own = checkouts.filter(({ namespaceId }) => namespaceId === namespace?.id);
  // Another repository may since have taken the place of a recorded one.
  const repository = own.find((checkout) => checkout.kind === "repository" && stillThere(checkout));
  return (repository ?? own.find(({ kind, path }) => kind !== "repository" && existsSync(path)))?.path;
}

/** The engine that `tenax` has in the project's folder, with the team's server and the remotes that are set now. */
export async function engineAtHome(
  server: Engine,
  { isAtHome, workplace }: Pick<Identity, "isAtHome" | "workplace">,
  project?: string,
): Promise<Engine> {
  if (!isAtHome)
    throw new TenaxError("forbidden", "That is only for this machine's own user. Open the dashboard with `tenax ui`.");
  const { home, env } = server.config;
  const { servers, remotes } = await loadConfig({ home }, env);
  const folder = project === undefined ? undefined : await folderOf(server, project, workplace);
  const config = { ...server.config, servers, remotes, namespace: folder ? undefined : project };
  // The home may lie in a repository, such as one of dotfiles, which is not the project's.
  const place = folder ? { cwd: folder } : { cwd: home, located: { cwd: home, repository: undefined } };
  return server.with({ config, ...place, notify: () => {} });
}
