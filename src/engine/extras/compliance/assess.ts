// Collects what agents did in a period, and assesses it against the memory protocol.
import type { Namespace } from "../../../model/namespace.ts";
import { type Load, ORPHANED_AFTER_HOURS } from "../../../model/session.ts";
import type { SessionOutline, SessionSaves, StraySave } from "../../../store/readers.ts";
import { inTurn } from "../../../util/async.ts";
import { grouped } from "../../../util/collections.ts";
import type { Engine } from "../../core/engine.ts";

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

export interface Window {
  since: string;
  /** What a session did may lie a little before its start. */
  actionsSince: string;
}

/** `global` holds what the project's sessions saved for every project. */
export async function evidenceIn(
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

export type Outcome = "ended" | "endedByHost" | "transferred" | "orphaned" | "running" | "unobserved" | "empty";

export interface Verdict {
  agent: string;
  outcome: Outcome;
  saved: number;
  captured: number;
  loaded: boolean;
  /** Of a transferred session: the minutes until it was picked up, or why it was not. */
  pickUp?: number | "waiting" | "missed";
}

/** A save or a load that belongs to no session. */
export interface Stray {
  agent: string | null;
  kind: "save" | "load";
}

export interface Findings {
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

export function assess({ since, sessions, loads, saves, straySaves }: Evidence, now: Date, idleMs: number): Findings {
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
