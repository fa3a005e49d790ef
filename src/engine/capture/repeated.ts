// A captured rule starts in its project. Said again in another, it is taken to hold in all of them.
import type { Recording } from "../../model/capture.ts";
import type { StoredMemory } from "../../model/memory.ts";
import { GLOBAL, type Namespace } from "../../model/namespace.ts";
import type { NamespaceReader } from "../../store/store.ts";
import type { Engine } from "../core/engine.ts";
import { allNamespaces } from "../core/namespaces.ts";
import { restatementsOf } from "./record.ts";

type Find = Recording["finds"][number];

/** One transcript that was captured into two projects has still said it only once. */
async function wasSaidAnotherTime(reader: NamespaceReader, memory: StoredMemory, find: Find): Promise<boolean> {
  const ids = [memory, ...memory.sources].flatMap(({ origin, sourceTurn }) => (origin === "said" && sourceTurn) || []);
  const turns = ids.length > 0 ? await reader.turns.byIds(ids) : [];
  return turns.some(({ ref, at }) => ref !== find.ref || at !== find.at);
}

/** Whether it is a rule that the same person has stated in another project, which is not sealed. */
export async function isRepeatedRule(engine: Engine, here: Namespace, find: Find): Promise<boolean> {
  if (find.origin !== "said") return false;
  const { isPortable } = await import("../../text/extraction/scope.ts");
  if (!isPortable(find)) return false;
  for (const { id, name, sealed } of await allNamespaces(engine)) {
    if (id === here.id || name === GLOBAL || sealed) continue;
    const reader = engine.store.read(id);
    for (const memory of await restatementsOf(reader, find.content, "current")) {
      const isOwnRule = memory.principal === engine.principal && isPortable(memory);
      if (isOwnRule && (await wasSaidAnotherTime(reader, memory, find))) return true;
    }
  }
  return false;
}
