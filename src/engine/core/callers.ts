// Who is calling: an engine narrowed to their rights.
import { type CallContext, type Identity, type Narrowing, narrowedFurther } from "../../model/access.ts";
import { TenaxError } from "../../model/errors.ts";
import type { HeldReceipt } from "../../store/accounts.ts";
import type { Engine } from "./engine.ts";

export function narrowed(engine: Engine, narrowing: Narrowing): Engine {
  const { rights, readOnly } = engine;
  const { agent, roles = [], ...rest } = narrowedFurther({ ...rights, readOnly }, narrowing);
  const isSubAgent = rights.isSubAgent || narrowing.agent !== undefined;
  return engine.with({ readOnly: Boolean(rest.readOnly), rights: { ...rights, agent, roles, isSubAgent } });
}

/** For a caller on the network, who gets nothing of this machine: no folder, no local state and no model's CLI. */
export function engineFor(
  server: Engine,
  identity: Identity,
  context: CallContext = {},
  receipt?: HeldReceipt,
): Engine {
  const { principal, readOnly, ...rights } = identity;
  const { namespace, worktree = null, branch = null, defaultBranch = null, hurried, narrowing = {} } = context;
  const engine = server.with({
    principal,
    rights,
    readOnly,
    remote: { worktree, branch, defaultBranch, receipt },
    config: { ...server.config, namespace, llm: undefined, servers: [], remotes: [] },
    ...(hurried && { hasDeadline: true }),
    notify: () => {},
  });
  return narrowed(engine, narrowing);
}

/** Not an admin whose token is limited, who must not make or see a wider one. */
export function isFullAdmin({ rights }: Engine): boolean {
  return rights.admin && !rights.namespaces && !rights.isSubAgent;
}

export function isOperator({ rights }: Pick<Engine, "rights">): boolean {
  return rights.admin && !rights.isSubAgent && rights.roles.length === 0;
}

/** For operations that reach every row, which a caller with a restricted view must not use. */
export function requireOperator(engine: Pick<Engine, "rights">): void {
  if (isOperator(engine)) return;
  throw new TenaxError("forbidden", "That reaches the whole store, so it is not for a role or a sub-agent.");
}
