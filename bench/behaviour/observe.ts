// What one task added to the store.

import type { Engine } from "../../src/engine/core/engine.ts";
import { allNamespaces } from "../../src/engine/core/namespaces.ts";
import { LIMITS } from "../../src/model/limits.ts";
import type { StoredMemory } from "../../src/model/memory.ts";
import type { StoredSession } from "../../src/model/session.ts";

export interface Observed {
  sessions: Pick<StoredSession, "id" | "agent" | "status" | "ending" | "intent" | "summary" | "workingState">[];
  memories: Pick<StoredMemory, "content" | "category" | "origin" | "status" | "session">[];
  /** The earlier memories that it retired, or put in conflict. */
  challenged: string[];
  /** For each time that the context was read, the session whose handoff it had. */
  loads: (string | null)[];
  /** The memories that a recall gave it, whether it asked or a hook did. */
  recalled: string[];
}

export async function observe(engine: Engine, since: string): Promise<Observed> {
  const seen: Observed = { sessions: [], memories: [], challenged: [], loads: [], recalled: [] };
  const most = LIMITS.results;
  for (const namespace of await allNamespaces(engine)) {
    const { sessions, memories, conflicts, usage, usageStatistics } = engine.store.read(namespace.id);
    const all = await memories.page({}, "", most);
    const disputed = (await conflicts.latest("open", most)).filter(({ createdAt }) => createdAt >= since);
    const given = (await usage.queries(most))
      .flatMap(({ at, candidates }) => (at >= since ? candidates : []))
      .filter((candidate) => candidate.given);
    for (const { id, content, category, origin, status, session, createdAt, updatedAt } of all) {
      if (createdAt >= since) seen.memories.push({ content, category, origin, status, session });
      else if ((status !== "active" && updatedAt >= since) || disputed.some(({ older }) => older === id))
        seen.challenged.push(content);
      if (given.some((candidate) => candidate.id === id)) seen.recalled.push(content);
    }
    for (const session of await sessions.latest(undefined, most)) {
      const { id, agent, status, ending, intent, summary, workingState, startedAt } = session;
      if (startedAt >= since) seen.sessions.push({ id, agent, status, ending, intent, summary, workingState });
    }
    seen.loads.push(...(await (await usageStatistics()).loads(since, most)).map(({ handoff }) => handoff));
  }
  return seen;
}
