// Chooses the results that are relevant and new to the agent, and packs them into a token budget.

import { howToSettle } from "../../model/change.ts";
import type { LoggedQuery } from "../../model/learning.ts";
import { describeStale } from "../../model/list.ts";
import { isCommit, type StoredMemory } from "../../model/memory.ts";
import { GLOBAL, type Namespace } from "../../model/namespace.ts";
import type { Hit, RecallInput, RecallResult, SearchMode } from "../../model/search.ts";
import { tiersOf } from "../../text/shorten.ts";
import { isSmallTalk } from "../../text/small-talk.ts";
import type { Engine } from "../core/engine.ts";
import { diversify } from "./diversify.ts";
import { conditionsOf, counterFor, Envelope, labelled, quoted } from "./envelope.ts";
import { type Found, hitOf } from "./found.ts";
import { knownTest } from "./known.ts";
import type { Passages } from "./passages.ts";
import { logQuery } from "./query-log.ts";
import { markStale, noticeOf, prepare, type Ranking, rank, refine, type Search } from "./search.ts";

/** What a long hit leaves for each one after it: about an abstract. */
const RESERVED_TOKENS = 100;

/** The warnings are in the label, so that no budget gives a memory without them. */
function labelOf({ author, conflicts, stale = [] }: Hit, memory: StoredMemory): string {
  const dispute = conflicts
    ? [conflicts.some(({ otherIsNewer }) => otherIsNewer) ? "disputed, older" : "disputed, newer"]
    : [];
  return labelled([memory.category, ...(author ? [`by ${author}`] : []), ...conditionsOf(memory)], memory.at, [
    ...(memory.status === "active" ? [] : [memory.status]),
    ...dispute,
    ...stale.map((file) => `${describeStale(file)} since`),
  ]);
}

/** One line, however many there are. The labels say which memories are meant. */
function noteConflicts(envelope: Envelope, hits: readonly Hit[]): void {
  const [first, ...others] = new Set(hits.flatMap(({ conflicts = [] }) => conflicts.map(({ id }) => id)));
  const more = others.length > 0 ? ` \`tenax conflicts list\` has ${others.length} more.` : "";
  if (first) envelope.add(`A disputed memory may be outdated. ${howToSettle(first)}${more}`);
}

export function addMemories(envelope: Envelope, found: readonly Found[], explain?: boolean): Hit[] {
  const hits: Hit[] = [];
  for (const [index, each] of found.entries()) {
    // The budget may have had no room for the newer answer.
    const isLeftOut = (other: Found): boolean =>
      found.includes(other) && !hits.some(({ id }) => id === other.record.id);
    if (each.newer?.some(isLeftOut)) continue;
    const [hit, memory] = [hitOf(each, explain), each.memory as StoredMemory];
    const label = labelOf(hit, memory);
    const { content, overview, abstract } = tiersOf(memory);
    const reserved = Math.min(envelope.remaining / 2, (found.length - index - 1) * RESERVED_TOKENS);
    const line = (text: string): string => label + quoted(text) + (text === content ? "" : ` (more: ${hit.id})`);
    const shown =
      [content, overview].find((text) => envelope.add(line(text), envelope.remaining - reserved)) ??
      [abstract].find((text) => envelope.add(line(text))) ??
      (hits.length === 0 ? envelope.addCut(label, abstract) : undefined);
    if (shown) hits.push({ ...hit, shown });
  }
  noteConflicts(envelope, hits);
  return hits;
}

/** The relevance below which a memory is left out. `npm run fit` prints the trade-off. */
export const RELEVANCE_FLOOR: Record<SearchMode, number> = { hybrid: 0.24, keyword: 0.2 };

export const MOST_MEMORIES = 8;
/** A history has many commits on any subject, and they would crowd out the rest. */
const MOST_COMMITS = 3;
const CONSIDERED_PER_HIT = 3;
const LOGGED_CANDIDATES = 10;

function candidatesOf(found: readonly Found[], hits: readonly Hit[]): LoggedQuery["candidates"] {
  const candidates = found.flatMap(({ memory, scored }) =>
    memory && scored
      ? { id: memory.id, given: hits.some(({ id }) => id === memory.id), features: scored.features }
      : [],
  );
  return candidates.slice(0, LOGGED_CANDIDATES);
}

