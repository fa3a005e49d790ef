// Fills a budget with whole memories, by the caller's own weights and their own idea of a repeat.
import type { Factor, Prioritised, PrioritiseInput } from "../../model/search.ts";
import { termSetOf } from "../../store/search-index.ts";
import { overlap } from "../../text/terms.ts";
import { TokenBudget } from "../../text/tokens.ts";
import type { Engine } from "../core/engine.ts";
import { counterFor } from "./envelope.ts";
import { bestFirst, type Found, hitOf, part, scoreOf } from "./found.ts";
import { logQuery } from "./query-log.ts";
import { find } from "./search.ts";

const LOGGED_CANDIDATES = 10;

interface Candidate {
  found: Found;
  terms: ReadonlySet<string>;
  /** With the pick that it is most like. */
  overlap: number;
}

function reweighed(found: Found, weights: NonNullable<PrioritiseInput["weights"]>): Found {
  return { ...found, parts: found.parts.map(({ name, value }) => part(name, value, weights[name as Factor] ?? 0)) };
}

export async function prioritise(engine: Engine, input: PrioritiseInput): Promise<Prioritised> {
  const { weights, budget, minScore = -Infinity, maxOverlap, lambda, limit, ...asked } = input;
  const recipe = weights ? "vex" : "default";
  const { found, mode, own } = await find(engine, { ...asked, only: "memories", recipe, checkFiles: false }, limit);
  const ranked = bestFirst(found.map((each) => (weights ? reweighed(each, weights) : each)));
  const waiting = ranked
    .filter((each) => scoreOf(each) >= minScore)
    .map((each): Candidate => ({ found: each, terms: termSetOf(each.entry), overlap: 0 }));
  const worth = (candidate: Candidate): number => lambda * scoreOf(candidate.found) - (1 - lambda) * candidate.overlap;

  const room = new TokenBudget(await counterFor(engine), budget);
  const picked = new Set<Found>();
  let repeats = 0;
  while (waiting.length > 0 && room.spent < budget) {
    const worths = waiting.map(worth);
    const [next] = waiting.splice(worths.indexOf(Math.max(...worths)), 1) as [Candidate];
    if (next.overlap > maxOverlap) {
      repeats++;
      continue;
    }
    if (!room.take(next.found.record.content)) continue;
    picked.add(next.found);
    for (const other of waiting) other.overlap = Math.max(other.overlap, overlap(other.terms, next.terms));
  }

  const tokens = room.spent;
  const candidates = ranked
    .flatMap((each) =>
      each.scored ? { id: each.record.id, given: picked.has(each), features: each.scored.features } : [],
    )
    .filter(({ given }, rank) => given || rank < LOGGED_CANDIDATES);
  if (own) await logQuery(engine, own, { query: input.query, mode, budget, tokens, candidates });
  return { mode, hits: [...picked].map((each) => hitOf(each, true)), tokens, candidates: found.length, repeats };
}
