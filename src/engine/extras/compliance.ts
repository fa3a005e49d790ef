// The compliance report: collects what agents did in a period, and assesses it against the memory protocol.

import type { Compliance, ComplianceFigures, ComplianceInput } from "../../model/compliance.ts";
import { GLOBAL, type Namespace } from "../../model/namespace.ts";
import { type Load, ORPHANED_AFTER_HOURS } from "../../model/session.ts";
import type { SessionOutline, SessionSaves, StraySave } from "../../store/readers.ts";
import { DAY_MS, toIso } from "../../text/dates.ts";
import { inTurn } from "../../util/async.ts";
import { grouped } from "../../util/collections.ts";
import type { Engine } from "../core/engine.ts";
import { forReading } from "../core/namespaces.ts";

const MOST = { sessions: 20_000, events: 100_000 };
const MINUTE_MS = 60_000;

interface Evidence {
  /** Later than was asked, when there was more than can be read. */
  since: string;
  /** The oldest first. */
  sessions: SessionOutline[];
  loads: Load[];
  saves: SessionSaves[];
  straySaves: StraySave[];
}

interface Window {
  since: string;
  /** What a session did may lie a little before its start. */
  actionsSince: string;
}

/** `global` holds what the project's sessions saved for every project. */
async function evidenceIn(
  { store, principal }: Engine,
  project: Namespace,
  global: Namespace | undefined,
  window: Window,
): Promise<Evidence> {
  const usageStatistics = await store.read(project.id).usageStatistics();
  const latest = await usageStatistics.sessions(window.since, MOST.sessions + 1);
  const loads = await usageStatistics.loads(window.actionsSince, MOST.events + 1);
  const straySaves = await usageStatistics.straySaves(window.actionsSince, MOST.events + 1);
  const cuts = [latest[MOST.sessions]?.startedAt, loads[MOST.events]?.at, straySaves[MOST.events]?.at];
  const since = cuts.reduce<string>((last, cut = "") => (cut > last ? cut : last), window.since);
  // Of another person's hooked sessions only those with a handoff in their own words can be seen, which would flatter them.
  const sessions = latest
    .filter((session) => session.startedAt >= since && (session.principal === principal || !session.seenAt))
    .reverse();
  const ids = sessions.map(({ id }) => id);
  const holders = global && global.id !== project.id ? [project, global] : [project];
  const saves = await inTurn(holders, async ({ id }) => (await store.read(id).usageStatistics()).savesOf(ids));
  return { since, sessions, loads, saves: saves.flat(), straySaves };
}

/** Agents read the context first, and then start their session. */
const LEAD_MS = 10 * MINUTE_MS;
const STRETCH_MS = ORPHANED_AFTER_HOURS * 60 * MINUTE_MS;

type Outcome = "ended" | "endedByHost" | "transferred" | "orphaned" | "running" | "unobserved" | "empty";

interface Verdict {
  agent: string;
  outcome: Outcome;
  saved: number;
  captured: number;
  loaded: boolean;
  /** Of a transferred session: the minutes until it was picked up, or why it was not. */
  pickUp?: number | "waiting" | "missed";
}

/** A save or a load that belongs to no session. */
interface Stray {
  agent: string | null;
  kind: "save" | "load";
}

interface Findings {
  verdicts: Verdict[];
  strays: Stray[];
}

interface Dossier extends SessionOutline, Pick<Verdict, "saved" | "captured" | "loaded"> {
  lastSignAt: string;
  pickedUpAt?: string;
}

const later = (a: string, b: string): string => (a > b ? a : b);

