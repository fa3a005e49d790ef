// The figures of a namespace's overview: totals, recent activity and growth.
import type { Change } from "../../model/change.ts";
import { CONFIDENCE_STEPS, type Facet, type FacetCount } from "../../model/memory.ts";
import type { Namespace } from "../../model/namespace.ts";
import type { Overview, OverviewInput } from "../../model/overview.ts";
import type { NamespaceReader } from "../../store/store.ts";
import { DAY_MS, toIso } from "../../text/dates.ts";
import { tiersOf } from "../../text/shorten.ts";
import { inTurn } from "../../util/async.ts";
import type { Engine } from "../core/engine.ts";
import { forReading } from "../core/namespaces.ts";

const SHOWN = 10;
const MOST_PERIODS = 120;
const FEWEST_DAYS = 7;

type Logged = Change & { namespace: Namespace };

/** A summary that makes way for its next version is not. */
const isNews = ({ action, reason }: Change): boolean =>
  action !== "archived" || (reason !== "source-changed" && reason !== "consolidated");

async function told({ store }: Engine, change: Logged): Promise<Overview["activity"][number]> {
  const { at, principal, agent, recordType, recordId, action, reason, namespace } = change;
  const { memories, sessions } = store.read(namespace.id);
  const memory = recordType === "memory" ? await memories.byId(recordId) : undefined;
  const session = recordType === "session" ? await sessions.byId(recordId) : undefined;
  const words = (action === "ended" && session?.summary) || session?.intent;
  const text = memory ?? (words ? { content: words, abstract: null, overview: null } : undefined);
  return {
    ...{ at, principal, recordType, recordId, action, reason, namespace: namespace.name },
    agent: agent ?? session?.agent ?? (action === "added" ? (memory?.agent ?? null) : null),
    text: text ? tiersOf(text).abstract : null,
  };
}

async function activityIn(engine: Engine, namespaces: readonly Namespace[]): Promise<Overview["activity"]> {
  const logs = await inTurn(namespaces, async (namespace) => {
    const { changes } = engine.store.read(namespace.id);
    const ofSessions = await changes.latestOf("session", SHOWN, ["added", "ended"]);
    const ofMemories = (await changes.latestOf("memory", 2 * SHOWN)).filter(isNews);
    return [...ofMemories, ...ofSessions].map((change) => ({ ...change, namespace }));
  });
  const latest = logs.flat().sort((a, b) => Date.parse(b.at) - Date.parse(a.at) || b.number - a.number);
  return inTurn(latest.slice(0, SHOWN), (change) => told(engine, change));
}

/** From counts by the day saved. What a wrong clock dated in the future counts as today's. */
export function growthOf(byDay: ReadonlyMap<string, number>, now: Date, days?: number): Overview["growth"] {
  const today = Math.floor(now.getTime() / DAY_MS);
  const aged = [...byDay].map(([day, count]) => ({ age: Math.max(0, today - Date.parse(day) / DAY_MS || 0), count }));
  // One day more, so that the line starts from nothing.
  const span = days ?? aged.reduce((most, { age }) => Math.max(most, age + 2), FEWEST_DAYS);
  const length = Math.ceil(span / MOST_PERIODS);
  const added: number[] = Array(Math.ceil(span / length)).fill(0);
  let total = 0;
  for (const { age, count } of aged) {
    const period = added.length - 1 - Math.floor(age / length);
    if (period < 0) total += count;
    else added[period] = (added[period] as number) + count;
  }
  return added.map((count, period) => {
    total += count;
    return { day: toIso((today - (added.length - 1 - period) * length) * DAY_MS).slice(0, 10), added: count, total };
  });
}

const OF_ACTIVE: Facet[] = ["category", "emotion", "pinned", "confidence", "day"];
const MOST_CATEGORIES = 20;

const sumOf = (counts: readonly number[]): number => counts.reduce((sum, count) => sum + count, 0);

function countsBy(facetCounts: readonly FacetCount[], wanted: Facet, wantedStatus = "active"): Map<string, number> {
  const counts = new Map<string, number>();
  for (const { facet, status, value, count } of facetCounts)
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
  const facetCounts = (
    await inTurn(readers, async ({ memories }) => [
      ...(await memories.facetCounts(OF_ACTIVE, "active")),
      ...(await memories.facetCounts(["term"])),
    ])
  ).flat();
  const having = (status: string): number => sumOf([...countsBy(facetCounts, "term", status).values()]);
  const [terms, steps, byDay] = [
    countsBy(facetCounts, "term"),
    countsBy(facetCounts, "confidence"),
    countsBy(facetCounts, "day"),
  ];
  return {
    byStatus: { active: having("active"), superseded: having("superseded"), archived: having("archived") },
    pinned: countsBy(facetCounts, "pinned").get("1") ?? 0,
    savedThisWeek: sumOf(growthOf(byDay, engine.clock(), 7).map(({ added }) => added)),
    byTerm: { short: terms.get("short") ?? 0, long: terms.get("long") ?? 0 },
    categories: largestFirst(countsBy(facetCounts, "category")).slice(0, MOST_CATEGORIES),
    emotions: largestFirst(countsBy(facetCounts, "emotion")).filter(({ name }) => name !== ""),
    confidence: CONFIDENCE_STEPS.map((step) => steps.get(step) ?? 0),
    growth: growthOf(byDay, engine.clock(), days),
    sessions: await totalOf(({ sessions }) => sessions.count()),
    turns: await totalOf(({ turns }) => turns.count()),
    openConflicts: await totalOf(
      async ({ conflicts }) => (await conflicts.counts()).find(({ status }) => status === "open")?.count,
    ),
    activity: await activityIn(engine, namespaces),
  };
}
