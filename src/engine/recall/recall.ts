// For a prompt: only what clears the floor, without repeats, packed into a budget.
import type { LoggedQuery } from "../../model/learning.ts";
import type { Hit, RecallInput, RecallResult, SearchMode } from "../../model/search.ts";
import { isSmallTalk } from "../../text/small-talk.ts";
import type { Engine } from "../engine.ts";
import { logQuery } from "../learning/queries.ts";
import { diversify } from "./diversify.ts";
import type { Found } from "./found.ts";
import { pack } from "./pack.ts";
import { find, markStale } from "./search.ts";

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

export async function recall(engine: Engine, input: RecallInput): Promise<RecallResult> {
  const { found, ...ranking } = await find(engine, input, input.limit * CONSIDERED_PER_HIT);
  const { mode, query, own } = ranking;
  if (isSmallTalk(query.text)) return { mode, text: "", tokens: 0, hits: [] };
  const relevant = found.filter(
    ({ relevance, memory, record }) => relevance >= RELEVANCE_FLOOR[mode] && (memory || !isSmallTalk(record.content)),
  );
  const picked = await diversify(engine, ranking, relevant, input.limit);
  if (input.checkFiles) await markStale(engine, picked);
  const packed = await pack(picked, query, input);
  const { tokens, hits } = packed;
  if (own)
    await logQuery(engine, own, {
      query: input.query,
      mode,
      budget: input.budget,
      tokens,
      candidates: candidatesOf(found, hits),
    });
  return { mode, ...packed };
}
