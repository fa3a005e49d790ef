import type { Compliance, ComplianceFigures } from "../../../model/compliance.ts";
import { oneLine, shorten } from "../../../text/shorten.ts";
import { operationCommand } from "../command.ts";
import { columns, paint, table } from "../terminal.ts";
import { nothing } from "../views.ts";

const HEADINGS = ["running", "over", "orphaned", "closed", "loaded", "memories", "average", "picked up"];

const percent = (value: number | null): string => (value === null ? "-" : `${Math.round(value)}%`);

/** The parts that are not zero. */
function parts(counts: Record<string, number>): string {
  return Object.entries(counts)
    .flatMap(([label, count]) => (count > 0 ? `${count} ${label}` : []))
    .join(", ");
}

function line(headline: string, ...details: string[]): string {
  return [headline.padEnd(5), details.filter(Boolean).join("; ")].join(" ").trimEnd();
}

function summary(report: Compliance): string {
  const { sessionCompliance: ends, memorySaveRate: saves, contextLoadRate: loads, transferSuccess: handoffs } = report;
  const { ended, endedByHost, transferred, orphaned, running, total } = ends;
  const { pickedUp, waiting, medianPickupMinutes } = handoffs;
  return table([
    [
      "sessions closed",
      line(
        percent(ends.compliancePct),
        parts({
          "by the agent": ended - endedByHost,
          "by the host": endedByHost,
          "handed over": transferred,
          orphaned,
        }),
        parts({ "still running": running }),
      ),
    ],
    [
      "context loaded",
      line(
        percent(loads.loadPct),
        `in ${loads.sessionsWithLoad} of ${total} sessions`,
        parts({ "outside any": loads.outsideSessions }),
      ),
    ],
    [
      "memories a session",
      line(
        saves.avgPerSession?.toFixed(1) ?? "-",
        parts({ saved: saves.saved, captured: saves.captured }),
        `none in ${saves.sessionsWithZeroSaves} of ${total} sessions`,
        parts({ "outside any": saves.outsideSessions }),
      ),
    ],
    [
      "handoffs picked up",
      line(
        percent(handoffs.pickupPct),
        parts({ "picked up": pickedUp, missed: transferred - pickedUp - waiting, waiting }),
        medianPickupMinutes === null ? "" : `the median after ${Math.round(medianPickupMinutes)} min`,
      ),
    ],
    ["left out", parts({ "imported or captured afterwards": report.leftOut.unobserved, empty: report.leftOut.empty })],
    ["cut short", report.truncated.map(({ project, since }) => `${project} counts from ${since}`).join("\n")],
  ]);
}

function row(name: string, figures: ComplianceFigures): string[] {
  const { sessionCompliance: ends, memorySaveRate: saves, contextLoadRate, transferSuccess: handoffs } = figures;
  const due = handoffs.transferred - handoffs.waiting;
  return [
    shorten(oneLine(name), 40),
    String(ends.running),
    String(ends.total),
    String(ends.orphaned),
    percent(ends.compliancePct),
    percent(contextLoadRate.loadPct),
    `${saves.totalMemories}${saves.outsideSessions > 0 ? ` (+${saves.outsideSessions})` : ""}`,
    saves.avgPerSession?.toFixed(1) ?? "-",
    due > 0 ? `${handoffs.pickedUp} of ${due}` : "-",
  ];
}

function showCompliance(report: Compliance): string {
  const { windowDays, project, perAgent, perProject, leftOut } = report;
  const scope = `${project ? `of ${project} ` : ""}in the last ${windowDays === 1 ? "day" : `${windowDays} days`}`;
  if (perProject.length + leftOut.unobserved + leftOut.empty === 0) return nothing(`There are no sessions ${scope}.`);
  const tables = Object.entries({
    agent: perAgent.map((each) => row(each.agent, each)),
    project: project ? [] : perProject.map((each) => row(each.project, each)),
  }).flatMap(([name, rows]) => (rows.length > 0 ? columns([name, ...HEADINGS], rows) : []));
  return [`${paint("bold", `Sessions ${scope}`)}\n${summary(report)}`, ...tables].join("\n\n");
}

export const evalCommand = operationCommand("compliance", {
  usage: "eval",
  summary: "Measure how agents use their memory, by agent and by project",
  examples: ["tenax eval", "tenax eval --project shop --days 7 --json"],
  show: showCompliance,
});
