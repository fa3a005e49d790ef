// How much of the true nearest ten the store's vector search gives, by whatever shortcuts it takes.
import { forReading } from "../../src/engine/core/namespaces.ts";
import type { OpenOptions } from "../../src/index.ts";
import { openEngine } from "../../src/operations/invoke.ts";
import { dot, toUnitLength } from "../../src/providers/models/embedding/embedder.ts";
import { indicesOfLargest } from "../../src/util/collections.ts";
import { NAMESPACE } from "./fill-tenax.ts";
import { readNotes, realEmbedder } from "./notes.ts";

const TOP = 10;
/** As many as a search asks for. */
const CANDIDATES = 60;

/** For each vector, the texts of its nearest notes, by comparing it with every note in full precision. */
async function exactTops(folder: string, count: number, vectors: readonly Float32Array[]): Promise<string[][]> {
  const contents: string[] = [];
  const similarities = vectors.map(() => new Float32Array(count));
  for await (const notes of readNotes(folder, count)) {
    for (const note of notes) {
      const row = contents.push(note.content) - 1;
      for (let index = 0; index < vectors.length; index++) similarities[index][row] = dot(vectors[index], note.vector);
    }
  }
  return similarities.map((each) => indicesOfLargest(each, TOP).map((row) => contents[row]));
}

/** The share of the exact ten that are among the store's first ten. Call it before anything else is saved. */
export async function keptOfExactTop(
  options: OpenOptions,
  folder: string,
  count: number,
  queries: readonly string[],
): Promise<number> {
  const embedder = realEmbedder();
  const vectors = (await embedder.embed(queries)).map(toUnitLength);
  const engine = await openEngine({ ...options, embedder });
  const { own } = await forReading(engine, { namespace: NAMESPACE });
  const { index, memories } = engine.store.read(own?.id as string);
  let kept = 0;
  for (const [position, exact] of (await exactTops(folder, count, vectors)).entries()) {
    const nearest = await index.nearest("current", { model: embedder.model, vector: vectors[position] }, CANDIDATES);
    const entries = await index.entries(nearest.slice(0, TOP).map(({ key }) => key));
    const found = await memories.byIds(entries.map(({ record }) => record));
    kept += found.filter(({ content }) => exact.includes(content)).length;
  }
  await engine.close();
  return kept / (TOP * queries.length);
}
