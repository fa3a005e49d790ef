// Finds the memories nearest to one, and links it to them. Keywords find them at the same cost in a store of any size;
// vectors add more.
import { newId } from "../../model/ids.ts";
import type { Link } from "../../model/link.ts";
import { isCommit, isSummary, type StoredMemory } from "../../model/memory.ts";
import { dot } from "../../providers/models/embedding/embedder.ts";
import {
  type Embedding,
  type Entry,
  keyOf,
  lengthClassOf,
  type Posting,
  type Postings,
  ROUGH_LENGTHS,
  termSetOf,
} from "../../store/search-index.ts";
import type { NamespaceReader, NamespaceWriter } from "../../store/store.ts";
import { toHundredths } from "../../text/appraise.ts";
import { overlap, terms } from "../../text/terms.ts";
import type { PendingIndex } from "./pending.ts";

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

/** A memory whose neighbours are wanted. */
export interface Subject {
  memory: StoredMemory;
  embedding: Embedding | undefined;
  /** The entries nearest its vector. */
  nearKeys: readonly number[];
}

/** A hash table with open addressing, used again by each call: with a Map, this is a third of upkeep's time. */
const SLOT_BITS = Math.ceil(Math.log2(MOST_TERMS * POSTINGS_PER_TERM)) + 1;
const heldAt = new Float64Array(2 ** SLOT_BITS);
const weightAt = new Float64Array(2 ** SLOT_BITS);

/**
 * The best by the terms that they share, and the later one first in a tie. `indicesOfLargest` breaks ties by position,
 * and sorting the postings for it would cost more than all of this.
 */
function keysByKeyword(lists: readonly Postings[], termCount: number): number[] {
  const used: number[] = [];
  for (const list of lists) {
    const weight = Math.log(1 + (2 * POSTINGS_PER_TERM) / list.length);
    for (const posting of list) {
      let slot = Math.imul(posting, 0x9e3779b1) >>> (32 - SLOT_BITS);
      while (weightAt[slot] !== 0 && heldAt[slot] !== posting) slot = (slot + 1) % heldAt.length;
      if (weightAt[slot] === 0) used.push(slot);
      heldAt[slot] = posting;
      weightAt[slot] = (weightAt[slot] as number) + weight;
    }
  }
  const norms = ROUGH_LENGTHS.map((length) => Math.sqrt(termCount + length));
  const best: { posting: Posting; score: number }[] = [];
  let least = 0;
  for (const slot of used) {
    const posting = heldAt[slot] as Posting;
    const score = (weightAt[slot] as number) / (norms[lengthClassOf(posting)] as number);
    weightAt[slot] = 0;
    if (score < least) continue;
    const ahead = best.findLastIndex((other) => (other.score - score || other.posting - posting) > 0);
    best.splice(ahead + 1, 0, { posting, score });
    if (best.length > BY_KEYWORD) best.pop();
    least = best[BY_KEYWORD - 1]?.score ?? 0;
  }
  return best.map(({ posting }) => keyOf(posting));
}

async function postingsOf({ index }: NamespaceReader, wanted: readonly string[]): Promise<Map<string, Postings>> {
  const distinct = [...new Set(wanted)];
  const lists = await index.postings("current", distinct, POSTINGS_PER_TERM);
  return new Map(distinct.map((term, position) => [term, lists[position] ?? []]));
}

/** The scan cannot run inside a transaction, so it comes first. */
export async function keysByVector({ index }: NamespaceReader, embedding: Embedding | undefined): Promise<number[]> {
  return embedding ? (await index.nearest("current", embedding, BY_VECTOR)).map(({ key }) => key) : [];
}

interface Lookup {
  /** Leaves neighbours out before they are loaded. */
  isWanted?(memory: StoredMemory, neighbourId: string): boolean;
  /** Is searched with the store, and takes in each subject after its turn. */
  pending?: PendingIndex;
}

export function isClaim(memory: StoredMemory): boolean {
  return memory.status === "active" && !isSummary(memory) && !isCommit(memory);
}

export function byLikeness(a: Neighbour, b: Neighbour): number {
  return b.similarity - a.similarity || (a.memory.id < b.memory.id ? 1 : -1);
}

