// analyse → candidates → features → score → hits
import type { Hit, QueryInput, SearchInput, SearchMode, SearchResult } from "../../model/search.ts";
import { forReading } from "../access/namespaces.ts";
import type { Engine } from "../engine.ts";
import { gather } from "./candidates.ts";
import { filterOf, momentOf } from "./filter.ts";
import { type Found, hydrate } from "./hits.ts";
import { matchesOf } from "./match.ts";
import { analyseQuery, type Query } from "./query.ts";
import { type Scored, score, WEIGHTS } from "./score.ts";
import { sourcesOf } from "./sources.ts";

/** How many entries each way of finding them nominates from each shelf. */
const POOL = { usual: 60, deep: 300 };

export interface Ranking {
  mode: SearchMode;
  query: Query;
  now: Date;
  scored: Scored[];
}

export async function rank(engine: Engine, input: QueryInput, limit: number): Promise<Ranking> {
  const now = await momentOf(engine, input.now);
  const filter = await filterOf(input, now);
  const { namespaces } = await forReading(engine, input);
  const sources = await sourcesOf(engine, namespaces, filter, input.only);
  const withTurns = sources.filter(({ shelf }) => shelf === "turns");
  const speakers = await Promise.all(
    withTurns.map(({ namespace }) => engine.store.read(namespace.id).turns.speakers()),
  );
  const query = await analyseQuery(input.query, speakers.flat(), now);

  const [embedding] = (await engine.embeddings.embed([query.gist])) ?? [];
  if (embedding) await engine.embeddings.catchUp(namespaces.map(({ id }) => id));
  const mode = embedding ? "hybrid" : "keyword";
  const pool = await gather(sources, query, embedding, Math.max(input.deep ? POOL.deep : POOL.usual, limit));
  return { mode, query, now, scored: score(matchesOf(pool, query), query, WEIGHTS[mode]) };
}

export async function find(engine: Engine, input: QueryInput, limit: number): Promise<Ranking & { found: Found[] }> {
  const ranking = await rank(engine, input, limit);
  return { ...ranking, found: await hydrate(engine, ranking, limit, input.explain ?? false) };
}

export async function search(engine: Engine, input: SearchInput): Promise<SearchResult> {
  const { mode, found } = await find(engine, input, input.limit);
  return { mode, hits: found.map(({ hit }): Hit => hit) };
}
