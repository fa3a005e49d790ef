// Lists memories for the dashboard and the TUI, with search as you type.
import type { BrowseInput, BrowsePage, ListMatchingInput, Matching, MemoryRow } from "../../model/browse.ts";
import { TenaxError } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import { MEMORY_STATUSES, type MemoryStatus, type StoredMemory } from "../../model/memory.ts";
import type { Namespace } from "../../model/namespace.ts";
import { keyOf, type Partition } from "../../store/search-index.ts";
import type { MemoryFilter, Word } from "../../store/store.ts";
import { STOP_WORDS } from "../../text/english.ts";
import { fold, stemOf, terms, wordsIn } from "../../text/terms.ts";
import { inTurn } from "../../util/async.ts";
import { grouped } from "../../util/collections.ts";
import type { Engine } from "../core/engine.ts";
import { forReading } from "../core/namespaces.ts";
import { type HeldMemory, present } from "../core/records.ts";
import { filterOf, referenceTimeOf } from "../search/filter.ts";
import type { Found } from "../search/found.ts";
import { loadRanked, ORDERS, ranksFrom } from "../search/list.ts";
import { hasNoTerms, memoriesNamed, readingsOf } from "../search/literal.ts";
import { RELEVANCE_FLOOR } from "../search/recall.ts";
import { find } from "../search/search.ts";

/** How many of the latest memories each lookup reads. */
const SAMPLE = 40;
const MOST_COMPLETIONS = 8;
/** A stem is at most about this much shorter than its word: "organ" for "organization". */
const LONGEST_ENDING = 7;
const SHORTEST_STEM = 3;

const MOST_MATCHES = 100;

type Asked = Omit<ListMatchingInput, "among">;

function partitionsOf(statuses: readonly MemoryStatus[]): Partition[] {
  return statuses.map((status) => (status === "active" ? "current" : "retired"));
}

/** Folded, and those in camel case also by their parts. */
function wordsOf({ content, abstract, tags, entities, files }: StoredMemory): Set<string> {
  const text = [content, abstract ?? "", ...tags, ...entities, ...files].join(" ");
  return new Set(wordsIn(fold(`${text} ${text.replace(/(?<=[a-z])(?=[A-Z])/g, " ")}`)));
}

/** The stems that the word may have, if it is whole or has got past its stem. */
function stemsWithin(start: string): string[] {
  const cuts = Array.from({ length: LONGEST_ENDING }, (_, index) => start.slice(0, -index - 1));
  const stems = cuts.filter((cut) => cut.length >= SHORTEST_STEM);
  // The stem of "policy" is "polici", and that of "caching" is "cach".
  return [...new Set([stemOf(start), ...stems, ...stems.map(stemOf)])];
}

/**
 * The words that begin with `start`, which is folded: itself if it is one, then the most common. They are read from the
 * memories, since the index has only stems.
 */
async function completionsOf(
  { store }: Engine,
  namespaces: readonly Namespace[],
  partitions: readonly Partition[],
  start: string,
): Promise<string[]> {
  const stems = stemsWithin(start);
  const lookups: { namespace: Namespace; key: number }[][] = [[], ...stems.map(() => [])];
  for (const namespace of namespaces) {
    const { index } = store.read(namespace.id);
    for (const partition of new Set(partitions)) {
      // A one-letter prefix matches too many terms to be worth reading.
      const begun = start.length > 1 ? await index.postingsFrom(partition, start, SAMPLE) : [];
      for (const [place, postings] of [begun, ...(await index.postings(partition, stems, SAMPLE))].entries())
        lookups[place]?.push(...postings.map((posting) => ({ namespace, key: keyOf(posting) })));
    }
  }
  const sample = lookups.flatMap((found) => found.sort((a, b) => b.key - a.key).slice(0, SAMPLE));
  const memories = await inTurn(new Set(sample.map(({ namespace }) => namespace)), async (namespace) => {
    const { index, memories } = store.read(namespace.id);
    const keys = new Set(sample.flatMap((each) => (each.namespace === namespace ? each.key : [])));
    return memories.byIds((await index.entries([...keys])).map(({ record }) => record));
  });

  const counts = new Map<string, number>();
  for (const memory of memories.flat())
    for (const word of wordsOf(memory))
      if (start.length > 1 ? word.startsWith(start) : word === start) counts.set(word, (counts.get(word) ?? 0) + 1);
  const weight = (word: string): number => (word === start ? Number.MAX_VALUE : (counts.get(word) as number));
  // As a completion, a stop word would find nothing.
  const words = [...counts.keys()].filter((word) => word === start || !STOP_WORDS.has(word));
  return words.sort((a, b) => weight(b) - weight(a) || (a < b ? -1 : 1)).slice(0, MOST_COMPLETIONS);
}

