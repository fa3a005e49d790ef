// The records that still lack a vector.
import type { FilledVectors, FillVectorsInput } from "../../model/embedding.ts";
import { isKeptFromModel } from "./embed.ts";
import type { Engine } from "./engine.ts";
import { allNamespaces, maintainedNamespaces } from "./namespaces.ts";

export async function pendingVectors(engine: Engine): Promise<number> {
  const model = engine.embeddings.embedder?.model;
  let pending = 0;
  for (const namespace of await allNamespaces(engine))
    if (model && !(await isKeptFromModel(engine, namespace)))
      pending += await engine.store.read(namespace.id).index.countUnembedded(model);
  return pending;
}

export async function settle(engine: Engine): Promise<void> {
  await engine.embeddings.settle((await maintainedNamespaces(engine)).map(({ id }) => id));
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
