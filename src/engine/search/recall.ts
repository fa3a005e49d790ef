// Chooses the results that are relevant and new to the agent, and packs them into a token budget.
import { howToSettle } from "../../model/change.ts";
import type { LoggedQuery } from "../../model/learning.ts";
import { describeStale } from "../../model/list.ts";
import type { Hit, RecallInput, RecallResult, SearchMode } from "../../model/search.ts";
import { isNegated } from "../../text/cues.ts";
import { localDay } from "../../text/dates.ts";
import { excerpt } from "../../text/excerpt.ts";
import { sentencesOf, type Tiers, tiersOf } from "../../text/shorten.ts";
import { isSmallTalk } from "../../text/small-talk.ts";
import { terms } from "../../text/terms.ts";
import type { TokenCounter } from "../../text/tokens.ts";
import type { Engine } from "../core/engine.ts";
import { diversify } from "./diversify.ts";
import { conditionsOf, counterFor, Envelope, quoted } from "./envelope.ts";
import { type Found, hitOf } from "./found.ts";
import type { Query } from "./query.ts";
import { logQuery } from "./query-log.ts";
import { find, markStale, type Ranking } from "./search.ts";

/** What a long hit leaves for each one after it: about an abstract. */
const RESERVED_TOKENS = 100;
/** The share of a memory's terms that a passage must hold to say the same. */
const COVERED = 0.8;
const LONGEST_PASSAGE = 1000;
/** How a statement is put, rather than what it says. */
const FRAMING = "always use decided chose prefer project repo make sure";

/** The warnings are in the label, so that no budget gives a memory without them. */
function labelOf(
  { category, speaker, author, status = "active", at, conflicts, stale = [] }: Hit,
  conditions: string[],
): string {
  const kind = category ?? (speaker ? `${speaker} said` : "said");
  const dispute = conflicts
    ? [conflicts.some(({ otherIsNewer }) => otherIsNewer) ? "disputed, older" : "disputed, newer"]
    : [];
  const marks = [
    kind,
    ...(author ? [`by ${author}`] : []),
    ...conditions,
    localDay(at),
    ...(status === "active" ? [] : [status]),
    ...dispute,
    ...stale.map((file) => `${describeStale(file)} since`),
  ];
  return `- [${quoted(marks.join(", "))}] `;
}

/** A long turn steps down to the part that the query is about, since its start is no summary. */
function tiersFor({ record: { content }, memory }: Found, { asked }: Query): Tiers {
  return memory ? tiersOf(memory) : { ...tiersOf({ content: excerpt(content, asked) }), content };
}

function addConflicts(envelope: Envelope, hits: readonly Hit[]): void {
  const conflicts = new Map(hits.flatMap((hit) => hit.conflicts ?? []).map((conflict) => [conflict.id, conflict]));
  for (const { id, memory, abstract } of conflicts.values()) {
    const other = hits.some((hit) => hit.id === memory) ? "Two of these" : `One of these and "${quoted(abstract)}"`;
    envelope.add(`${other} may contradict each other. ${howToSettle(id)}`);
  }
}

function pack(
  found: readonly Found[],
  query: Query,
  { budget, explain }: RecallInput,
  count: TokenCounter,
): Omit<RecallResult, "mode"> {
  const envelope = new Envelope(count, budget);
  const hits: Hit[] = [];
  for (const [index, each] of found.entries()) {
    const hit = hitOf(each, explain);
    const label = labelOf(hit, each.memory ? conditionsOf(each.memory) : []);
    const { content, overview, abstract } = tiersFor(each, query);
    const reserved = Math.min(envelope.remaining / 2, (found.length - index - 1) * RESERVED_TOKENS);
    const pointer = each.memory ? ` (more: ${hit.id})` : "";
    const line = (text: string): string => label + quoted(text) + (text === content ? "" : pointer);
    const shown =
      [content, overview].find((text) => envelope.add(line(text), envelope.remaining - reserved)) ??
      [abstract].find((text) => envelope.add(line(text))) ??
      (hits.length === 0 ? envelope.addCut(label, abstract) : undefined);
    if (shown) hits.push({ ...hit, shown });
  }
  addConflicts(envelope, hits);
  return { ...envelope.seal(), hits };
}

interface Passage {
  text: string;
  lower: string;
  terms?: ReadonlySet<string>;
}

