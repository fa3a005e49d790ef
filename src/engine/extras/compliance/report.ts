// The compliance report and its figures.
import type { Compliance, ComplianceFigures, ComplianceInput } from "../../../model/compliance.ts";
import { GLOBAL } from "../../../model/namespace.ts";
import { DAY_MS, toIso } from "../../../text/dates.ts";
import { inTurn } from "../../../util/async.ts";
import type { Engine } from "../../core/engine.ts";
import { forReading } from "../../core/namespaces.ts";
import { assess, evidenceIn, type Findings, type Outcome } from "./assess.ts";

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
