// Indexing that is still to do: vectors that are missing, and the passages of turns from an earlier format.
import { setImmediate } from "node:timers/promises";
import type { FilledVectors, FillVectorsInput } from "../../model/embedding.ts";
import { isKeptFromModel } from "./embed.ts";
import { authorOf, type Engine } from "./engine.ts";
import { allNamespaces, maintainedNamespaces } from "./namespaces.ts";

export async function pendingVectors(engine: Engine): Promise<number> {
  const model = engine.embeddings.embedder?.model;
  let pending = 0;
  for (const namespace of await allNamespaces(engine))
    if (model && !(await isKeptFromModel(engine, namespace)))
      pending += await engine.store.read(namespace.id).index.countUnembedded(model);
  return pending;
}

/** Few, so that other writers never wait long. */
const TURNS_PER_WRITE = 20;

export async function settleIn(engine: Engine, namespaceId: string): Promise<void> {
  const { store, embeddings, readOnly } = engine;
  while (!readOnly && (await store.read(namespaceId).index.uncut(1)).length > 0) {
    await store.write(namespaceId, authorOf(engine), async ({ index, turns }) =>
      turns.reindex(await index.uncut(TURNS_PER_WRITE)),
    );
    await setImmediate();
  }
  await embeddings.settle([namespaceId]);
}

export async function settle(engine: Engine): Promise<void> {
  for (const { id } of await maintainedNamespaces(engine)) await settleIn(engine, id);
  await engine.entailment?.settle();
}

export async function fillVectors(engine: Engine, { limit = Infinity }: FillVectorsInput): Promise<FilledVectors> {
  const { embeddings, store } = engine;
  const total = { filled: 0, remaining: 0 };
  if (!embeddings.embedder) return total;
  embeddings.resume();
  for (const namespace of await maintainedNamespaces(engine)) {
    if (await isKeptFromModel(engine, namespace)) continue;
    const { index } = store.read(namespace.id);
    total.filled += await embeddings.fillAmong(namespace.id, index, limit - total.filled);
    total.remaining += await index.countUnembedded(embeddings.embedder.model);
  }
  return total;
}