/** One letter, or the start of a word that the index leaves out. */
function saysNothingYet(start: string): boolean {
  return /^[a-z]$/.test(start) || [...STOP_WORDS].some((word) => word.startsWith(start));
}

/** A query, taken apart before its last word if that may be half typed. */
interface Typing {
  typed: string;
  finished: string;
  /** The last word, folded. */
  start: string;
  completions: string[];
  /** The index has nothing to say of the last word. */
  isIdle: boolean;
}

async function typingOf(
  engine: Engine,
  namespaces: readonly Namespace[],
  { statuses = [] }: MemoryFilter,
  typed: string,
): Promise<Typing> {
  const last = wordsIn(typed).at(-1) ?? "";
  const unfinished = typed.endsWith(last) ? last : "";
  const [finished, start] = [typed.slice(0, typed.length - unfinished.length), fold(unfinished)];
  const completions = start ? await completionsOf(engine, namespaces, partitionsOf(statuses), start) : [];
  return { typed, finished, start, completions, isIdle: completions.length === 0 && saysNothingYet(start) };
}

interface Matches {
  held: HeldMemory[];
  isCut: boolean;
}

async function bestMatches(
  engine: Engine,
  input: Asked,
  { typed, finished, start, completions, isIdle }: Typing,
): Promise<Matches> {
  const isWhole = completions[0] === start;
  const kept = isWhole || (completions.length === 0 && !isIdle) ? typed : finished;
  const query = [kept, ...completions.slice(Number(isWhole))].join(" ").trim();

  const asked = { ...input, query, only: "memories", propagateDepth: 0, checkFiles: false } as const;
  const { found, mode } = await find(engine, asked, MOST_MATCHES);
  const [asTyped, asFinished] = [terms(isIdle ? finished : typed), terms(finished)];
  const fitOf = ({ entry, memory }: Found): number => {
    const holds = (wanted: string[]): boolean => wanted.every((term) => entry.terms.includes(` ${term} `));
    if (asTyped.length > 0 && holds(asTyped)) return 2;
    const begins = (word: string): boolean => word.startsWith(start);
    return Number(start !== "" && holds(asFinished) && [...wordsOf(memory as StoredMemory)].some(begins));
  };
  const fits = new Map(found.map((each) => [each, fitOf(each)]));
  const hasFit = [...fits.values()].some(Boolean);
  const isMatch = (each: Found): boolean =>
    Boolean(fits.get(each)) ||
    // If some memory has all the words, one that has only some must pass the hybrid relevance floor too.
    ((mode === "hybrid" || !hasFit) && each.relevance >= RELEVANCE_FLOOR[mode]) ||
    (!hasFit && Boolean(each.scored?.match.keyword));
  const matches = found.filter(isMatch).sort((a, b) => (fits.get(b) as number) - (fits.get(a) as number));
  return {
    held: matches.map(({ reader, memory }) => ({ namespace: reader.namespace, memory: memory as StoredMemory })),
    isCut: matches.length === MOST_MATCHES,
  };
}

interface Slice extends Pick<BrowsePage, "total" | "isTotalCut"> {
  held: HeldMemory[];
}

/** The index keeps the size of its partitions, which answers a filter that takes whole partitions. */
async function knownTotal(
  { store }: Engine,
  namespaces: readonly Namespace[],
  { statuses = [], ...others }: MemoryFilter,
): Promise<number | undefined> {
  const retired = statuses.filter((status) => status !== "active");
  if (retired.length === 1 || Object.values(others).some((value) => value !== undefined)) return undefined;
  const sizes = (await Promise.all(namespaces.map(({ id }) => store.read(id).index.sizes()))).flat();
  const partitions = partitionsOf(statuses);
  return sizes.reduce((sum, { shelf: partition, entries }) => sum + (partitions.includes(partition) ? entries : 0), 0);
}

async function listed(
  engine: Engine,
  namespaces: readonly Namespace[],
  filter: MemoryFilter,
  { sort = "newest", offset, limit }: Pick<BrowseInput, "sort" | "offset" | "limit">,
): Promise<Slice> {
  const known = await knownTotal(engine, namespaces, filter);
  const most = known === undefined ? Math.max(offset + limit, LIMITS.results) : offset + limit;
  const all = await ranksFrom(engine, namespaces, filter, sort, most + 1);
  return {
    held: await loadRanked(engine, all.slice(offset, offset + limit), sort),
    total: known ?? Math.min(all.length, most),
    isTotalCut: known === undefined && all.length > most,
  };
}

