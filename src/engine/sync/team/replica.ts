// This machine's replica of what one token may read on a team's server. It is a store of its own, so that no export,
// backup, sync or upkeep of the home's store ever takes in the team's records. In it the local user stands for the
// token's principal, and each namespace has the name by which the server is asked for it.
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Access, isAble, LOCAL_PRINCIPAL, narrowedFurther, type WhoAmI } from "../../../model/access.ts";
import { newNamespaceId } from "../../../model/ids.ts";
import { GLOBAL, type Namespace } from "../../../model/namespace.ts";
import { replicasPath } from "../../../providers/system/environment.ts";
import { overlaid } from "../../../store/overlay.ts";
import type { Replication } from "../../../store/replication.ts";
import type { Store } from "../../../store/store.ts";
import { inTurn } from "../../../util/async.ts";
import type { Engine } from "../../core/engine.ts";
import { type Server, serverOf } from "../../core/team.ts";

export interface Replica {
  path: string;
  store: Store;
  state: Replication;
}

/** What is known of the server and the token. */
export interface Account {
  /** Undefined until the server has accepted the token. A token's rights never change. */
  who?: WhoAmI;
  contactedAt?: string;
  /** Why the last contact failed. */
  trouble?: string;
}

/** How far a namespace has been exchanged with the server's. */
export interface Progress {
  cursor?: string;
  /** The sequence number up to which the server has our changes. */
  pushedThrough?: number;
}

export interface Binding extends Progress {
  /** The name of the project in the home's store that holds what the user keeps from the team. */
  localName: string;
  /** The namespace that the name meant at the last contact. */
  server?: { id: string; access: Access; hasJoined: boolean };
  /** It has caught up with the server at least once. */
  isComplete?: boolean;
}

export interface Replicated {
  namespace: Namespace;
  binding: Binding;
}

const hashOf = (text: string): string => createHash("sha256").update(text).digest("hex").slice(0, 16);

/** The files of one server's tokens differ only after the dash. */
export function replicaPath({ config }: Engine, { url, token = "" }: Server): string {
  return join(replicasPath(config.home), `${hashOf(url.replace(/\/+$/, ""))}-${hashOf(token.trim())}.db`);
}

export async function openReplica(engine: Engine, path: string): Promise<Replica> {
  const store = await engine.replicaStore(path);
  return { path, store, state: await store.replication() };
}

/** Those of the servers in the settings that this machine has worked with. */
export function existingReplicas(engine: Engine): Promise<{ server: Server; replica: Replica }[]> {
  const servers = engine.config.servers.map((each) => serverOf(engine, each));
  const byPath = new Map(servers.map((server) => [replicaPath(engine, server), server]));
  const existing = [...byPath].filter(([path]) => existsSync(path));
  return inTurn(existing, async ([path, server]) => ({ server, replica: await openReplica(engine, path) }));
}

export async function accountOf({ state }: Replica): Promise<Account> {
  return (await state.state<Account>("account")) ?? {};
}

/** By the namespace's id, so that nothing of a removed one ever applies to its successor. */
export const bindingKey = ({ id }: Namespace): string => `binding ${id}`;

async function withBinding(engine: Engine, replica: Replica, namespace: Namespace): Promise<Replicated> {
  engine.embeddings.attach(namespace.id, replica.store);
  const binding = await replica.state.state<Binding>(bindingKey(namespace));
  return { namespace, binding: binding ?? { localName: namespace.name } };
}

export async function replicated(engine: Engine, replica: Replica, name: string): Promise<Replicated | undefined> {
  const [namespace] = await replica.store.catalogue.named(LOCAL_PRINCIPAL, [name]);
  return namespace && withBinding(engine, replica, namespace);
}

/** As far as the last contact showed. A save to a project that is not joined makes one of the user's own. */
export async function mayAddTo(replica: Replica, own: Replicated | undefined): Promise<boolean> {
  const [{ who }, server] = [await accountOf(replica), own?.binding.server];
  const isReader = server?.access === "read" && server.hasJoined;
  return !isReader && (!who || (!who.readOnly && isAble(who, "add")));
}

