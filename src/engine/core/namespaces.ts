// Resolves the namespaces that a call reads or writes. Nothing else in the engine looks one up.
import { LOCAL_PRINCIPAL } from "../../model/access.ts";
import { quote, TenaxError } from "../../model/errors.ts";
import { newNamespaceId } from "../../model/ids.ts";
import { GLOBAL, type Namespace, type Selection } from "../../model/namespace.ts";
import { fold } from "../../text/terms.ts";
import { authorOf, type Engine } from "./engine.ts";
import { type Location, locateProject } from "./locate.ts";
import { namesakeNotice, type Reached, reach, reachable, reachByName, requireCreatable } from "./reach.ts";
import { underRules } from "./rules.ts";
import { locateWorkingProject } from "./working-folder.ts";

export const namespaceNamed = reachByName;

export async function allNamespaces(engine: Engine): Promise<Reached[]> {
  return underRules(engine, await reachable(engine));
}

/** The namespaces to maintain: those that the caller may write to, or all of them if the store has no viewer. */
export async function maintainedNamespaces(engine: Engine): Promise<Namespace[]> {
  if (!engine.store.viewer) return engine.store.catalogue.all();
  return (await reachable(engine)).filter(({ access }) => access !== "read");
}

/** The namespace that a call is about, which may not exist yet. */
export async function target(engine: Engine, given: string | undefined, toWrite = false): Promise<Location> {
  const named = given ?? engine.config.namespace;
  const project = named === undefined ? await locateProject(engine, toWrite) : undefined;
  const name = named ?? GLOBAL;
  if (project) return project;
  // A page names its project. Its first write must bind the folder too, or a command run there might make another.
  const own = toWrite && engine.rights.workingFolder ? await locateWorkingProject(engine, true) : undefined;
  if (own?.checkout && own.name === name) return own;
  const namespace = await namespaceNamed(engine, name, toWrite);
  return { name: namespace?.name ?? name, namespace };
}

export interface Reading {
  /** The name of the call's own namespace. */
  name: string;
  own: Namespace | undefined;
  /** All that the read covers. */
  namespaces: Namespace[];
}

/** A server has no checkouts, so there the client says which repository it works in. */
async function isProject({ store, remote, config }: Engine, { name, namespace, checkout }: Location): Promise<boolean> {
  if (checkout || namespace?.state.isProject || (remote?.worktree && name === config.namespace)) return true;
  if (!namespace) return false;
  if (namespace.state.elsewhere?.length) return true;
  return (await store.catalogue.checkouts(namespace.owner)).some(({ namespaceId }) => namespaceId === namespace.id);
}

/** A namespace that is no project may belong to an application's user, who must not see the operator's notes. */
async function readsGlobal(engine: Engine, selection: Selection, location: Location): Promise<boolean> {
  const isNamed = (selection.namespace ?? engine.config.namespace) !== undefined;
  const isForHook = engine.hasDeadline;
  return selection.includeGlobal ?? (selection.allProjects || isForHook || !isNamed || isProject(engine, location));
}

/** Once for each store, before anything reads `global`. */
async function withoutStrays(engine: Engine): Promise<void> {
  const global = engine.remote || engine.readOnly ? undefined : await namespaceNamed(engine, GLOBAL);
  if (!global || global.state.straysMoved || (await engine.store.read(global.id).sessions.count()) === 0) return;
  await (await import("./strays.ts")).moveStrays(engine, global);
}

export async function forReading(engine: Engine, selection: Selection): Promise<Reading> {
  const { namespace: files, isAlone } = engine.sharedFiles ?? {};
  if (files && isAlone) return { name: files.name, own: undefined, namespaces: [files] };
  await withoutStrays(engine);
  const location = await target(engine, selection.namespace);
  const { name, namespace: own } = location;
  const withGlobal = await readsGlobal(engine, selection, location);
  const others = selection.allProjects
    ? await allNamespaces(engine)
    : [(await namespaceNamed(engine, GLOBAL)) ?? [], engine.beside ?? []].flat();
  const included = (other: Namespace): boolean =>
    other.id !== own?.id && (other.name === GLOBAL ? withGlobal : !other.sealed);
  return { name, own, namespaces: [...(own ? [own] : []), ...(files ? [files] : []), ...others.filter(included)] };
}

/** A read that also says when its namespace hides a shared one, which would otherwise just look empty. */
export function withNamesakeNotice<Input extends Selection, Result extends { notice?: string }>(
  read: (engine: Engine, input: Input) => Promise<Result>,
): typeof read {
  return async (engine, input) => {
    const result = await read(engine, input);
    const notice =
      engine.store.viewer && (await namesakeNotice(engine, (await target(engine, input.namespace)).namespace));
    return notice ? { ...result, notice: [result.notice, notice].filter(Boolean).join("\n") } : result;
  };
}

export async function createNamespace(engine: Engine, name: string, description?: string): Promise<Reached> {
  requireCreatable(engine, name);
  const namesake = (await allNamespaces(engine)).find(
    (other) => other.name !== name && fold(other.name) === fold(name),
  );
  if (namesake) engine.notify(`${quote(name)} is another project than ${quote(namesake.name)}: letter case counts.`);
  const author = authorOf(engine);
  const times = { createdAt: author.at, updatedAt: author.at };
  const blank = {
    id: newNamespaceId(),
    name,
    owner: engine.principal,
    description: description ?? null,
    stack: [],
    sealed: false,
    // The local user is an admin, and so reads what anyone else makes.
    state: engine.principal === LOCAL_PRINCIPAL || name === GLOBAL ? {} : { isShared: true },
  };
  return { ...(await engine.store.catalogue.create({ ...blank, ...times }, author)), access: "own" };
}

/** Creates the namespace on its first write, and records the repository that led to it. */
export async function forWriting(engine: Engine, given: string | undefined): Promise<Namespace> {
  const { name, namespace: existing, checkout, claimsName } = await target(engine, given, true);
  const namespace = existing ?? (await createNamespace(engine, name));
  if (!checkout) return namespace;
  const bound = await engine.store.write(namespace.id, authorOf(engine), async (writer) => {
    // Another repository of the same name may have claimed it since we looked.
    if (claimsName && (await writer.namespace.checkouts()).length > 0) return false;
    await writer.namespace.bind(checkout);
    if (claimsName) await writer.namespace.remember({ firstCheckout: checkout.mark });
    return true;
  });
  return bound ? namespace : forWriting(engine, given);
}

export async function existingNamespace(engine: Engine, given: string | undefined): Promise<Reached> {
  const { name, namespace } = await target(engine, given);
  const reached = await reach(engine, namespace);
  if (reached) return reached;
  throw new TenaxError("not_found", `There is no project named ${quote(name)}. See \`tenax project list\`.`);
}
