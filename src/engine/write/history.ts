import type { Change, ChangeList, ChangesInput, History } from "../../model/change.ts";
import { LIMITS } from "../../model/limits.ts";
import type { StoredMemory } from "../../model/memory.ts";
import type { MemoryInput } from "../../model/save.ts";
import type { MemoryReader, NamespaceReader } from "../../store/store.ts";
import { readTime } from "../../text/dates.ts";
import { tiersOf } from "../../text/shorten.ts";
import { grantedAtOf, visibleVersions } from "../core/audience.ts";
import type { Engine } from "../core/engine.ts";
import { target } from "../core/namespaces.ts";
import { findMemory, present } from "../core/records.ts";
import { predecessorsOf } from "./revise.ts";

export const END_OF_LOG = 2 ** 31 - 1;

/** What replaced a memory, and what replaced that. Stops before it would come round again. */
export async function successorsOf(memories: MemoryReader, start: StoredMemory): Promise<StoredMemory[]> {
  const seen = new Map([[start.id, start]]);
  for (let id = start.supersededBy; id && !seen.has(id); id = seen.get(id)?.supersededBy ?? null) {
    // It may have been made private since.
    const next = await memories.byId(id);
    if (next) seen.set(id, next);
  }
  return [...seen.values()].slice(1);
}

export async function history(engine: Engine, { id }: MemoryInput): Promise<History> {
  const { namespace, memory } = await findMemory(engine, id);
  const { memories, changes } = engine.store.read(namespace.id);
  const earlier = [memory];
  for (const each of earlier)
    if (earlier.length < LIMITS.results) earlier.push(...(await predecessorsOf(memories, each.id)));
  const chain = [...earlier.reverse(), ...(await successorsOf(memories, memory))];
  const { revisions, since } = await visibleVersions(engine, memories, memory, await grantedAtOf(engine, namespace));
  // A revision is the memory before a change, and so after the one before that. Both lists are oldest first.
  let next = 0;
  const withTextAfter = (change: Change): History["changes"][number] => {
    while ((revisions[next]?.change ?? Infinity) <= change.number) next++;
    const { content, sources } = revisions[next]?.memory ?? memory;
    return { ...change, content, sources: sources.map((source) => source.content) };
  };
  return {
    id: memory.id,
    changes: (await changes.of(memory.id)).filter(({ number }) => number >= since).map(withTextAfter),
    chain: chain.map((each) => present({ namespace, memory: each })),
  };
}

export async function described(
  { memories }: NamespaceReader,
  changes: readonly Change[],
): Promise<ChangeList["changes"]> {
  const ids = changes.filter(({ recordType }) => recordType === "memory").map(({ recordId }) => recordId);
  const abstracts = new Map((await memories.byIds(ids)).map((memory) => [memory.id, tiersOf(memory).abstract]));
  return changes.map((change) =>
    abstracts.has(change.recordId) ? { ...change, abstract: abstracts.get(change.recordId) } : { ...change },
  );
}

export async function listChanges(
  engine: Engine,
  { since, after, limit, ...input }: ChangesInput,
): Promise<ChangeList> {
  const from = since && (await readTime(since, engine.clock()));
  const { namespace } = await target(engine, input.namespace);
  if (!namespace) return { changes: [], next: null };
  const reader = engine.store.read(namespace.id);
  const forwards = from !== undefined || after !== undefined;
  const found = forwards
    ? await reader.changes.after(after ?? 0, limit + 1, from)
    : (await reader.changes.before(END_OF_LOG, limit)).reverse();
  const next = found.length > limit ? (found[limit - 1]?.number ?? null) : null;
  return { changes: await described(reader, found.slice(0, limit)), next };
}