/** Each sentence, and each short paragraph or list item, whose lines may be wrapped. */
function passagesOf(known: string): Passage[] {
  const blocks = known.split(/\n(?=\s*(?:\n|[-*+#>|]|\d+\.))/).map((block) => block.replace(/\s+/g, " "));
  const texts = blocks.flatMap((block) => [...sentencesOf(block), ...(block.length <= LONGEST_PASSAGE ? [block] : [])]);
  return [...new Set(texts)].map((text) => ({ text, lower: text.toLowerCase() }));
}

/** A daemon is shown the same instruction files with every prompt. */
let latest: { known: string; passages: Passage[]; framing: string[] } | undefined;

/** Whether the known text says the same as a memory. Another number or a negation is news. */
export function knownTest(known: string | undefined): (content: string) => boolean {
  return (content) => {
    if (!known) return false;
    if (latest?.known !== known) latest = { known, passages: passagesOf(known), framing: terms(FRAMING) };
    const { passages, framing } = latest;
    const own = [...new Set(terms(content))].filter((term) => !framing.includes(term));
    const starts = own.map((term) => term.slice(0, 3));
    const needed = Math.max(1, Math.ceil(COVERED * own.length));
    return passages.some((passage) => {
      // Analysing every passage would take longer than the search did.
      let mayLack = own.length - needed + 1;
      if (starts.some((start) => !passage.lower.includes(start) && --mayLack < 0)) return false;
      passage.terms ??= new Set(terms(passage.text));
      const missing = own.filter((term) => !passage.terms?.has(term));
      const isCovered = own.length - missing.length >= needed && !missing.some((term) => /\d/.test(term));
      return isCovered && isNegated(passage.text) === isNegated(content);
    });
  };
}

/** The relevance below which a hit is left out. docs/retrieval.md has the trade-off. */
export const RELEVANCE_FLOOR: Record<SearchMode, number> = { hybrid: 0.24, keyword: 0.2 };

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

/** A turn must not bring back the memory that came from it and was edited or retired, nor repeat one that is given anyway. */
async function withoutSpentTurns({ store }: Engine, { readers }: Ranking, found: readonly Found[]): Promise<Found[]> {
  const spent = new Set(found.map(({ memory }) => memory?.sourceTurn));
  const turns = found.filter(({ memory }) => !memory);
  const namespaces = turns.length > 0 ? new Set(readers.map(({ namespace }) => namespace.id)) : [];
  for (const id of namespaces) {
    const derived = await store.read(id).memories.fromTurns(turns.map(({ record }) => record.id));
    for (const { status, sourceTurn, createdAt, updatedAt } of derived)
      if (status !== "active" || updatedAt > createdAt) spent.add(sourceTurn);
  }
  return found.filter(({ record }) => !spent.has(record.id));
}

/** A save that names no agent is credited to the session at work, but may have been typed where its agent never saw it. */
function cameFrom(session: string | undefined, { record, memory }: Pick<Found, "record" | "memory">): boolean {
  if (!session || record.session !== session) return false;
  return memory?.origin !== "saved" || memory.stated.some((name) => name === "agent" || name === "session");
}

/** Each list is what is left of the one before it. */
export interface Choice {
  ranking: Ranking;
  found: Found[];
  relevant: Found[];
  picked: Found[];
  isSmallTalk?: true;
}

export async function choose(engine: Engine, input: RecallInput): Promise<Choice> {
  const { found, ...ranking } = await find(engine, input, input.limit * CONSIDERED_PER_HIT);
  if (isSmallTalk(ranking.query.text)) return { ranking, found: [], relevant: [], picked: [], isSmallTalk: true };
  const isKnown = knownTest(input.known);
  const relevant = found.filter(
    ({ relevance, memory, record }) =>
      relevance >= RELEVANCE_FLOOR[ranking.mode] &&
      (memory || !isSmallTalk(record.content)) &&
      !input.exclude?.includes(record.id) &&
      !cameFrom(input.excludeSession, { record, memory }) &&
      !isKnown(record.content),
  );
  const picked = await diversify(engine, ranking, await withoutSpentTurns(engine, ranking, relevant), input.limit);
  if (input.checkFiles) await markStale(engine, picked);
  return { ranking, found, relevant, picked };
}

export async function packChoice(
  engine: Engine,
  { ranking, picked }: Choice,
  input: RecallInput,
): Promise<Omit<RecallResult, "mode">> {
  if (picked.length === 0) return { text: "", tokens: 0, hits: [] };
  return pack(picked, ranking.query, input, await counterFor(engine));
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
  return { mode, ...packed };
}
