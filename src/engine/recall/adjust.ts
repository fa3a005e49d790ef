// Loads the records behind the best entries, and makes the adjustments that need their text and fields.
import type { StoredMemory } from "../../model/memory.ts";
import type { Hit, ScorePart } from "../../model/search.ts";
import type { Turn } from "../../model/turn.ts";
import { memoryUri } from "../../model/uri.ts";
import { tiersOf } from "../../text/shorten.ts";
import type { Engine } from "../engine.ts";
import { strengthOf } from "../upkeep/strength.ts";
import type { Match } from "./match.ts";
import { partsOf, relevanceOf, type Scored, WEIGHTS } from "./score.ts";
import type { Ranking } from "./search.ts";

/** Extra records to load, since the adjustments can lift one into the results. */
const MARGIN = 10;
/** Relevance decides the order: the weakest and the strongest memory differ by this share of their score. */
const STRENGTH_SPREAD = 0.1;
const VERBATIM_WEIGHT = 0.3;

export interface Found {
  hit: Hit;
  match: Match;
  /** Undefined for a turn. */
  memory: StoredMemory | undefined;
}

/** 1 when the text holds the query letter for letter and not inside a longer word, half that in another case. */
function verbatimTest(query: string): (text: string) => number {
  if (query.length > 200) return () => 0;
  const literal = query.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&");
  const source = `${/^\w/.test(query) ? "(?<!\\w[-.]?)" : ""}${literal}${/\w$/.test(query) ? "(?![-.]?\\w)" : ""}`;
  const lowerCase = query.toLowerCase();
  return (text) => {
    if (!text.toLowerCase().includes(lowerCase)) return 0;
    return new RegExp(source).test(text) ? 1 : Number(new RegExp(source, "i").test(text)) / 2;
  };
}

async function recordsOf({ store }: Engine, scored: readonly Scored[]): Promise<Map<string, StoredMemory | Turn>> {
  const records = new Map<string, StoredMemory | Turn>();
  for (const source of new Set(scored.map(({ match }) => match.source))) {
    const ids = scored.filter(({ match }) => match.source === source).map(({ match }) => match.entry.record);
    const { turns, memories } = store.read(source.namespace.id);
    for (const record of await (source.shelf === "turns" ? turns : memories).byIds(ids)) records.set(record.id, record);
  }
  return records;
}

function detailsOf(record: StoredMemory | Turn, namespace: string): Partial<Hit> {
  if ("ref" in record)
    return { ref: record.ref, session: record.session, ...(record.speaker && { speaker: record.speaker }) };
  const { category, tags, entities, importance, status } = record;
  return {
    uri: memoryUri(namespace, record),
    abstract: tiersOf(record).abstract,
    category,
    tags,
    entities,
    importance,
    status,
  };
}

function part(name: string, value: number, weight: number): ScorePart {
  return { name, value, weight, contribution: value * weight };
}

export async function hydrate(
  engine: Engine,
  { scored, query, mode, now }: Ranking,
  limit: number,
  explain: boolean,
): Promise<Found[]> {
  // Without terms, only the text itself can tell the candidates apart.
  const best = query.terms.length === 0 ? scored : scored.slice(0, limit + MARGIN);
  const records = await recordsOf(engine, best);
  const verbatim = verbatimTest(query.text);

  const found = best.flatMap((each): Found[] => {
    const { match } = each;
    const record = records.get(match.entry.record);
    if (!record) return [];
    const memory = "ref" in record ? undefined : record;
    const adjustments = [
      part("verbatim", verbatim(record.content), VERBATIM_WEIGHT),
      ...(memory ? [part("strength", strengthOf(memory, now), STRENGTH_SPREAD * Math.abs(each.score))] : []),
    ].filter(({ contribution }) => contribution !== 0);
    const namespace = match.source.namespace.name;
    const hit: Hit = {
      id: record.id,
      type: memory ? "memory" : "turn",
      namespace,
      content: record.content,
      score: adjustments.reduce((sum, { contribution }) => sum + contribution, each.score),
      relevance: relevanceOf(each, scored[0]?.score ?? 0, WEIGHTS[mode]),
      source: match.foundBy,
      at: record.at,
      ...detailsOf(record, namespace),
      ...(explain && { explanation: [...partsOf(each), ...adjustments] }),
    };
    return [{ hit, match, memory }];
  });
  return found.sort((a, b) => b.hit.score - a.hit.score).slice(0, limit);
}
