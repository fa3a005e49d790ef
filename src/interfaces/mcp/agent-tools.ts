// Applies a pause and a project's rules to an agent's tool calls, as to its hooks.
import { TenaxError, unless } from "../../model/errors.ts";
import { GLOBAL } from "../../model/namespace.ts";
import type { Tenax } from "../../operations/client.ts";

export type AgentsTenax = Tenax & { isSealed(): Promise<boolean> };

function refuse(message: string): never {
  throw new TenaxError("forbidden", message);
}

/** A person's agent reads their `global` along with whichever namespace it names. */
export function withGlobal<Memory extends Tenax>(tenax: Memory): Memory {
  const reads = [
    "recall",
    "search",
    "list",
    "timeline",
    "context",
    "listEntities",
    "listConflicts",
    "conflictStats",
  ] as const;
  const widened = reads.map((name) => [
    name,
    (input?: object) => tenax[name]({ includeGlobal: true, ...input } as never),
  ]);
  return { ...tenax, ...Object.fromEntries(widened) };
}

/** The memory for one call of a tool, in this folder. */
export async function forAgent(tenax: Tenax): Promise<AgentsTenax> {
  const { paused, mode } = await tenax.automation();
  if (paused) refuse("The user has paused Tenax. Go on without it.");
  if (mode === "off") refuse("Tenax is off in this project. Go on without it.");

  const isSealed = async (): Promise<boolean> =>
    mode === "sealed" || Boolean((await unless("not_found", tenax.showProject()))?.sealed);
  const keepIn = async ({ namespace }: { namespace?: string }): Promise<void> => {
    if ((namespace === undefined && mode === "on") || !(await isSealed())) return;
    const here = (await tenax.status()).namespace;
    if (here === GLOBAL) refuse("This folder is sealed, and has no project to keep this in. Go on without saving it.");
    if ((namespace ?? here) !== here)
      refuse("This project is sealed, so what is learned here stays in it. Leave namespace out.");
  };
  const keepEditIn = async ({ id }: { id: string }): Promise<void> => {
    if (!(await isSealed())) return;
    const [{ id: found, chain }, { namespace }] = [await tenax.history({ id }), await tenax.status()];
    if (namespace === GLOBAL || chain.find((memory) => memory.id === found)?.namespace !== namespace)
      refuse("This project is sealed, so what is learned here stays in it. Add a memory instead of editing that one.");
  };
  return {
    ...withGlobal(tenax),
    isSealed,
    save: (input) => keepIn(input).then(() => tenax.save(input)),
    update: (input) => keepEditIn(input).then(() => tenax.update(input)),
    handoff: (input) => keepIn(input).then(() => tenax.handoff(input)),
  };
}
