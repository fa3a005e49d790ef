// For a prompt: only what clears the floor, without repeats, packed into a budget.
import type { Hit, RecallInput, RecallResult, SearchMode } from "../../model/search.ts";
import { localDay } from "../../text/dates.ts";
import { excerpt } from "../../text/excerpt.ts";
import { type Tiers, tiersOf } from "../../text/shorten.ts";
import { isSmallTalk } from "../../text/small-talk.ts";
import { loadTokenCounter } from "../../text/tokens.ts";
import type { Engine } from "../engine.ts";
import { diversify } from "./diversify.ts";
import { Envelope, quoted } from "./envelope.ts";
import type { Found } from "./hits.ts";
import type { Query } from "./query.ts";
import { find } from "./search.ts";

/** The relevance below which a hit is left out. docs/retrieval.md has the trade-off. */
export const RELEVANCE_FLOOR: Record<SearchMode, number> = { hybrid: 0.24, keyword: 0.2 };

const CONSIDERED_PER_HIT = 3;
/** What a long hit leaves for each one after it: about an abstract. */
const RESERVED_TOKENS = 100;

function labelOf({ category, speaker, status = "active", at }: Hit): string {
  const kind = category ?? (speaker ? `${speaker} said` : "said");
  return `- [${quoted(kind)}, ${localDay(at)}${status === "active" ? "" : `, ${status}`}] `;
}

/** A long turn steps down to the part that the query is about, since its start is no summary. */
function tiersFor({ hit, memory }: Found, query: Query): Tiers {
  const wanted = new Set(query.terms.map(({ text }) => text));
  return memory ? tiersOf(memory) : { ...tiersOf({ content: excerpt(hit.content, wanted) }), content: hit.content };
}

async function pack(found: readonly Found[], query: Query, budget: number): Promise<Omit<RecallResult, "mode">> {
  const envelope = new Envelope(await loadTokenCounter(), budget);
  const hits: Hit[] = [];
  for (const [index, each] of found.entries()) {
    const label = labelOf(each.hit);
    const { content, overview, abstract } = tiersFor(each, query);
    const reserved = Math.min(envelope.remaining / 2, (found.length - index - 1) * RESERVED_TOKENS);
    const pointer = each.memory ? ` (more: ${each.hit.id})` : "";
    const line = (text: string): string => label + quoted(text) + (text === content ? "" : pointer);
    const shown =
      [content, overview].find((text) => envelope.add(line(text), envelope.remaining - reserved)) ??
      [abstract].find((text) => envelope.add(line(text))) ??
      (hits.length === 0 ? envelope.addCut(label, abstract) : undefined);
    if (shown) hits.push({ ...each.hit, shown });
  }
  return { ...envelope.seal(), hits };
}

export async function recall(engine: Engine, input: RecallInput): Promise<RecallResult> {
  const { found, ...ranking } = await find(engine, input, input.limit * CONSIDERED_PER_HIT);
  const { mode, query } = ranking;
  const relevant = isSmallTalk(query.text)
    ? []
    : found.filter(
        ({ hit }) => hit.relevance >= RELEVANCE_FLOOR[mode] && !(hit.type === "turn" && isSmallTalk(hit.content)),
      );
  if (relevant.length === 0) return { mode, text: "", tokens: 0, hits: [] };
  return { mode, ...(await pack(await diversify(engine, ranking, relevant, input.limit), query, input.budget)) };
}
