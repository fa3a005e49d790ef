import type { BenchReport, BenchRequest } from "../../../extras/bench/run.ts";
import { oneLine, printable, shorten } from "../../../text/shorten.ts";
import { command, EXIT } from "../command.ts";
import { flag, numeric } from "../options.ts";
import { columns, progressBars, table, warn } from "../terminal.ts";

const SHOWN_BYTES = 160;

const STOPS = {
  cap: "it reached its daily cap (llm.dailyTokens)",
  pause: "Tenax is paused",
  failures: "it kept failing",
};

function answersLine({ answers, questions }: BenchReport): string | undefined {
  if (!answers) return undefined;
  const stop = answers.stoppedBy ? `, and stopped because ${STOPS[answers.stoppedBy]}` : "";
  return `${answers.model} answered ${answers.answered} of ${questions}${stop}`;
}

function showReport(report: BenchReport | undefined): string {
  if (!report) return "";
  const { set, mode, deep, cases, questions, skipped, figures, misses = [] } = report;
  const missed = misses.map(({ question, firstHit }) =>
    printable(`Missed: ${oneLine(question)}\n  First hit: ${shorten(oneLine(firstHit ?? "none"), SHOWN_BYTES)}`),
  );
  const facts = table([
    ["Set", set],
    ["Search", deep ? `${mode}, deep` : mode],
    ["Histories", cases],
    ["Questions", questions],
    [
      "Skipped",
      Object.entries(skipped)
        .map(([what, count]) => `${what}: ${count}`)
        .join("\n"),
    ],
    ["LLM", answersLine(report)],
  ]);
  const rows = Object.entries(figures).map(([name, { value, n }]) => [name, value.toFixed(3), String(n)]);
  return [missed.join("\n"), facts, columns(["Figure", "Value", "Questions"], rows)].filter(Boolean).join("\n\n");
}

export const bench = command<Omit<BenchRequest, "set" | "path">, BenchReport | undefined>({
  usage: "bench <set> <file>",
  summary: "Score Tenax on the file of locomo, longmemeval or mab, in a temporary store",
  options: () => [
    flag("--keyword", "search without the embedding model"),
    flag("--deep", "search as --deep does"),
    numeric("-n, --limit <count>", "only the first so many histories"),
    flag("--misses", "list the questions whose evidence was not found"),
    flag("--no-answers", "do not have the LLM answer the questions, if one is configured"),
  ],
  examples: [
    "tenax bench locomo locomo10.json",
    "tenax bench longmemeval longmemeval_s.json --limit 20 --misses",
    "tenax bench mab Conflict_Resolution.parquet --keyword --no-answers --json",
  ],
  async run({ args: [set, path], flags }) {
    const { runBench } = await import("../../../extras/bench/run.ts");
    const { stop, ...bars } = progressBars();
    const report = await runBench({ ...flags, set, path: path as string }, { ...bars, onNotice: warn }).finally(stop);
    if (!report) process.exitCode = EXIT.interrupted;
    return report;
  },
  show: showReport,
});
