import type { BoardRound, IssueRun } from "../../../model/dispatch.ts";
import { TenaxError } from "../../../model/errors.ts";
import type { Input } from "../../../operations/library.ts";
import { printable } from "../../../text/shorten.ts";
import { stopSignal } from "../../../util/signals.ts";
import { type CommandSpec, command, type Invocation } from "../command.ts";
import { flag, flagsOf, numeric } from "../options.ts";
import { print, table, warn } from "../terminal.ts";

const LONGEST_POLL_SECONDS = 86_400;

function showRun(run: IssueRun): string {
  const heading = `#${run.issue} ${run.title}`;
  if (run.plan) {
    const steps = run.plan.steps.map((step, index) => `${index + 1}. ${step}`);
    return printable([heading, ...steps, "", "The prompt:", run.plan.prompt, "Nothing was changed."].join("\n"));
  }
  return table([
    ["issue", heading],
    ["outcome", run.outcome],
    ["reason", run.outcome === "failed" ? run.failures.at(-1)?.reason : null],
    ["pull request", run.pullRequest],
    ["attempts", `${run.attempts}, by ${run.agent}`],
    ["spent", `${run.dollars === null ? "" : `$${run.dollars.toFixed(2)}, `}${run.tokens} tokens`],
    ["work kept in", run.worktree],
  ]);
}

function showRound({ paused, steps }: BoardRound): string {
  const lines = steps.map(({ issue, step, outcome, detail }) => `#${issue} ${step}, ${outcome}: ${detail}`);
  if (paused) lines.push("Tenax is paused. The board is left alone until that ends.");
  return printable(lines.join("\n") || "Nothing to do.");
}

export const dispatchCommands: CommandSpec[] = [
  command({
    usage: "agent-run",
    summary: "Have an agent resolve a GitHub issue, and open a pull request",
    options: () => flagsOf("dispatchIssue"),
    examples: [
      "tenax agent-run --repo acme/shop --issue 42 --dry-run",
      "tenax agent-run --repo acme/shop --issue 42 --max-budget 5 --time-limit 30",
    ],
    async run({ flags, open }: Invocation<Input<"dispatchIssue">>) {
      const run = await (await open({ signal: stopSignal() })).dispatchIssue(flags);
      if (run.outcome === "failed") process.exitCode = 1;
      return run;
    },
    show: showRun,
  }),
  command({
    usage: "agent-loop",
    summary: "Dispatch a board's ready issues, and merge its approved ones",
    options: () => [
      ...flagsOf("dispatchBoard"),
      numeric("--poll <seconds>", "the wait between looks at the board (default: 300)"),
      flag("--once", "look once and exit, with 1 if anything failed"),
    ],
    examples: ["tenax agent-loop --repo acme/shop --dry-run", "tenax agent-loop --repo acme/shop --poll 120 --triage"],
    async run({ flags, asJson, open }: Invocation<Input<"dispatchBoard"> & { poll?: number; once?: boolean }>) {
      const { poll: seconds = 300, once, ...input } = flags;
      if (!(seconds >= 1 && seconds <= LONGEST_POLL_SECONDS))
        throw new TenaxError("invalid_input", `poll must be a number from 1 to ${LONGEST_POLL_SECONDS}.`);
      const [{ poll, wentWrong }, signal] = [await import("../polling.ts"), stopSignal()];
      const tenax = await open({ signal });
      const round = (): Promise<BoardRound> => tenax.dispatchBoard(input);
      const show = asJson ? JSON.stringify : showRound;
      if (!once && !input.dryRun) return poll({ seconds, signal, round, warn, tell: (news) => print(show(news)) });
      const result = await round();
      if (result.steps.some(wentWrong)) process.exitCode = 1;
      return result;
    },
    show: (round) => (round ? showRound(round) : ""),
  }),
];
