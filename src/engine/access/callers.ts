// Every way from one engine to another that acts for someone else, or with fewer rights.
import {
  type CallContext,
  type Identity,
  isAble,
  LOCAL_PRINCIPAL,
  type Narrowing,
  narrowedFurther,
} from "../../model/access.ts";
import { GLOBAL } from "../../model/namespace.ts";
import type { Held } from "../../store/accounts.ts";
import type { Engine } from "../engine.ts";

export function narrowed(engine: Engine, narrowing: Narrowing): Engine {
  const { rights, readOnly } = engine;
  const { agent, roles = [], ...rest } = narrowedFurther({ ...rights, readOnly }, narrowing);
  const isSubAgent = rights.isSubAgent || narrowing.agent !== undefined;
  return { ...engine, readOnly: Boolean(rest.readOnly), rights: { ...rights, agent, roles, isSubAgent } };
}

/** For a caller on the network, who gets nothing of this machine: no folder, no journal and no model's CLI. */
export function engineFor(server: Engine, identity: Identity, context: CallContext = {}, receipt?: Held): Engine {
  const { principal, readOnly, ...rights } = identity;
  const { namespace, worktree = null, branch = null, defaultBranch = null, hurried, narrowing = {} } = context;
  const engine: Engine = {
    ...server,
    principal,
    rights,
    readOnly,
    remote: { worktree, branch, defaultBranch, receipt, ...(rights.isAtHome && { homeConfig: server.config }) },
    config: { ...server.config, namespace, llm: undefined, servers: [] },
    ...(hurried && { hurried }),
    notify: () => {},
  };
  return narrowed(engine, narrowing);
}

/** A project can get readers without a call of `grant`: by an admin's token, an import or an earlier version. */
async function prepareReachable(engine: Engine): Promise<void> {
  const { store, principal, rights } = engine;
  for (const namespace of await store.catalogue.reachable(principal, rights.admin))
    if (!namespace.state.isShared && namespace.name !== GLOBAL)
      await (await import("./publish.ts")).prepareForReaders(engine, namespace);
}

/** The engine with a store that shows only what its caller may see, and takes only what they may write. */
export async function viewing(engine: Engine): Promise<Engine> {
  const { store, principal, rights, remote } = engine;
  const isAlone = !remote && !rights.isSubAgent && rights.roles.length === 0 && !(await store.accounts.isShared());
  if (isAlone) return engine;
  if (principal !== LOCAL_PRINCIPAL) await prepareReachable(engine);
  const agent = rights.isSubAgent ? rights.agent : undefined;
  const viewer = {
    principal,
    admin: rights.admin,
    agent,
    seesSystem: isAble(rights, "system"),
    receipt: remote?.receipt,
  };
  return { ...engine, store: store.seenBy(viewer) };
}