export async function allReplicated(engine: Engine, replica: Replica): Promise<Replicated[]> {
  return Promise.all((await replica.store.catalogue.all()).map((each) => withBinding(engine, replica, each)));
}

/** Begins an empty one if there is none. */
export async function replicate(engine: Engine, replica: Replica, name: string, localName = name): Promise<Replicated> {
  const existing = await replicated(engine, replica, name);
  if (existing) return existing;
  const now = engine.clock().toISOString();
  const blank: Namespace = {
    ...{ id: newNamespaceId(), name, owner: LOCAL_PRINCIPAL, description: null, stack: [], sealed: false },
    // Shared, so that what is about the user or was captured is personal from the start, as on the server.
    state: name === GLOBAL ? { straysMoved: true } : { isShared: true },
    ...{ createdAt: now, updatedAt: now },
  };
  await replica.state.setState(bindingKey(blank), { localName } satisfies Binding);
  return withBinding(engine, replica, await replica.store.catalogue.create(blank, undefined));
}

/** The engine for the home's own store, whatever server is set. */
export const atHome = (engine: Engine): Engine => engine.with({ config: { ...engine.config, servers: [] } });

/** The engine for sync's own work on the replica, which no caller's narrower rights limit. */
export function maintaining(engine: Engine, { store }: Replica): Engine {
  const config = {
    ...engine.config,
    servers: [],
    index: undefined,
    graph: undefined,
    llm: undefined,
    namespace: undefined,
  };
  return engine.with({ store, config, readOnly: false, rights: { admin: true, roles: [] }, hasDeadline: undefined });
}

export async function localNamespace({ store }: Engine, name: string): Promise<Namespace | undefined> {
  return (await store.catalogue.named(LOCAL_PRINCIPAL, [name]))[0];
}

/** The home's own namespaces that are read along with these, and hold anything. */
export async function privateNamespaces(engine: Engine, bindings: readonly Binding[]): Promise<Namespace[]> {
  const found: Namespace[] = [];
  for (const { localName, server } of bindings) {
    const namespace = await localNamespace(engine, localName);
    // The server may run on this very home, and its namespace is then no private one.
    if (!namespace || namespace.id === server?.id || found.some(({ id }) => id === namespace.id)) continue;
    const sizes = await engine.store.read(namespace.id).index.sizes();
    if (sizes.some(({ entries }) => entries > 0)) found.push(namespace);
  }
  return found;
}

/** The engine for a call that the replica answers: with the token's rights, and with `beside` read along. */
export async function answering(
  engine: Engine,
  replica: Replica,
  { namespace, binding }: Replicated,
  beside: Namespace[],
): Promise<Engine> {
  const { config, rights, readOnly } = engine;
  const { who } = await accountOf(replica);
  const local = await localNamespace(engine, binding.localName);
  const known = await engine.store.catalogue.checkouts(LOCAL_PRINCIPAL);
  const own = known.filter(({ namespaceId }) => namespaceId === local?.id);
  const checkouts = [...own.map((checkout) => ({ ...checkout, namespaceId: namespace.id })), ...own];
  const ofToken = { agent: who?.agent ?? undefined, roles: who?.roles, readOnly: who?.readOnly };
  const { agent, roles = [], ...narrowing } = narrowedFurther(ofToken, { ...rights, readOnly });
  const scope = who?.namespaces && [...who.namespaces, namespace.name, ...beside.map(({ id }) => id)];
  // The server's learning could not use a log that is kept here.
  const tuning = { ...config.tuning, queryLog: { ...config.tuning.queryLog, mode: "off" as const } };
  return engine.with({
    store: overlaid(replica.store, { store: engine.store, namespaces: beside, checkouts }),
    config: { ...config, tuning, namespace: namespace.name, servers: [], llm: undefined },
    rights: { ...rights, agent, roles, namespaces: scope ?? undefined },
    readOnly: Boolean(narrowing.readOnly),
    beside,
  });
}
