// Other ways to score the same candidates, by name.
import type { RecipeName, ScorePart } from "../../model/search.ts";
import { termSetOf } from "../../store/search-index.ts";
import { ageInDays } from "../../text/dates.ts";
import { entitiesIn } from "../../text/entities.ts";
import { overlap } from "../../text/terms.ts";
import { type Found, part, scoreOf } from "./found.ts";
import type { Match } from "./score.ts";
import type { Ranking } from "./search.ts";

/** Gives a candidate's new parts. `found` is best first, by the default score. */
type Recipe = (found: readonly Found[], ranking: Ranking) => (each: Found, rank: number) => ScorePart[];

const FUSION_CONSTANT = 60;
const RECENCY_HALF_LIFE_DAYS = 30;
const GRAPH_SHARE = 0.3;

/** The graph only lifts a memory to what it was passed, so it cannot reorder those that match on their own. */
const byDefault: Recipe = () => (each) => {
  const lift = each.activation - Math.max(0, scoreOf(each));
  return lift > 0 ? [...each.parts, part("graph", 1, lift)] : each.parts;
};

const graphBlend: Recipe = () => (each) => [
  part("match", scoreOf(each), 1 - GRAPH_SHARE),
  part("graph", each.activation, 2 * GRAPH_SHARE),
];

const rankFusion: Recipe = (_, { scored }) => {
  const rankings = (["keyword", "meaning"] as const).map((name) => {
    const field = name === "meaning" ? "cosine" : name;
    const matches = scored.map(({ match }) => match).filter((match) => match[field] > 0);
    return {
      name,
      ranks: new Map<Match | undefined, number>(
        matches.sort((a, b) => b[field] - a[field]).map((match, index) => [match, index + 1]),
      ),
    };
  });
  return (each) =>
    rankings.map(({ name, ranks }) =>
      part(`${name}Rank`, FUSION_CONSTANT / (FUSION_CONSTANT + (ranks.get(each.scored?.match) ?? Infinity)), 0.5),
    );
};

/** Vex Memory's sum, with its weights in percent. */
function vex(
  ...percents: [similarity: number, importance: number, recency: number, diversity: number, entities: number]
): Recipe {
  return (found, { query, now, mode }) => {
    const asked = entitiesIn(`About ${query.text}`);
    const termSets = found.map(({ entry }) => termSetOf(entry));
    return ({ scored, memory, record }, rank) => {
      const values = {
        similarity: Math.max(0, (mode === "hybrid" ? scored?.match.cosine : scored?.match.keyword) ?? 0),
        importance: memory?.importance ?? 0,
        recency: 0.5 ** (ageInDays(record.at, now) / RECENCY_HALF_LIFE_DAYS),
        diversity:
          1 - Math.max(0, ...termSets.slice(0, rank).map((other) => overlap(other, termSets[rank] as Set<string>))),
        entityCoverage: asked.filter((name) => memory?.entities.includes(name)).length / (asked.length || 1),
      };
      return Object.entries(values).map(([name, value], index) => part(name, value, (percents[index] as number) / 100));
    };
  };
}

const BY_NAME: Record<RecipeName, Recipe> = {
  default: byDefault,
  rank_fusion: rankFusion,
  graph_blend: graphBlend,
  vex: vex(40, 30, 20, 5, 5),
  balanced: vex(35, 30, 20, 10, 5),
  relevance_focused: vex(60, 25, 10, 3, 2),
  recency_focused: vex(25, 20, 40, 10, 5),
  diversity_focused: vex(30, 25, 15, 20, 10),
  entity_focused: vex(30, 25, 10, 10, 25),
  importance_focused: vex(25, 50, 15, 5, 5),
};

export function applyRecipe(name: RecipeName, found: readonly Found[], ranking: Ranking): void {
  const partsFor = BY_NAME[name](found, ranking);
  for (const [rank, each] of found.entries()) each.parts = partsFor(each, rank);
}
