// Gives a host's CLI one task, and follows it until it ends or a limit does.
import { stripVTControlCharacters } from "node:util";
import type { HostName } from "../model/conversation.ts";
import { runChild } from "../providers/system/child.ts";
import type { Environment } from "../providers/system/environment.ts";
import { claudeWorker } from "./claude-code/worker.ts";
import { codexWorker } from "./codex/worker.ts";
import { geminiWorker } from "./gemini/worker.ts";
import { opencodeWorker } from "./opencode/worker.ts";
import type { Leave, Report, Spent, Worker } from "./worker.ts";

export const WORKERS: Record<HostName, Worker> = {
  "claude-code": claudeWorker,
  codex: codexWorker,
  gemini: geminiWorker,
  opencode: opencodeWorker,
};

/** A CLI warns first and fails last. */
const LAST_WORDS = 500;

export interface Task extends Leave {
  prompt: string;
  cwd: string;
  env: Environment;
  /** Ends the agent, and all that it started. */
  signal: AbortSignal;
  /** In place of the host's usual name. */
  program?: string;
  /** Further flags for the host. */
  args?: readonly string[];
  /** US dollars for a million tokens, where the host names no cost. */
  prices?: { input: number; output: number };
}

export interface Work extends Report {
  /** What cut it short: the signal, or the budget. */
  stopped?: "signal" | "budget";
}

function priced(spent: Spent, { prices }: Task): Spent {
  if (spent.dollars !== undefined || !prices) return spent;
  return { ...spent, dollars: (spent.inputTokens * prices.input + spent.outputTokens * prices.output) / 1e6 };
}

/** Throws only when the program cannot be started. */
export async function runAgent(host: HostName, task: Task): Promise<Work> {
  const worker = WORKERS[host];
  const { prompt, cwd, signal, budget = Infinity, program = worker.program } = task;
  const { args, env } = worker.start(task);
  const overspent = new AbortController();
  const report: Report = { text: "" };
  let [unfinishedLine, lastWords] = ["", ""];

  const isOverBudget = (): boolean => (report.spent ? (priced(report.spent, task).dollars ?? 0) : 0) >= budget;
  const onOutput = (text: string, stream: string): void => {
    if (stream === "stderr") {
      lastWords = (lastWords + text).slice(-LAST_WORDS);
      return;
    }
    const lines = text.split("\n");
    lines[0] = unfinishedLine + lines[0];
    unfinishedLine = lines.pop() ?? "";
    for (const line of lines) Object.assign(report, worker.follow(line, report));
    if (worker.reportsSteps && isOverBudget()) overspent.abort();
  };
  const work = (more: Partial<Work>): Work => ({
    ...report,
    spent: report.spent && priced(report.spent, task),
    ...more,
  });

  try {
    const { code } = await runChild(program, [...args, ...(task.args ?? [])], {
      cwd,
      // OpenCode takes its folder from PWD.
      env: { ...task.env, ...env, PWD: cwd, NO_COLOR: "1" },
      input: prompt,
      signal: AbortSignal.any([signal, overspent.signal]),
      onOutput,
    });
    if (code === 0 || report.error) return work({});
    return work({ error: `${program} exited with ${code}: ${stripVTControlCharacters(lastWords).trim()}` });
  } catch (error) {
    if (!signal.aborted && !overspent.signal.aborted) throw error;
    return work({ stopped: signal.aborted ? "signal" : "budget" });
  }
}
