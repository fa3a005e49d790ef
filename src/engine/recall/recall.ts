// For a prompt: only what clears the floor, without repeats, packed into a budget.
import type { LoggedQuery } from "../../model/learning.ts";
import type { Hit, RecallInput, RecallResult, SearchMode } from "../../model/search.ts";
import { isSmallTalk } from "../../text/small-talk.ts";
import type { Engine } from "../engine.ts";
import { logQuery } from "../learning/queries.ts";
import { diversify } from "./diversify.ts";
import { counterFor } from "./envelope.ts";
import type { Found } from "./found.ts";
import { knownTest } from "./known.ts";
import { pack } from "./pack.ts";
import { find, markStale, type Ranking } from "./search.ts";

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
async function withoutSpentTurns({ store }: Engine, { sources }: Ranking, found: readonly Found[]): Promise<Found[]> {
  const spent = new Set(found.map(({ memory }) => memory?.sourceTurn));
  const turns = found.filter(({ memory }) => !memory);
  const namespaces = turns.length > 0 ? new Set(sources.map(({ namespace }) => namespace.id)) : [];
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
