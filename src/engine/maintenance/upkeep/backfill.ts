// Gives stored memories what a save would give them today: their derived fields, and links to their neighbours.
import { isDeepStrictEqual } from "node:util";
import { isSummary, type StoredMemory } from "../../../model/memory.ts";
import type { Namespace, NamespaceInput } from "../../../model/namespace.ts";
import type { BackfillResult } from "../../../model/upkeep.ts";
import type { Embedding } from "../../../store/search-index.ts";
import type { NamespaceReader } from "../../../store/store.ts";
import type { Engine } from "../../core/engine.ts";
import { target } from "../../core/namespaces.ts";
import { changeWhere } from "../../core/pages.ts";
import { appraised } from "../../write/enrich.ts";
import { linkToNeighbours, neighboursOf, noveltyAmong } from "../../write/neighbours.ts";
import { revise } from "../../write/revise.ts";

export async function backfillIn(engine: Engine, namespace: Namespace): Promise<number> {
  const aliases = await engine.store.read(namespace.id).entities.aliases();
  const isBehind = (memory: StoredMemory): boolean => !isDeepStrictEqual(appraised(memory, aliases), { ...memory });
  return changeWhere(engine, namespace, isBehind, async (memory, writer) => {
    await revise(writer, memory, appraised(memory, aliases), { action: "updated", reason: "enriched" });
    return true;
  });
}

export async function backfill(engine: Engine, input: NamespaceInput): Promise<BackfillResult> {
  const { namespace } = await target(engine, input.namespace);
  return { enriched: namespace ? await backfillIn(engine, namespace) : 0 };
}

export async function storedEmbedding(
  { index }: NamespaceReader,
  id: string,
  model: string | undefined,
): Promise<Embedding | undefined> {
  const [entry] = model ? await index.entriesOf([id]) : [];
  const vector = entry && model && (await index.vectors(model, [entry.key])).get(entry.key);
  return vector && model ? { model, vector } : undefined;
}

/** For memories that were edited, or saved without the model. Keywords give the candidates, since a scan for each would be quadratic. */
export function linkUnlinked(engine: Engine, namespace: Namespace): Promise<number> {
  const { embedder, failure } = engine.embeddings;
  const model = failure ? undefined : embedder?.model;
  const isUnlinked = (memory: StoredMemory): boolean =>
    !isSummary(memory) && (model ? memory.linkedWith !== model : memory.linkedWith === null);
  return changeWhere(engine, namespace, isUnlinked, async (memory, writer) => {
    const embedding = await storedEmbedding(writer, memory.id, model);
    const neighbours = await neighboursOf(writer, memory, embedding, []);
    await writer.memories.note(memory.id, {
      linkedWith: embedding?.model ?? "keywords",
      novelty: noveltyAmong(neighbours),
    });
    return linkToNeighbours(writer, memory, neighbours, engine.clock());
  });
}
