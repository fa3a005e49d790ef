// Runs a host's CLI without a terminal: as a plain LLM, or as a working agent.
import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import writeFileAtomic from "write-file-atomic";
import type { HeadlessHost } from "../model/conversation.ts";
import type { LlmSettings } from "../model/llm.ts";
import type { Config } from "../providers/config.ts";
import type { Question, Reply } from "../providers/models/llm/llm.ts";
import { type Exit, runChild } from "../providers/system/child.ts";
import type { Environment } from "../providers/system/environment.ts";
import { absolute } from "../providers/system/folders.ts";
import type { AgentOptions, AgentReport, Usage } from "./adapter.ts";
import { ADAPTERS } from "./registry.ts";

const INSTRUCTIONS = "instructions.md";
/** How much of a failed run's output is quoted. It is the end, since a CLI prints warnings before its error. */
const QUOTED_CHARACTERS = { model: 200, agent: 500 };

/** A bare name is looked up on the PATH, and a relative path starts from Tenax's home. */
export function programOf(host: HeadlessHost, { command }: Pick<LlmSettings, "command">, home: string): string {
  if (!command) return ADAPTERS[host].program;
  return /[\\/]/.test(command) ? absolute(command, home) : command;
}

function failureMessage(program: string, { code, stdout, stderr }: Exit): string {
  const output = stripVTControlCharacters(stdout.trim() || stderr.trim()).slice(-QUOTED_CHARACTERS.model);
  return `${program} exited with ${code} and no answer: ${output}`;
}

/** Asks the CLI one question, as a plain LLM. */
export async function askHost(
  host: HeadlessHost,
  settings: Pick<LlmSettings, "command" | "model">,
  { home, env }: Pick<Config, "home" | "env">,
  { purpose, instructions, prompt, signal }: Pick<Question, "instructions" | "prompt" | "signal"> & { purpose: string },
): Promise<Reply> {
  // The same folder each time, since hosts keep a record of every one that they ran in.
  const folder = join(home, "curator", `${host}-${purpose}`);
  const instructionsFile = join(folder, INSTRUCTIONS);
  const program = programOf(host, settings, home);
  const run = (args: string[], input = "", more: Environment = {}): Promise<Exit> => {
    const hooksOff = { ...env, ...more, PWD: folder, NO_COLOR: "1", TENAX_HOOKS: "off" };
    return runChild(program, args, { cwd: folder, env: hooksOff, input, signal });
  };
  const query = async (args: string[]): Promise<string> => {
    const exit = await run(args);
    if (exit.code !== 0) throw new Error(failureMessage(program, exit));
    return exit.stdout;
  };

  const { model } = await ADAPTERS[host].headless();
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  try {
    const invocation = await model.start({ model: settings.model, folder, instructionsFile, env, query });
    for (const [name, text] of Object.entries({ ...invocation.files, [INSTRUCTIONS]: instructions })) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      await writeFileAtomic(join(folder, name), text, { fsync: false });
    }
    const exit = await run(invocation.args, prompt, invocation.env);
    return model.read(exit.stdout) ?? { error: failureMessage(program, exit) };
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
    return { error: `${program} was not found. Give its path as llm.command`, inputTokens: 0, outputTokens: 0 };
  }
}

/** False for a host that counts only tokens. */
export async function reportsDollars(host: HeadlessHost): Promise<boolean> {
  return (await ADAPTERS[host].headless()).agent.reportsDollars;
}

export interface Task extends AgentOptions {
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

export interface Work extends AgentReport {
  /** What cut it short: the signal, or the budget. */
  stopped?: "signal" | "budget";
}

function priced(spent: Usage, { prices }: Task): Usage {
  if (spent.dollars !== undefined || !prices) return spent;
  return { ...spent, dollars: (spent.inputTokens * prices.input + spent.outputTokens * prices.output) / 1e6 };
}

/** Gives the CLI one task, and follows it until it ends or reaches a limit. Throws only when the program cannot be started. */
export async function runAgent(host: HeadlessHost, task: Task): Promise<Work> {
  const { agent } = await ADAPTERS[host].headless();
  const { prompt, cwd, signal, budget = Infinity, program = ADAPTERS[host].program } = task;
  const { args, env } = agent.start(task);
  const overspent = new AbortController();
  const report: AgentReport = { text: "" };
  let [unfinishedLine, stderrTail] = ["", ""];

  const isOverBudget = (): boolean => (report.spent ? (priced(report.spent, task).dollars ?? 0) : 0) >= budget;
  const onOutput = (text: string, stream: string): void => {
    if (stream === "stderr") {
      stderrTail = (stderrTail + text).slice(-QUOTED_CHARACTERS.agent);
      return;
    }
    const lines = text.split("\n");
    lines[0] = unfinishedLine + lines[0];
    unfinishedLine = lines.pop() ?? "";
    for (const line of lines) Object.assign(report, agent.read(line, report));
    if (agent.reportsSteps && isOverBudget()) overspent.abort();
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
    return work({ error: `${program} exited with ${code}: ${stripVTControlCharacters(stderrTail).trim()}` });
  } catch (error) {
    if (!signal.aborted && !overspent.signal.aborted) throw error;
    return work({ stopped: signal.aborted ? "signal" : "budget" });
  }
}
