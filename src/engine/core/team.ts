// Whether the caller's folder keeps its memory on a team's server, and the client for that server.

import type { CallContext, ServerSettings } from "../../model/access.ts";
import { GLOBAL } from "../../model/namespace.ts";
import type { ServerClient } from "../../providers/server/client.ts";
import type { Engine } from "./engine.ts";
import { repositoryOf } from "./locate.ts";
import { forWriting, target } from "./namespaces.ts";
import { covering, isSealed, modeOf } from "./rules.ts";

export interface Server {
  url: string;
  token: string | undefined;
}

export interface Team extends Server {
  /** The server's name for the namespace that the call is about. */
  namespace: string;
  /** Its name in the home's store. */
  localName: string;
  /** Whether it is the project of the caller's folder, rather than one that the call names. */
  isFolders: boolean;
  call<Result>(operation: string, input: object): Promise<Result>;
}

/** One for each server and token, so that its circuit breaker outlives a call. */
const clients = new Map<string, ServerClient>();

export function serverOf({ config }: Engine, { url, token, tokenEnv = "TENAX_TOKEN" }: ServerSettings): Server {
  return { url, token: token ?? config.env[tokenEnv] };
}

/** A URL with a password or a query is refused when it is used, and is named in that report without them. */
export const shownUrl = ({ url }: Pick<Server, "url">): string => url.replace(/\/\/.*@/, "//").replace(/\?.*/, "");

async function clientFor(options: Server): Promise<ServerClient> {
  const key = JSON.stringify(options);
  const client = clients.get(key) ?? (await import("../../providers/server/client.ts")).serverClient(options);
  clients.set(key, client);
  return client;
}

/** Tells apart the stores that an environment can choose, since processes with different ones share the local state. */
export function destinationOf({ config: { env } }: Engine): string {
  return env.TENAX_URL?.replace(/\/\/.*@/, "//") || (env.TENAX_DATABASE_URL ? "database" : "");
}

/** Undefined when the memory is in this process's own store, as that of a sealed project always is. */
async function homeOf(
  engine: Engine,
  named?: string,
): Promise<{ server: ServerSettings; here: Awaited<ReturnType<typeof target>> } | undefined> {
  const { config } = engine;
  if (config.servers.length === 0) return undefined;
  const forAll = config.servers.find(({ path, remote }) => !path && !remote);
  const server = (await covering(engine, config.servers, engine.cwd))[0] ?? forAll;
  if (!server || (await modeOf(engine, engine.cwd)) !== "on") return undefined;
  const here = await target(engine, undefined);
  for (const { namespace } of [here, ...(named ? [await target(engine, named)] : [])])
    if (namespace && (await isSealed(engine, namespace))) return undefined;
  return { server, here };
}

/** `named` is the namespace that the call names, if any. */
export async function teamOf(engine: Engine, named?: string, operation?: string): Promise<Team | undefined> {
  const { config, rights, readOnly, hasDeadline } = engine;
  const { server, here } = (await homeOf(engine, named)) ?? {};
  if (!server || !here) return undefined;
  // Recorded here too, so that two repositories of one name stay two projects on the server.
  if (here.checkout && !readOnly) await forWriting(engine, undefined);
  const { worktree, branch, defaultBranch } = repositoryOf(engine) ?? {};
  // As on this machine, a save by hand outside a repository goes to `global`.
  const isSave = (operation === "save" || operation === "saveMany") && !server.namespace;
  const toGlobal = isSave && (await target(engine, undefined, true)).name === GLOBAL;
  // The server may know this folder's project by another name.
  const own = config.namespace ?? server.namespace ?? here.name;
  const context: CallContext = {
    namespace: toGlobal ? GLOBAL : own,
    ...{ worktree, branch, defaultBranch, hurried: hasDeadline },
    narrowing: { agent: rights.agent, roles: rights.roles, readOnly },
  };
  const address = serverOf(engine, server);
  const call = async (name: string, input: { namespace?: string }): Promise<unknown> =>
    (await clientFor(address)).call(
      name,
      input.namespace === here.name ? { ...input, namespace: own } : input,
      context,
    );
  const namespace = named === here.name ? own : (named ?? (toGlobal ? GLOBAL : own));
  const isFolders = namespace === own;
  return { ...address, namespace, localName: isFolders ? here.name : namespace, isFolders, call: call as Team["call"] };
}
