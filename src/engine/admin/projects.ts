import { realpathSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { quote, TenaxError } from "../../model/errors.ts";
import { namespaceUri } from "../../model/ids.ts";
import {
  type AddProjectInput,
  GLOBAL,
  type NamespaceInput,
  type Project,
  type ProjectList,
  type RenameProjectInput,
} from "../../model/namespace.ts";
import { findRepository } from "../../providers/git/repository.ts";
import { folderMark } from "../../providers/system/folders.ts";
import { authorOf, type Engine } from "../core/engine.ts";
import { checkoutOf, type UnboundCheckout } from "../core/locate.ts";
import { allNamespaces, createNamespace, existingNamespace } from "../core/namespaces.ts";
import { type Reached, requireCreatable, requireOwner } from "../core/reach.ts";

async function describeProject(
  { store, principal, remote }: Engine,
  { owner, state, access, ...namespace }: Reached,
): Promise<Project> {
  const { index, changes, turns } = store.read(namespace.id);
  const sizes = await index.sizes();
  const checkouts = (await store.catalogue.checkouts(principal)).filter(
    ({ namespaceId }) => namespaceId === namespace.id && !remote,
  );
  return {
    ...namespace,
    uri: namespaceUri(namespace.name),
    paths: [...new Set(checkouts.map(({ path }) => path))],
    remotes: [...new Set(checkouts.flatMap(({ remote }) => remote ?? []))],
    memories: sizes.find(({ shelf }) => shelf === "current")?.entries ?? 0,
    turns: await turns.count(),
    lastActive: (await changes.last())?.at ?? namespace.createdAt,
  };
}

/** The top of a repository stands for the repository, with its worktrees and clones; any other folder for itself. */
async function checkoutAt(folder: string): Promise<UnboundCheckout> {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new TenaxError("invalid_input", `${folder} is not a folder. Give the path of the project's folder.`);
  }
  const path = realpathSync.native(folder);
  const repository = findRepository(path);
  if (repository?.worktree === path) return checkoutOf(repository);
  return { kind: "folder", path, mark: folderMark(path), remote: null, rootCommit: null };
}

function refuseGlobal(name: string): void {
  if (name !== GLOBAL) return;
  throw new TenaxError("invalid_input", '"global" holds what applies in every project, and is not a project itself.');
}

export async function addProject(engine: Engine, { name, path, ...details }: AddProjectInput): Promise<Project> {
  refuseGlobal(name);
  const checkout = path === undefined ? undefined : await checkoutAt(resolve(engine.cwd, path));
  const holder = (await engine.store.catalogue.checkouts(engine.principal)).find(({ mark }) => mark === checkout?.mark);
  const previous = holder && (await engine.store.catalogue.byId(holder.namespaceId));
  const namespace = await createNamespace(engine, name);
  await engine.store.write(namespace.id, authorOf(engine), async (writer) => {
    await writer.namespace.update(details);
    await writer.namespace.remember({ isProject: true });
    if (checkout) await writer.namespace.bind(checkout);
  });
  if (previous && previous.id !== namespace.id) {
    engine.notify(
      `This folder belonged to ${quote(previous.name)}, which keeps its memories. Reach them with --project.`,
    );
  }
  return showProject(engine, { namespace: name });
}

export async function renameProject(engine: Engine, input: RenameProjectInput): Promise<Project> {
  const namespace = await existingNamespace(engine, input.namespace);
  refuseGlobal(namespace.name);
  refuseGlobal(input.name);
  requireOwner(namespace);
  requireCreatable(engine, input.name);
  if ((await engine.store.catalogue.named(namespace.owner, [input.name])).length > 0) {
    throw new TenaxError("invalid_state", `There is a project named ${quote(input.name)} already. Pick another name.`);
  }
  await engine.store.write(namespace.id, authorOf(engine), (writer) => writer.namespace.update({ name: input.name }));
  engine.notify(`Its URIs now start with ${namespaceUri(input.name)}. Ids are unchanged.`);
  return showProject(engine, { namespace: namespace.id });
}

export async function showProject(engine: Engine, input: NamespaceInput): Promise<Project> {
  return describeProject(engine, await existingNamespace(engine, input.namespace));
}

export async function listProjects(engine: Engine): Promise<ProjectList> {
  const namespaces = (await allNamespaces(engine)).filter(({ name }) => name !== GLOBAL);
  return { projects: await Promise.all(namespaces.map((namespace) => describeProject(engine, namespace))) };
}
