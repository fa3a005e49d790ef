// Fetches memories by id. Fetching one counts as a use of it, which is a write.
import { TenaxError } from "../../model/errors.ts";
import { canonicalId } from "../../model/ids.ts";
import type { LinkedMemory } from "../../model/link.ts";
import type { FetchedMemories, IdsInput } from "../../model/list.ts";
import { GLOBAL } from "../../model/namespace.ts";
import type { MemoryInput } from "../../model/save.ts";
import type { Engine } from "../core/engine.ts";
import { allNamespaces, forReading } from "../core/namespaces.ts";
import { findMemory, type HeldMemory, importedAs, present } from "../core/records.ts";
import { strengthParts } from "../search/strength.ts";
import { edit } from "./edit.ts";
import { noteUse } from "./revise.ts";

/** Asking for a memory by name counts as using it. */
export async function get(engine: Engine, { id }: MemoryInput): Promise<LinkedMemory> {
  const held = await findMemory(engine, id);
  // A link to a global memory is held by the project that made it.
  const { namespaces } = await forReading(engine, {
    namespace: held.namespace.name === GLOBAL ? undefined : held.namespace.name,
  });
  const links = await Promise.all(
    namespaces.map((namespace) => engine.store.read(namespace.id).links.touching([held.memory.id])),
  );
  if (!engine.readOnly) {
    await edit(engine, held, (memory, writer) => noteUse(writer, memory, engine.clock()).then(() => memory)).catch(
      (error) => {
        // A statistic is no reason to fail a read on a full or locked disk.
        if (!(error instanceof TenaxError)) throw error;
      },
    );
  }
  return { ...present(held), links: links.flat() };
}

export async function getMany(engine: Engine, input: IdsInput): Promise<FetchedMemories> {
  const ids = input.ids.map(canonicalId);
  const missing = new Set(ids);
  const found = new Map<string, FetchedMemories["memories"][number]>();
  const fetched = (held: HeldMemory): FetchedMemories["memories"][number] => {
    const parts = strengthParts(held.memory, 0, engine.clock(), engine.config.tuning);
    const retention = parts.find(({ name }) => name === "recency")?.value as number;
    return { ...present(held), namespaceId: held.namespace.id, retention };
  };
  for (const namespace of await allNamespaces(engine)) {
    if (missing.size === 0) break;
    for (const memory of await engine.store.read(namespace.id).memories.byIds([...missing])) {
      found.set(memory.id, fetched({ namespace, memory }));
      missing.delete(memory.id);
    }
  }
  for (const id of input.ids.filter((given) => missing.has(canonicalId(given)))) {
    const held = await importedAs(engine, id);
    if (held) found.set(canonicalId(id), fetched(held));
  }
  return { memories: ids.flatMap((id) => found.get(id) ?? []) };
}
