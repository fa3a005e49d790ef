// Finds turns for a search box. Unlike `search`, it gives only those that match.
import type { BrowseTurnsInput, TurnRows } from "../../model/browse.ts";
import { newestFirst } from "../../model/memory.ts";
import type { Namespace } from "../../model/namespace.ts";
import type { Hit } from "../../model/search.ts";
import type { Turn } from "../../model/session.ts";
import type { TurnReader } from "../../store/store.ts";
import { inTurn } from "../../util/async.ts";
import type { Engine } from "../core/engine.ts";
import { forReading } from "../core/namespaces.ts";
import { hitOf } from "../search/found.ts";
import { hasNoTerms, idsLike, readingsOf } from "../search/literal.ts";
import { find } from "../search/search.ts";

const LEAST_RELEVANCE = 0.1;

type Row = TurnRows["turns"][number];

/** A vector search always finds something. This keeps the hits that share a word with the query, or are very similar. */
const isRelevant = ({ source, relevance }: Hit): boolean => source === "keyword" || relevance >= LEAST_RELEVANCE;

function rowOf(namespace: string, { id, session, speaker, content, at }: Turn): Row {
  return { id, namespace, session, speaker, content, at };
}

async function latestIn(
  { store }: Engine,
  namespaces: readonly Namespace[],
  limit: number,
  read: (turns: TurnReader) => Promise<Turn[]>,
): Promise<TurnRows> {
  const lists = await inTurn(namespaces, async ({ id, name }) =>
    (await read(store.read(id).turns)).map((turn) => rowOf(name, turn)),
  );
  return { turns: lists.flat().sort(newestFirst).slice(0, limit) };
}

export async function browseTurns(engine: Engine, { limit, ...input }: BrowseTurnsInput): Promise<TurnRows> {
  const { namespaces } = await forReading(engine, input);
  const ids = await idsLike(engine, namespaces, "turn", input.query);
  if (ids.length > 0) return latestIn(engine, namespaces, limit, (turns) => turns.byIds(ids));

  const readings = hasNoTerms(input.query) ? readingsOf(input.query) : [];
  for (const words of readings) {
    const holding = await latestIn(engine, namespaces, limit, (turns) => turns.holding(words, limit));
    if (holding.turns.length > 0 || words === readings.at(-1)) return holding;
  }

  const { found } = await find(engine, { ...input, only: "turns", checkFiles: false }, limit);
  const matches = found.filter((each) => isRelevant(hitOf(each, false)));
  return { turns: matches.map(({ reader, record }) => rowOf(reader.namespace.name, record as Turn)) };
}