async function rowsOf({ store }: Engine, held: readonly HeldMemory[]): Promise<MemoryRow[]> {
  const conflicts = new Map<string, number>();
  for (const [namespaceId, ids] of grouped(held.map(({ namespace, memory }) => [namespace.id, memory.id]))) {
    for (const { older, newer } of await store.read(namespaceId).conflicts.involving(ids, "open"))
      for (const id of [older, newer]) conflicts.set(id, (conflicts.get(id) ?? 0) + 1);
  }
  return held.map((each) => {
    const { id, namespace, abstract, category, tags, status, pinned, at, agent, ...rest } = present(each);
    const { importance, confidence, visibility, principal } = rest;
    const shown = { id, namespace, abstract, category, tags, status, pinned, at, agent };
    return { ...shown, importance, confidence, visibility, principal, openConflicts: conflicts.get(id) ?? 0 };
  });
}

/** Without `matches`, the memories asked for are all that pass the filter. */
interface Interpretation {
  namespaces: readonly Namespace[];
  filter: MemoryFilter;
  matches?: Matches;
}

async function interpreted(engine: Engine, input: Asked): Promise<Interpretation> {
  const { namespaces } = await forReading(engine, input);
  const filter = await filterOf(engine, namespaces, input, await referenceTimeOf(engine, input.now));
  const { query = "" } = input;
  if (!query.trim()) return { namespaces, filter };
  const ids = await memoriesNamed(engine, namespaces, query);
  if (ids.length > 0) return { namespaces, filter: { ...filter, ids, statuses: MEMORY_STATUSES } };

  const scan = async (readings: Word[][]): Promise<Interpretation | undefined> => {
    for (const words of readings) {
      const holders = await ranksFrom(engine, namespaces, { ...filter, words }, "newest", 1);
      if (holders.length > 0) return { namespaces, filter: { ...filter, words } };
    }
    return undefined;
  };
  const whole = hasNoTerms(query) && (await scan(readingsOf(query)));
  if (whole) return whole;
  const typing = await typingOf(engine, namespaces, filter, query);
  if (!typing.isIdle || !hasNoTerms(typing.finished) || wordsIn(query).length === 0)
    return { namespaces, filter, matches: await bestMatches(engine, input, typing) };
  const begun = typing.start !== "" && (await scan(readingsOf(query.toLowerCase(), true)));
  return begun || { namespaces, filter, matches: { held: [], isCut: false } };
}

export async function browse(engine: Engine, { sort, offset, limit, ...input }: BrowseInput): Promise<BrowsePage> {
  const { namespaces, filter, matches } = await interpreted(engine, input);
  if (sort) matches?.held.sort((a, b) => ORDERS[sort](a.memory, b.memory));
  const next = offset + limit;
  const { held, total, isTotalCut }: Slice = matches
    ? { held: matches.held.slice(offset, next), total: matches.held.length, isTotalCut: matches.isCut }
    : await listed(engine, namespaces, filter, { sort, offset, limit });
  const hasMore = next < total || (isTotalCut && !matches);
  return { memories: await rowsOf(engine, held), total, isTotalCut, nextOffset: hasMore ? next : null };
}

async function allPassing(
  engine: Engine,
  namespaces: readonly Namespace[],
  filter: MemoryFilter,
): Promise<HeldMemory[]> {
  const ranks = await ranksFrom(engine, namespaces, filter, "newest", LIMITS.selected + 1);
  if (ranks.length <= LIMITS.selected) return loadRanked(engine, ranks, "newest");
  throw new TenaxError(
    "limit_exceeded",
    `More than ${LIMITS.selected.toLocaleString("en")} memories match, which is the most that can be selected. ` +
      "Narrow them down, such as by date.",
  );
}

export async function listMatching(engine: Engine, { among, ...input }: ListMatchingInput): Promise<Matching> {
  const { namespaces, filter, matches } = await interpreted(engine, input);
  const held = matches?.held ?? (await allPassing(engine, namespaces, { ids: among, ...filter }));
  const wanted = among && new Set(among);
  return {
    memories: held
      .filter(({ memory }) => wanted?.has(memory.id) ?? true)
      .map(({ namespace, memory: { id, status, pinned, principal } }) => ({
        id,
        namespace: namespace.name,
        status,
        pinned,
        principal,
      })),
  };
}
