// Compares memories with their neighbours before the write lock is taken, so that no model ever holds it.
import { isCommit, type StoredMemory, toldAt } from "../../model/memory.ts";
import { dot } from "../../providers/models/embedding/embedder.ts";
import type { NamespaceReader } from "../../store/store.ts";
import { CLOSE, compare, compareByRules, type Pair, type Verdict } from "../../text/claims/compare.ts";
import { structureComparer } from "../../text/claims/structure.ts";
import { fold } from "../../text/terms.ts";
import { inPages, inTurn } from "../../util/async.ts";
import { memoised } from "../../util/memoised.ts";
import { haveOneAudience, meetForAuthor } from "../core/audience.ts";
import type { Engine } from "../core/engine.ts";
import { byLikeness, isClaim, type Neighbour, neighboursOfEach, type Subject } from "./neighbours.ts";
import { PendingIndex, type Unstored } from "./pending.ts";
import { repeatOf } from "./revise.ts";

/** How many of the nearest the model is asked about by their meaning alone. */
const BY_MEANING = 2;
const NEAREST_IN_BATCH = 4;

/** A memory and one of its neighbours, in order of time. */
export interface Comparison {
  other: StoredMemory;
  /** Whether the memory is newer than the other. Event time decides, not arrival. */
  isNewer: boolean;
  pair: Pair;
}

const differ = (a: string | null, b: string | null): boolean => a !== null && b !== null && fold(a) !== fold(b);

/** Whether the two are for different readers, entities or packages, so that neither bears on the other. */
function areApart(a: StoredMemory, b: StoredMemory): boolean {
  if (!haveOneAudience(a, b) && !meetForAuthor(a, b) && !meetForAuthor(b, a)) return true;
  return differ(a.entity, b.entity) || differ(a.package, b.package);
}

export function comparisonsOf(memory: StoredMemory, neighbours: readonly Neighbour[], now: Date): Comparison[] {
  const comparable = neighbours.filter((each) => !areApart(memory, each.memory));
  const told = toldAt(memory, now);
  return comparable.map(({ memory: other, cosine }, rank) => {
    const isNewer = told >= toldAt(other, now);
    const [earlier, later] = isNewer ? [other.content, memory.content] : [memory.content, other.content];
    const isClose = rank === 0 || (rank < BY_MEANING && cosine >= CLOSE.alike);
    return { other, isNewer, pair: { earlier, later, cosine: isClose ? cosine : 0 } };
  });
}

/** The verdict on a pair. One that nobody foresaw, such as with another process's latest write, has the rules' alone. */
export type Verdicts = (pair: Pair) => Verdict;

export async function judge({ entailment, hasDeadline }: Engine, pairs: readonly Pair[]): Promise<Verdicts> {
  const read = structureComparer();
  const verdicts = await compare(pairs, async (texts) => (await entailment?.infer(texts, hasDeadline)) ?? [], read);
  const knownFor = memoised((_later: string) => new Map<string, Verdict>());
  for (const [index, { earlier, later }] of pairs.entries()) knownFor(later).set(earlier, verdicts[index] as Verdict);
  return (pair) => {
    const known = knownFor(pair.later);
    const verdict = known.get(pair.earlier) ?? compareByRules(pair, read);
    known.set(pair.earlier, verdict);
    return verdict;
  };
}

const isAmong = (neighbours: readonly Neighbour[], { memory }: Neighbour): boolean =>
  neighbours.some((each) => each.memory.id === memory.id);

/** Among subjects that will be in the store by its turn. */
function nearestAmong({ embedding }: Subject, preceding: readonly Unstored[]): Neighbour[] {
  return preceding
    .flatMap(({ memory, embedding: other }) => {
      const cosine = embedding && other?.model === embedding.model ? dot(embedding.vector, other.vector) : 0;
      return cosine >= CLOSE.announcedChange ? { memory, cosine, similarity: cosine } : [];
    })
    .sort((a, b) => b.similarity - a.similarity)
    .slice(0, NEAREST_IN_BATCH);
}

/** What a subject will find at its turn. */
export interface Prospect {
  /** The ids of its very nearest that are not stored yet, so that the vector scan missed them. */
  nearIds: string[];
  /** Its neighbours, if the subjects before it are simply added and nothing else changes. */
  known?: Neighbour[];
}

export interface Foresight {
  verdicts: Verdicts;
  prospects: Prospect[];
  /** The last change before the neighbours were looked up, if they were. */
  lastChange?: number;
}

/**
 * Judges memories that are about to be written, in this order, against what they will find in the store. That includes
 * the `preceding` ones, which other calls have yet to commit.
 */
export async function foresee(
  engine: Engine,
  reader: NamespaceReader,
  subjects: readonly Subject[],
  preceding: readonly Unstored[] = [],
): Promise<Foresight> {
  const isAlone = subjects.length === 1;
  // The rules hold the lock only briefly for one memory.
  if (!engine.entailment && isAlone) return { verdicts: await judge(engine, []), prospects: [] };
  const now = engine.clock();
  const lastChange = await reader.bulk.lastChange();
  const repeats = await inTurn(subjects, ({ memory }) => repeatOf(reader.memories, memory));
  const fresh = subjects.filter((_, index) => !repeats[index]);
  const pending = isAlone ? undefined : new PendingIndex();
  const pages = await inTurn(inPages(fresh), (page) => neighboursOfEach(reader, page, { pending }));
  const foundFor = new Map(pages.flat().map((found, index) => [fresh[index], found]));
  const own = new Set(subjects.map(({ memory }) => memory));

  const pairs: Pair[] = [];
  const prospects = subjects.map((subject, index): Prospect => {
    const found = foundFor.get(subject);
    if (!found || !engine.entailment || isCommit(subject.memory)) return { nearIds: [], known: found };
    const unstored = nearestAmong(subject, [...preceding, ...subjects.slice(0, index)]);
    // Of those that are not stored, the model is asked only about the nearest. None may take two ranks.
    const stored = found.filter((each) => !own.has(each.memory) && !isAmong(unstored, each));
    const neighbours = [...stored, ...unstored].sort((a, b) => b.similarity - a.similarity);
    const comparisons = comparisonsOf(subject.memory, neighbours, now);
    pairs.push(...comparisons.map(({ pair }) => pair));
    const near = unstored.filter(({ memory }) =>
      comparisons.some(({ other, pair }) => other === memory && pair.cosine > 0),
    );
    const nearIds = near.map(({ memory }) => memory.id);
    // What becomes of another call's memory is not known until it is written.
    if (near.some(({ memory }) => !own.has(memory))) return { nearIds };
    const missed = near.filter((each) => isClaim(each.memory) && !isAmong(found, each));
    return { nearIds, known: [...found, ...missed].sort(byLikeness) };
  });
  return { verdicts: await judge(engine, pairs), prospects, lastChange };
}

export async function judgeAhead(
  engine: Engine,
  reader: NamespaceReader,
  subjects: readonly Subject[],
): Promise<Verdicts> {
  return (await foresee(engine, reader, subjects)).verdicts;
}
