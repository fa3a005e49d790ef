// What the hooks gave, in totals and one by one, with where each memory and passage is now.

import type { HookActivity, HookActivityInput, Injection, TracedInjection } from "../../model/hooks.ts";
import { GLOBAL } from "../../model/namespace.ts";
import { inPages } from "../../util/async.ts";
import { seesMachine } from "../core/at-home.ts";
import type { Engine } from "../core/engine.ts";
import { allNamespaces, target } from "../core/namespaces.ts";

type Stored = TracedInjection["memories"][number]["stored"];

/** By id. A hook reads its own project and `global`. */
async function whereStored(engine: Engine, injections: readonly Injection[]): Promise<Map<string, Stored>> {
  const found = new Map<string, Stored>();
  for (const { id: namespaceId, name: namespace } of await allNamespaces(engine)) {
    const { memories, turns, sessions } = engine.store.read(namespaceId);
    const given = injections.flatMap((each) => ([each.namespace, GLOBAL].includes(namespace) ? each.memories : []));
    const pagesOf = (areTurns: boolean): Iterable<string[]> =>
      inPages([...new Set(given.flatMap(({ id, type }) => ((type === "turn") === areTurns ? id : [])))]);
    for (const ids of pagesOf(false))
      for (const { id, status } of await memories.byIds(ids)) found.set(id, { namespace, status });
    for (const ids of pagesOf(true))
      for (const { id, session, position } of [...(await turns.byIds(ids)), ...(await sessions.handoffTurns(ids))])
        found.set(id, { namespace, session, isHandoff: position < 0 });
  }
  return found;
}

export async function hookActivity(engine: Engine, input: HookActivityInput): Promise<HookActivity> {
  if (!seesMachine(engine)) return { activity: null };
  const name = input.allProjects ? undefined : (await target(engine, input.namespace)).name;
  const { activity } = await engine.localState();
  const injections = await activity.injections(name, input.limit);
  const stored = await whereStored(engine, injections);
  return {
    activity: {
      totals: await activity.totalsSince(input.since, name),
      lastAt: (await activity.lastCountedInjection(name)) ?? injections[0]?.at ?? null,
      injections: injections.map((injection) => ({
        ...injection,
        memories: injection.memories.map((given) => ({ ...given, stored: stored.get(given.id) ?? null })),
      })),
    },
  };
}
