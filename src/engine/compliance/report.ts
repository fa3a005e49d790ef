// How agents have used their memory, in all, by agent and by project.
import type { Compliance, ComplianceFigures, ComplianceInput } from "../../model/compliance.ts";
import { inTurn } from "../../model/in-turn.ts";
import { GLOBAL } from "../../model/namespace.ts";
import { DAY_MS, toIso } from "../../text/dates.ts";
import { forReading } from "../access/namespaces.ts";
import type { Engine } from "../engine.ts";
import { evidenceIn } from "./evidence.ts";
import { countOf, figuresOf } from "./figures.ts";
import { type Findings, judge } from "./judge.ts";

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
  const window = { since: toIso(start), deedsSince: toIso(start - DAY_MS) };
  const projects = await inTurn(
    namespaces.filter((each) => !namespace || each === own),
    async (project) => {
      const evidence = await evidenceIn(engine, project, global, window);
      return { project: project.name, since: evidence.since, findings: judge(evidence, now, idleMs) };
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
