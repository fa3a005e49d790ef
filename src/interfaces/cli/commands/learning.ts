import { FEEDBACK_KINDS, type FeedbackKind, type FeedbackStats, type Learned } from "../../../model/learning.ts";
import type { Output } from "../../../operations/library.ts";
import { printable } from "../../../text/shorten.ts";
import { type CommandSpec, command, type Invocation, operationCommand } from "../command.ts";
import { flagsOf } from "../options.ts";
import { table } from "../terminal.ts";
import { counts, nothing } from "../views.ts";

const MEANINGS: Record<FeedbackKind, string> = {
  used: "helped",
  ignored: "was beside the point",
  corrected: "was wrong",
};

function giving(kind: FeedbackKind): CommandSpec {
  return command({
    usage: `${kind} <id>`,
    summary: `Say that a memory ${MEANINGS[kind]}`,
    options: () => flagsOf("giveFeedback", { omit: ["id", "kind"] }),
    examples: [`tenax feedback ${kind} ID`],
    run: async ({ args: [id], flags, open }: Invocation<{ session?: string }>) =>
      (await open()).giveFeedback({ ...flags, id, kind }),
    show: ({ applied, importance }) =>
      `${applied ? "Noted" : "That was noted already"}. Its importance is ${importance}.`,
  });
}

function showStats({ byKind, memories, usefulness, mostUseful, leastUseful }: FeedbackStats): string {
  const rated = (list: FeedbackStats["mostUseful"]): string =>
    list.map((each) => `${each.usefulness.toFixed(2)}  ${each.id}  ${each.abstract}`).join("\n");
  return table([
    ["feedback", counts(byKind)],
    ["memories", memories],
    ["usefulness", usefulness?.toFixed(2)],
    ["most useful", rated(mostUseful)],
    ["least useful", rated(leastUseful)],
  ]);
}

function fitLine({
  mode,
  queries,
  needed,
  adopted,
  defaultScore,
  fittedScore,
}: Learned["fits"][number]): [string, string] {
  const evidence =
    fittedScore === null
      ? `${queries} of the ${needed} queries with feedback that a fit needs`
      : `${fittedScore.toFixed(2)} against ${defaultScore?.toFixed(2)} on held-back queries`;
  return [mode, `${adopted ? "its own weights" : "the default weights"}: ${evidence}`];
}

export const feedbackCommands = [
  ...FEEDBACK_KINDS.map(giving),
  operationCommand("feedbackStats", {
    usage: "stats",
    summary: "Count feedback, and name the most and least useful memories",
    examples: ["tenax feedback stats"],
    show: showStats,
  }),
];

export const learnCommand = operationCommand("learn", {
  usage: "learn",
  summary: "Fit the project's own weights from its feedback, and adopt them if they beat the defaults",
  examples: ["tenax learn"],
  show: ({ fits }) => table(fits.map(fitLine)),
});

async function exportAll({
  flags: { namespace, limit },
  open,
}: Invocation<{ namespace?: string; limit?: number }>): Promise<Output<"exportQueries">> {
  const tenax = await open();
  const { queries } = await tenax.exportQueries({ namespace, limit });
  for (let page = queries; limit === undefined && page.length > 0; queries.push(...page)) {
    page = (await tenax.exportQueries({ namespace, before: queries.at(-1)?.id })).queries;
  }
  return { queries };
}

export const queryLogCommands = [
  command({
    usage: "export",
    summary: "Print the logged queries as JSON Lines, the latest first",
    options: () =>
      flagsOf("exportQueries", { omit: ["before"], spell: { limit: { description: "only the latest so many" } } }),
    examples: ["tenax queries export > queries.jsonl"],
    run: exportAll,
    show: ({ queries }) =>
      printable(queries.map((query) => JSON.stringify(query)).join("\n")) || nothing("No queries are logged."),
  }),
  operationCommand("deleteQueries", {
    usage: "delete",
    summary: "Delete the project's query log",
    examples: ["tenax queries delete"],
    show: ({ deleted }) => `Queries deleted: ${deleted}.`,
  }),
];
