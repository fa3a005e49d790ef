import { inTurn } from "../../model/in-turn.ts";
import type { Overview, OverviewInput } from "../../model/overview.ts";
import { CONFIDENCE_STEPS, type Facet, type Tally } from "../../model/tally.ts";
import type { NamespaceReader } from "../../store/store.ts";
import { forReading } from "../access/namespaces.ts";
import type { Engine } from "../engine.ts";
import { activityIn } from "./activity.ts";
import { growthOf } from "./growth.ts";

const OF_ACTIVE: Facet[] = ["category", "emotion", "pinned", "confidence", "day"];
const MOST_CATEGORIES = 20;

const sumOf = (counts: readonly number[]): number => counts.reduce((sum, count) => sum + count, 0);

function countsBy(tallies: readonly Tally[], wanted: Facet, wantedStatus = "active"): Map<string, number> {
  const counts = new Map<string, number>();
  for (const { facet, status, value, count } of tallies)
    if (facet === wanted && status === wantedStatus) counts.set(value, (counts.get(value) ?? 0) + count);
  return counts;
}

function largestFirst(counts: Map<string, number>): Overview["categories"] {
  const shares = [...counts].map(([name, count]) => ({ name, count }));
  return shares.sort((a, b) => b.count - a.count || (a.name < b.name ? -1 : 1));
}

export async function overview(engine: Engine, { days, ...selection }: OverviewInput): Promise<Overview> {
  const { namespaces } = await forReading(engine, selection);
  const readers = namespaces.map(({ id }) => engine.store.read(id));
  const totalOf = async (count: (reader: NamespaceReader) => Promise<number | undefined>): Promise<number> =>
    sumOf(await inTurn(readers, async (reader) => (await count(reader)) ?? 0));
  const tallies = (
    await inTurn(readers, async ({ memories }) => [
      ...(await memories.tallies(OF_ACTIVE, "active")),
      ...(await memories.tallies(["term"])),
    ])
  ).flat();
  const having = (status: string): number => sumOf([...countsBy(tallies, "term", status).values()]);
  const [terms, steps, byDay] = [countsBy(tallies, "term"), countsBy(tallies, "confidence"), countsBy(tallies, "day")];
  return {
    byStatus: { active: having("active"), superseded: having("superseded"), archived: having("archived") },
    pinned: countsBy(tallies, "pinned").get("1") ?? 0,
    savedThisWeek: sumOf(growthOf(byDay, engine.clock(), 7).map(({ added }) => added)),
    byTerm: { short: terms.get("short") ?? 0, long: terms.get("long") ?? 0 },
    categories: largestFirst(countsBy(tallies, "category")).slice(0, MOST_CATEGORIES),
    emotions: largestFirst(countsBy(tallies, "emotion")).filter(({ name }) => name !== ""),
    confidence: CONFIDENCE_STEPS.map((step) => steps.get(step) ?? 0),
    growth: growthOf(byDay, engine.clock(), days),
    sessions: await totalOf(({ sessions }) => sessions.count()),
    turns: await totalOf(({ turns }) => turns.count()),
    openConflicts: await totalOf(
      async ({ conflicts }) => (await conflicts.tally()).find(({ status }) => status === "open")?.count,
    ),
    activity: await activityIn(engine, namespaces),
  };
}