/** For each subject, the most alike first, in four queries however many they are. Their vectors are of one model. */
export async function neighboursOfEach(
  reader: NamespaceReader,
  subjects: readonly Subject[],
  { isWanted = () => true, pending }: Lookup = {},
): Promise<Neighbour[][]> {
  const analysed = subjects.map((subject) => {
    const own = new Set(isCommit(subject.memory) ? [] : terms(subject.memory.content));
    return { subject, own, lookedUp: [...own].slice(0, MOST_TERMS) };
  });
  const postings = await postingsOf(
    reader,
    analysed.flatMap(({ lookedUp }) => lookedUp),
  );
  const keys = analysed.map(({ subject, own, lookedUp }) => {
    const lists = lookedUp.map((term) => {
      const stored = postings.get(term) as Postings;
      return pending?.postings(term, stored, POSTINGS_PER_TERM) ?? stored;
    });
    pending?.add(subject);
    return isCommit(subject.memory) ? [] : [...new Set([...keysByKeyword(lists, own.size), ...subject.nearKeys])];
  });
  const storedAmong = (all: number[]): number[] => [...new Set(all)].filter((key) => !pending?.get(key));
  const entries = new Map((await reader.index.entries(storedAmong(keys.flat()))).map((entry) => [entry.key, entry]));
  const candidates = subjects.map(({ memory }, position) =>
    (keys[position] as number[])
      .flatMap((key) => entries.get(key) ?? pending?.get(key)?.entry ?? [])
      .filter(({ record }) => record !== memory.id && isWanted(memory, record)),
  );

  const model = subjects.find(({ embedding }) => embedding)?.embedding?.model;
  const candidateKeys = storedAmong(candidates.flat().map(({ key }) => key));
  const vectors = model && candidateKeys.length > 0 ? await reader.index.vectors(model, candidateKeys) : undefined;
  const measures = analysed.map(({ subject: { embedding }, own }, position) =>
    (candidates[position] as Entry[]).flatMap((entry) => {
      const unstored = pending?.get(entry.key);
      const vector = embedding && (unstored?.embedding?.vector ?? vectors?.get(entry.key));
      const cosine = vector ? dot(vector, embedding.vector) : 0;
      const isNear = cosine / 2 >= UNLIKE;
      const shared = isNear ? 0 : overlap(own, termSetOf(entry));
      const similarity = Math.min(1, vector ? cosine : shared ** 0.7);
      return isNear || shared >= UNLIKE ? { id: entry.record, unstored: unstored?.memory, cosine, similarity } : [];
    }),
  );

  const storedIds = measures.flat().flatMap(({ id, unstored }) => (unstored ? [] : id));
  const loaded = new Map((await reader.memories.byIds([...new Set(storedIds)])).map((memory) => [memory.id, memory]));
  return measures.map((own) =>
    own
      .flatMap(({ id, unstored, cosine, similarity }) => {
        const memory = unstored ?? loaded.get(id);
        return memory && isClaim(memory) ? { memory, cosine, similarity } : [];
      })
      .sort(byLikeness),
  );
}

/** The most alike first. */
export async function neighboursOf(
  reader: NamespaceReader,
  memory: StoredMemory,
  embedding: Embedding | undefined,
  nearKeys: readonly number[],
): Promise<Neighbour[]> {
  return (await neighboursOfEach(reader, [{ memory, embedding, nearKeys }])).flat();
}

export function noveltyAmong(neighbours: readonly Neighbour[]): number {
  return toHundredths(1 - (neighbours[0]?.similarity ?? 0));
}

export function linksTo(memory: StoredMemory, neighbours: readonly Neighbour[], now: Date): Link[] {
  const closest = neighbours
    .map(({ memory: other, similarity }) => {
      const shared = other.entities.filter((name) => memory.entities.includes(name)).length;
      return { other, weight: toHundredths(similarity + PER_SHARED_ENTITY * Math.min(2, shared)) };
    })
    .filter(({ weight }) => weight >= ALIKE)
    .slice(0, MOST_LINKS);
  return closest.map(({ other, weight }) => {
    // From the later to the earlier, so that the two find one link between them.
    const [source, target] = memory.id > other.id ? [memory.id, other.id] : [other.id, memory.id];
    const createdAt = now.toISOString();
    return { id: newId(), source, target, type: "related_to", reason: null, weight, automatic: true, createdAt };
  });
}

/** Says how many links it made. */
export function linkToNeighbours(
  { links }: NamespaceWriter,
  memory: StoredMemory,
  neighbours: readonly Neighbour[],
  now: Date,
): Promise<number> {
  return links.addAll(linksTo(memory, neighbours, now), { reason: "similar" });
}