/** The position of the first that started at that time or after it. */
function firstFrom(dossiers: readonly Dossier[], at: string): number {
  let [low, high] = [0, dossiers.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((dossiers[middle] as Dossier).startedAt < at) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * Gives what was done outside any session to the doer's next one, if that follows closely. An agent that has only MCP
 * opens its session with the handoff that ends it, so such a session reaches back over a whole stretch of work.
 */
function claimant(dossiers: readonly Dossier[]): (event: StraySave) => Dossier | undefined {
  const keyOf = (principal: string, agent: string | null): string => JSON.stringify([principal, agent]);
  const byDoer = grouped(
    dossiers
      .filter(({ seenAt, ending }) => !seenAt && ending)
      .flatMap((dossier) => [dossier.agent, null].map((agent) => [keyOf(dossier.principal, agent), dossier] as const)),
  );
  return ({ at, principal, agent }) => {
    const own = byDoer.get(keyOf(principal, agent)) ?? [];
    const next = own[firstFrom(own, at)];
    const reach = next?.ending === "handoff" && agent ? STRETCH_MS : LEAD_MS;
    return next && Date.parse(next.startedAt) - Date.parse(at) <= reach ? next : undefined;
  };
}

function outcomeOf({ status, ending, seenAt, isBlank, lastSignAt }: Dossier, silentSince: number): Outcome {
  if (!ending) return "unobserved";
  if (status === "active" && Date.parse(lastSignAt) > silentSince) return "running";
  if (status === "transferred") return "transferred";
  if (seenAt && isBlank) return "empty";
  if (status === "active" || ending === "silence") return "orphaned";
  return ending === "host" ? "endedByHost" : "ended";
}

function pickUpOf({ id, endedAt, startedAt, pickedUpAt }: Dossier, lastOnBranch?: Dossier): Verdict["pickUp"] {
  const leftAt = endedAt ?? startedAt;
  if (pickedUpAt) return Math.max(0, (Date.parse(pickedUpAt) - Date.parse(leftAt)) / MINUTE_MS);
  return lastOnBranch && lastOnBranch.id !== id && lastOnBranch.startedAt >= leftAt ? "missed" : "waiting";
}

function assess({ since, sessions, loads, saves, straySaves }: Evidence, now: Date, idleMs: number): Findings {
  const dossiers = sessions.map(
    (each): Dossier => ({ ...each, saved: 0, captured: 0, loaded: false, lastSignAt: each.seenAt ?? each.startedAt }),
  );
  const byId = new Map<string | null, Dossier>(dossiers.map((dossier) => [dossier.id, dossier]));
  const claimantOf = claimant(dossiers);
  const strays: Stray[] = [];
  const pickUp = (handoff: string | null, at: string): void => {
    const left = byId.get(handoff);
    if (left && !(left.pickedUpAt && left.pickedUpAt < at)) left.pickedUpAt = at;
  };

  for (const { session, saved, total, lastAt } of saves) {
    const dossier = byId.get(session) as Dossier;
    dossier.saved += saved;
    dossier.captured += total - saved;
    if (saved > 0) dossier.lastSignAt = later(dossier.lastSignAt, lastAt);
  }
  for (const save of straySaves) {
    // A save that names no agent is a person's.
    const dossier = save.agent ? claimantOf(save) : undefined;
    if (dossier) dossier.saved++;
    else if (save.at >= since) strays.push({ agent: save.agent, kind: "save" });
  }
  for (const load of loads) {
    const dossier = load.session ? byId.get(load.session) : claimantOf(load);
    if (dossier) Object.assign(dossier, { loaded: true, lastSignAt: later(dossier.lastSignAt, load.at) });
    else if (!load.session && load.at >= since) strays.push({ agent: load.agent, kind: "load" });
    // A person who looks at a handoff has not picked it up, nor has the session that left it.
    if ((dossier || load.agent) && load.session !== load.handoff) pickUp(load.handoff, load.at);
  }
  // A hook names a parent whether or not its handoff got through, so there only a load counts.
  for (const { parent, seenAt, startedAt } of dossiers) if (!seenAt) pickUp(parent, startedAt);

  const assessed = dossiers.map((dossier) => ({ dossier, outcome: outcomeOf(dossier, now.getTime() - idleMs) }));
  const couldPickUp = assessed.filter(({ outcome }) => !["unobserved", "empty", "running"].includes(outcome));
  const lastOn = new Map(couldPickUp.map(({ dossier }) => [dossier.branch, dossier]));
  const verdicts = assessed.map(({ dossier, outcome }): Verdict => {
    const { agent, saved, captured, loaded, branch } = dossier;
    const handed = outcome === "transferred" && { pickUp: pickUpOf(dossier, lastOn.get(branch)) };
    return { agent, outcome, saved, captured, loaded, ...handed };
  });
  return { verdicts, strays };
}

const OVER: Outcome[] = ["ended", "endedByHost", "transferred", "orphaned"];

const ratio = (part: number, whole: number): number | null => (whole === 0 ? null : Number((part / whole).toFixed(1)));
const percent = (part: number, whole: number): number | null => ratio(100 * part, whole);

function median(values: readonly number[]): number | null {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = sorted.slice(Math.ceil(sorted.length / 2) - 1, Math.floor(sorted.length / 2) + 1);
  return ratio(
    middle.reduce((sum, value) => sum + value, 0),
    middle.length,
  );
}

function countOf({ verdicts }: Findings, wanted: Outcome): number {
  return verdicts.filter(({ outcome }) => outcome === wanted).length;
}

function figuresOf(findings: Findings): ComplianceFigures {
  const over = findings.verdicts.filter(({ outcome }) => OVER.includes(outcome));
  const total = over.length;
  const having = (outcome: Outcome): number => countOf(findings, outcome);
  const stray = (wanted: "save" | "load"): number => findings.strays.filter(({ kind }) => kind === wanted).length;
  const sumOf = (field: "saved" | "captured"): number => over.reduce((sum, verdict) => sum + verdict[field], 0);
  const [saved, captured, transferred] = [sumOf("saved"), sumOf("captured"), having("transferred")];
  const withoutSaves = over.filter((verdict) => verdict.saved + verdict.captured === 0).length;
  const withLoad = over.filter(({ loaded }) => loaded).length;
  const delays = over.flatMap(({ pickUp }) => (typeof pickUp === "number" ? pickUp : []));
  const waiting = over.filter(({ pickUp }) => pickUp === "waiting").length;
  return {
    sessionCompliance: {
      total,
      ended: having("ended") + having("endedByHost"),
      endedByHost: having("endedByHost"),
      transferred,
      orphaned: having("orphaned"),
      running: having("running"),
      compliancePct: percent(total - having("orphaned"), total),
    },
    memorySaveRate: {
      totalMemories: saved + captured,
      saved,
      captured,
      avgPerSession: ratio(saved + captured, total),
      sessionsWithZeroSaves: withoutSaves,
      zeroSavePct: percent(withoutSaves, total),
      outsideSessions: stray("save"),
    },
    contextLoadRate: {
      sessionsWithLoad: withLoad,
      totalSessions: total,
      loadPct: percent(withLoad, total),
      outsideSessions: stray("load"),
    },
    transferSuccess: {
      transferred,
      pickedUp: delays.length,
      waiting,
      pickupPct: percent(delays.length, transferred - waiting),
      medianPickupMinutes: median(delays),
    },
  };
}

function byAgent({ verdicts, strays }: Findings): Map<string, Findings> {
  const groups = new Map<string, Findings>();
  const groupOf = (agent: string): Findings =>
    (groups.get(agent) ?? groups.set(agent, { verdicts: [], strays: [] }).get(agent)) as Findings;
  for (const verdict of verdicts) groupOf(verdict.agent).verdicts.push(verdict);
  for (const stray of strays) if (stray.agent) groupOf(stray.agent).strays.push(stray);
  return groups;
}

/** The busiest first, without those that have nothing to show. */
function rowsOf(groups: Iterable<readonly [string, Findings]>): [string, ComplianceFigures][] {
  return [...groups]
    .map(([name, findings]): [string, ComplianceFigures] => [name, figuresOf(findings)])
    .filter(
      ([, { sessionCompliance, memorySaveRate, contextLoadRate }]) =>
        sessionCompliance.total +
          sessionCompliance.running +
          memorySaveRate.outsideSessions +
          contextLoadRate.outsideSessions >
        0,
    )
    .sort(
      ([a, first], [b, second]) => second.sessionCompliance.total - first.sessionCompliance.total || (a < b ? -1 : 1),
    );
}

export async function compliance(engine: Engine, { namespace, days, idleHours }: ComplianceInput): Promise<Compliance> {
  await engine.queries.flush();
  const { name, own, namespaces } = await forReading(engine, {
    namespace,
    allProjects: !namespace,
    includeGlobal: true,
  });
  const global = namespaces.find((each) => each.name === GLOBAL);
  const [now, idleMs] = [engine.clock(), idleHours * 3_600_000];
  const start = now.getTime() - days * DAY_MS;
  const window = { since: toIso(start), actionsSince: toIso(start - DAY_MS) };
  const projects = await inTurn(
    namespaces.filter((each) => !namespace || each === own),
    async (project) => {
      const evidence = await evidenceIn(engine, project, global, window);
      return { project: project.name, since: evidence.since, findings: assess(evidence, now, idleMs) };
    },
  );
  const all = {
    verdicts: projects.flatMap(({ findings }) => findings.verdicts),
    strays: projects.flatMap(({ findings }) => findings.strays),
  };
  const byProject = projects.map(({ project, findings }) => [project, findings] as const);
  return {
    windowDays: days,
    project: namespace ? name : null,
    ...figuresOf(all),
    perAgent: rowsOf(byAgent(all)).map(([agent, figures]) => ({ agent, ...figures })),
    perProject: rowsOf(byProject).map(([project, figures]) => ({ project, ...figures })),
    leftOut: { unobserved: countOf(all, "unobserved"), empty: countOf(all, "empty") },
    truncated: projects.flatMap(({ project, since }) => (since > window.since ? { project, since } : [])),
  };
}