/** A save that names no agent is credited to the session at work, but may have been typed where its agent never saw it. */
export function cameFrom(session: string | undefined, { record, memory }: Pick<Found, "record" | "memory">): boolean {
  if (!session || record.session !== session) return false;
  return memory?.origin !== "saved" || memory.stated.some((name) => name === "agent" || name === "session");
}

/** Each list is what is left of the one before it. */
export interface Choice {
  ranking: Ranking;
  found: Found[];
  relevant: Found[];
  picked: Found[];
  /** Undefined where no turns are searched. */
  passages?: Passages;
  isSmallTalk?: true;
}

export async function choose(engine: Engine, input: RecallInput): Promise<Choice> {
  const { limit = MOST_MEMORIES } = input;
  const search = await prepare(engine, input);
  const memories = { ...search, readers: search.readers.filter(({ shelf }) => shelf !== "turns") };
  // A conversation in `global` was not held for every project to hear, as a memory there was saved for all of them.
  const isHeard = ({ name }: Namespace): boolean =>
    name !== GLOBAL || search.own?.name === GLOBAL || Boolean(input.includeGlobal || input.allProjects);
  const turns = {
    ...search,
    readers: search.readers.filter((each) => each.shelf === "turns" && isHeard(each.namespace)),
  };
  if (isSmallTalk(search.query.text)) {
    const ranking = await rank(memories, input, limit * CONSIDERED_PER_HIT);
    return { ranking, found: [], relevant: [], picked: [], isSmallTalk: true };
  }
  const [choice, passages] = await Promise.all([
    chooseMemories(engine, memories, input, limit),
    turns.readers.length > 0
      ? import("./passages.ts").then(({ findPassages }) => findPassages(engine, turns, input))
      : undefined,
  ]);
  return { ...choice, passages };
}

async function chooseMemories(engine: Engine, search: Search, input: RecallInput, limit: number): Promise<Choice> {
  const ranking = await rank(search, input, limit * CONSIDERED_PER_HIT);
  const found = await refine(engine, ranking, input, limit * CONSIDERED_PER_HIT);
  const isKnown = knownTest(input.known);
  const relevant = found.filter(
    ({ relevance, memory, record }) =>
      relevance >= RELEVANCE_FLOOR[ranking.mode] &&
      !input.exclude?.includes(record.id) &&
      !cameFrom(input.excludeSession, { record, memory }) &&
      !isKnown(record.content, memory),
  );
  const surplus = input.category ? [] : relevant.filter(({ memory }) => memory && isCommit(memory)).slice(MOST_COMMITS);
  const offered = relevant.filter((each) => !surplus.includes(each));
  const picked = diversify(ranking, offered, limit);
  if (input.checkFiles) await markStale(engine, picked);
  return { ranking, found, relevant, picked };
}

/** Memories first, since they were worth writing down. Passages take the room that is left. */
export async function packChoice(
  engine: Engine,
  { picked, passages }: Choice,
  input: RecallInput,
): Promise<Omit<RecallResult, "mode">> {
  if (picked.length === 0 && !passages?.relevant.length) return { text: "", tokens: 0, hits: [] };
  const envelope = new Envelope(await counterFor(engine), input.budget);
  const hits = addMemories(envelope, picked, input.explain);
  if (passages?.relevant.length) {
    const { addQuotes } = await import("./quotes.ts");
    hits.push(...(await addQuotes(engine, passages, envelope, hits, input)));
  }
  return { ...envelope.seal(), hits };
}

export async function recall(engine: Engine, input: RecallInput): Promise<RecallResult> {
  const choice = await choose(engine, input);
  const { mode, own } = choice.ranking;
  const packed = await packChoice(engine, choice, input);
  if (own && !choice.isSmallTalk)
    await logQuery(engine, own, {
      query: input.query,
      mode,
      budget: input.budget,
      tokens: packed.tokens,
      candidates: candidatesOf(choice.found, packed.hits),
    });
  const leftOut = input.explain && (await import("./omissions.ts")).leftOutOf(choice, packed.hits, input);
  return { mode, ...packed, ...(leftOut && { leftOut }), ...noticeOf(choice.ranking) };
}
