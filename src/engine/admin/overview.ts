// Counts of what namespaces hold, for `status`, `census` and `overview`. The overview adds recent activity and growth.
import type { Change } from "../../model/change.ts";
import type { Census } from "../../model/list.ts";
import { CONFIDENCE_STEPS, type Facet, MEMORY_TYPES, type MemoryStatus } from "../../model/memory.ts";
import { GLOBAL, type Namespace, type Selection } from "../../model/namespace.ts";
import type { Overview, OverviewInput } from "../../model/overview.ts";
import type { Status } from "../../model/repair.ts";
import type { NamespaceReader } from "../../store/store.ts";
import { DAY_MS, toIso } from "../../text/dates.ts";
import { tiersOf } from "../../text/shorten.ts";
import { fold } from "../../text/terms.ts";
import { inTurn } from "../../util/async.ts";
import type { Engine } from "../core/engine.ts";
import { allNamespaces, forReading, target } from "../core/namespaces.ts";
import { pendingVectors } from "../core/pending-vectors.ts";
import { byLocalDay, wallClockOf } from "./local-days.ts";

const SHOWN = 10;
const MOST_PERIODS = 120;
const FEWEST_DAYS = 7;

type Logged = Change & { namespace: Namespace };

/** A summary that was archived to make way for its next version is no news. */
const isNews = ({ action, reason }: Change): boolean =>
  action !== "archived" || (reason !== "source-changed" && reason !== "consolidated");

async function activityOf({ store }: Engine, change: Logged): Promise<Overview["activity"][number]> {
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
  return inTurn(latest.slice(0, SHOWN), (change) => activityOf(engine, change));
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

const OF_ACTIVE: Facet[] = ["emotion", "pinned", "confidence", "day", "term"];
const MOST_CATEGORIES = 20;
const ALL = 2 ** 31 - 1;

const sumOf = (counts: readonly number[]): number => counts.reduce((sum, count) => sum + count, 0);

function summed(counts: readonly (readonly [key: string, count: number])[]): Map<string, number> {
  const sums = new Map<string, number>();
  for (const [key, count] of counts) sums.set(key, (sums.get(key) ?? 0) + count);
  return sums;
}

/** Counts over several namespaces, as the caller sees them. */
function countsIn({ store }: Engine, namespaces: readonly Namespace[]) {
  const readers = namespaces.map(({ id }) => store.read(id));
  const rows = async <Row>(read: (reader: NamespaceReader) => Promise<Row[]>): Promise<Row[]> =>
    (await inTurn(readers, read)).flat();
  const total = async (count: (reader: NamespaceReader) => Promise<number>): Promise<number> =>
    sumOf(await inTurn(readers, count));
  const memories = async () => {
    const counts = await rows(({ memories }) => memories.counts());
    const having = (wanted: MemoryStatus) => counts.filter(({ status }) => status === wanted);
    const size = (status: MemoryStatus): number => sumOf(having(status).map(({ count }) => count));
    return {
      byStatus: { active: size("active"), superseded: size("superseded"), archived: size("archived") },
      byCategory: summed(having("active").map(({ category, count }) => [category, count])),
    };
  };
  const others = async () => ({
    turns: await total(({ turns }) => turns.count()),
    sessions: await total(({ sessions }) => sessions.count()),
    openConflicts: await total(
      async ({ conflicts }) => (await conflicts.counts()).find(({ status }) => status === "open")?.count ?? 0,
    ),
  });
  return { rows, total, memories, others };
}

export async function status(engine: Engine): Promise<Status> {
  const namespaces = await allNamespaces(engine);
  const counts = countsIn(engine, namespaces);
  const { byStatus, byCategory } = await counts.memories();
  return {
    namespace: (await target(engine, undefined)).name,
    projects: namespaces.filter(({ name }) => name !== GLOBAL).length,
    memories: sumOf(Object.values(byStatus)),
    byStatus,
    byCategory: Object.fromEntries(byCategory),
    ...(await counts.others()),
    activeSessions: await counts.total(({ sessions }) => sessions.count("active")),
    links: await counts.total(({ links }) => links.count()),
    embedder: engine.embeddings.embedder?.model ?? null,
    pendingVectors: await pendingVectors(engine),
    remotes: engine.config.remotes.length > 0 ? await (await import("../sync/status.ts")).keptHealth(engine) : [],
    // Its size would tell of namespaces that the caller cannot see.
    store: { ...(await engine.store.describe()), ...(!engine.rights.admin && { location: "the server", bytes: 0 }) },
  };
}

export async function census(engine: Engine, selection: Selection): Promise<Census> {
  const counts = countsIn(engine, (await forReading(engine, selection)).namespaces);
  const types = await inTurn(MEMORY_TYPES, async (type) => {
    return [type, await counts.total(({ memories }) => memories.count({ statuses: ["active"], type }))] as const;
  });
  const entities = await counts.rows(({ entities }) => entities.top(undefined, ALL));
  const entityTypes = new Map(entities.map(({ name, type }) => [fold(name), type]));
  return {
    memories: sumOf(types.map(([, count]) => count)),
    byType: Object.fromEntries(types),
    byCategory: Object.fromEntries((await counts.memories()).byCategory),
    entities: entityTypes.size,
    byEntityType: Object.fromEntries(summed([...entityTypes.values()].map((type) => [type, 1]))),
  };
}

function largestFirst(counts: Map<string, number>): Overview["categories"] {
  const shares = [...counts].map(([name, count]) => ({ name, count }));
  return shares.sort((a, b) => b.count - a.count || (a.name < b.name ? -1 : 1));
}

export async function overview(engine: Engine, { days, timeZone, ...selection }: OverviewInput): Promise<Overview> {
  const { namespaces } = await forReading(engine, selection);
  const counts = countsIn(engine, namespaces);
  const { byStatus, byCategory } = await counts.memories();
  const facets = await counts.rows(({ memories }) => memories.facetCounts(OF_ACTIVE, "active"));
  const by = (wanted: Facet): Map<string, number> =>
    summed(facets.filter(({ facet }) => facet === wanted).map(({ value, count }) => [value, count]));
  const [terms, steps] = [by("term"), by("confidence")];
  const clock = timeZone ? wallClockOf(timeZone) : undefined;
  const readers = namespaces.map(({ id }) => engine.store.read(id).memories);
  const byDay = clock ? summed(await byLocalDay(readers, by("day"), clock)) : by("day");
  const today = clock ? new Date(clock(+engine.clock()).day) : engine.clock();
  return {
    byStatus,
    pinned: by("pinned").get("1") ?? 0,
    savedThisWeek: sumOf(growthOf(byDay, today, 7).map(({ added }) => added)),
    byTerm: { short: terms.get("short") ?? 0, long: terms.get("long") ?? 0 },
    categories: largestFirst(byCategory).slice(0, MOST_CATEGORIES),
    emotions: largestFirst(by("emotion")).filter(({ name }) => name !== ""),
    confidence: CONFIDENCE_STEPS.map((step) => steps.get(step) ?? 0),
    growth: growthOf(byDay, today, days),
    ...(await counts.others()),
    activity: await activityIn(engine, namespaces),
  };
}
