// Finds the memories nearest to one, and links it to them. Keywords find them at the same cost in a store of any size;
// vectors add more.
import { newId } from "../../model/ids.ts";
import { isCommit, isSummary, type StoredMemory } from "../../model/memory.ts";
import { dot } from "../../providers/models/embedding/embedder.ts";
import { type Embedding, keyOf, type Posting, ROUGH_LENGTHS, termSetOf } from "../../store/search-index.ts";
import type { NamespaceReader, NamespaceWriter } from "../../store/store.ts";
import { toHundredths } from "../../text/appraise.ts";
import { overlap, terms } from "../../text/terms.ts";
import { indicesOfLargest } from "../../util/collections.ts";

const MOST_TERMS = 24;
/** A term with more holders than this says little, and only its latest are read. */
const POSTINGS_PER_TERM = 100;
const BY_KEYWORD = 10;
const BY_VECTOR = 6;
const UNLIKE = 0.12;
const MOST_LINKS = 3;
const ALIKE = 0.6;
/** Each entity that two memories share counts as this much similarity. */
const PER_SHARED_ENTITY = 0.15;

export interface Neighbour {
  memory: StoredMemory;
  /** The cosine, or 0 without both vectors. */
  cosine: number;
  /** The cosine, or else a share of terms on about the same scale. */
  similarity: number;
}

async function keysByKeyword({ index }: NamespaceReader, own: ReadonlySet<string>): Promise<number[]> {
  const weights = new Map<Posting, number>();
  for (const postings of await index.postings("current", [...own].slice(0, MOST_TERMS), POSTINGS_PER_TERM)) {
    const weight = Math.log(1 + (2 * POSTINGS_PER_TERM) / postings.length);
    for (const posting of postings) weights.set(posting, (weights.get(posting) ?? 0) + weight);
  }
  const postings = [...weights.keys()].sort((a, b) => a - b);
  const scores = postings.map(
    (posting) =>
      (weights.get(posting) as number) /
      Math.sqrt(own.size + (ROUGH_LENGTHS[posting % ROUGH_LENGTHS.length] as number)),
  );
  return indicesOfLargest(scores, BY_KEYWORD).map((position) => keyOf(postings[position] as number));
}

/** The scan cannot run inside a transaction, so it comes first. */
export async function keysByVector({ index }: NamespaceReader, embedding: Embedding | undefined): Promise<number[]> {
  return embedding ? (await index.nearest("current", embedding, BY_VECTOR)).map(({ key }) => key) : [];
}

/** The most alike first. */
export async function neighboursOf(
  reader: NamespaceReader,
  { id, content, category, origin }: StoredMemory,
  embedding: Embedding | undefined,
  nearKeys: readonly number[],
): Promise<Neighbour[]> {
  if (isCommit({ category, origin })) return [];
  const own = new Set(terms(content));
  const keys = [...new Set([...(await keysByKeyword(reader, own)), ...nearKeys])];
  if (keys.length === 0) return [];
  const vectors = embedding && (await reader.index.vectors(embedding.model, keys));
  const measures = new Map<string, Omit<Neighbour, "memory">>();
  for (const entry of await reader.index.entries(keys)) {
    const vector = vectors?.get(entry.key);
    const shared = overlap(own, termSetOf(entry));
    const cosine = vector && embedding ? dot(vector, embedding.vector) : 0;
    const similarity = Math.min(1, vector ? cosine : shared ** 0.7);
    if (entry.record !== id && Math.max(shared, cosine / 2) >= UNLIKE)
      measures.set(entry.record, { cosine, similarity });
  }
  return (await reader.memories.byIds([...measures.keys()]))
    .filter((memory) => memory.status === "active" && !isSummary(memory) && !isCommit(memory))
    .map((memory) => ({ memory, ...(measures.get(memory.id) as Omit<Neighbour, "memory">) }))
    .sort((a, b) => b.similarity - a.similarity || (a.memory.id < b.memory.id ? 1 : -1));
}

export function noveltyAmong(neighbours: readonly Neighbour[]): number {
  return toHundredths(1 - (neighbours[0]?.similarity ?? 0));
}

/** Says how many links it made. */
export async function linkToNeighbours(
  { links }: NamespaceWriter,
  memory: StoredMemory,
  neighbours: readonly Neighbour[],
  now: Date,
): Promise<number> {
  const closest = neighbours
    .map(({ memory: other, similarity }) => {
      const shared = other.entities.filter((name) => memory.entities.includes(name)).length;
      return { other, weight: toHundredths(similarity + PER_SHARED_ENTITY * Math.min(2, shared)) };
    })
    .filter(({ weight }) => weight >= ALIKE)
    .slice(0, MOST_LINKS);
  let made = 0;
  for (const { other, weight } of closest) {
    // From the later to the earlier, so that the two find one link between them.
    const [source, target] = memory.id > other.id ? [memory.id, other.id] : [other.id, memory.id];
    const link = {
      id: newId(),
      source,
      target,
      type: "related_to",
      reason: null,
      weight,
      automatic: true,
      createdAt: now.toISOString(),
    } as const;
    if ((await links.add(link, { reason: "similar" })).id === link.id) made++;
  }
  return made;
}
