// The store as one caller may see it. A project is prepared for its first reader here, which takes writes.
import { isAble, LOCAL_PRINCIPAL } from "../../model/access.ts";
import { GLOBAL } from "../../model/namespace.ts";
import type { Engine } from "../core/engine.ts";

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
  return engine.with({ store: store.seenBy(viewer) });
}
