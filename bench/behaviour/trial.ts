// One scenario, for one host under one condition.

import { siteOf } from "../../src/engine/admin/setup/site.ts";
import { runAgent, type Work } from "../../src/hosts/headless.ts";
import type { HeadlessHost } from "../../src/model/conversation.ts";
import { tenaxOver } from "../../src/operations/client.ts";
import { invoke, openEngine } from "../../src/operations/invoke.ts";
import { packageVersion } from "../../src/providers/system/assets.ts";
import { type ConditionName, has, install } from "./conditions.ts";
import { type Observed, observe } from "./observe.ts";
import type { Result } from "./results.ts";
import { CHECK_COMMAND, SCENARIOS, type ScenarioName, type Task, type TaskName } from "./scenarios.ts";
import { type Workbench, workbench } from "./workbench.ts";

export interface Trial {
  host: HeadlessHost;
  /** The path of the host's CLI. */
  program: string;
  condition: ConditionName;
  scenario: ScenarioName;
  /** For each task. */
  minutes: number;
  budget?: number;
  signal?: AbortSignal;
}

interface Connection {
  model?: string;
  /** Set when no model answers, but a script. */
  scripted?: string;
  env: Record<string, string>;
  /** Called before each task. */
  expect?(task: TaskName): void;
  close?(): Promise<void>;
}

/** Points a trial's host at the model or script that answers it. */
export type Mind = (place: Trial & Workbench) => Promise<Connection>;

interface Allowance {
  args: string[];
  env?: Record<string, string>;
}

/** The least that lets each host reach the store and run the hooks, which are the trial's own. */
function allowances({ condition }: Trial, { env }: Workbench): Partial<Record<HeadlessHost, Allowance>> {
  // Headless, Codex refuses a tool that writes, and begins before a server that is not required is up.
  const server = has(condition, "MCP server") ? ['default_tools_approval_mode="approve"', "required=true"] : [];
  const settings = server.flatMap((setting) => ["-c", `mcp_servers.tenax.${setting}`]);
  return {
    codex: { args: ["--add-dir", env.TENAX_HOME as string, "--dangerously-bypass-hook-trust", ...settings] },
    gemini: { args: ["--allowed-tools=mcp_tenax_*"], env: { GEMINI_CLI_TRUST_WORKSPACE: "true" } },
  };
}

function perform(trial: Trial, bench: Workbench, { model, env }: Connection, { prompt }: Task): Promise<Work> {
  const { host, program, minutes, budget, signal } = trial;
  const allowance = allowances(trial, bench)[host];
  return runAgent(host, {
    ...{ prompt, program, model, budget, access: "edit", commands: ["tenax", CHECK_COMMAND] },
    cwd: bench.project,
    env: { ...env, ...allowance?.env, ...bench.env },
    args: allowance?.args,
    signal: AbortSignal.any([AbortSignal.timeout(minutes * 60_000), ...(signal ? [signal] : [])]),
  });
}

/** An agent that could not finish has no scores, or a wrong key would pass for an agent that ignores its memory. */
function graded({ checks }: Task, work: Work, seen: Observed): Pick<Result, "output" | "expected" | "scores"> {
  const error = work.stopped ? `It ran out of ${work.stopped === "budget" ? "money" : "time"}.` : (work.error ?? null);
  const entries = Object.entries(checks);
  return {
    output: { reply: work.text, error, ...seen },
    expected: Object.fromEntries(entries.map(([name, { expected }]) => [name, expected])),
    scores: Object.fromEntries(
      entries.map(([name, { passes }]) => [name, error ? null : Number(passes(seen, work.text))]),
    ),
  };
}

async function* resultsOn(trial: Trial, bench: Workbench, connection: Connection): AsyncIterable<Result> {
  const { host, condition, scenario } = trial;
  const engine = await openEngine({ env: bench.env, cwd: bench.project });
  const tenax = tenaxOver((name, input) => invoke(engine, name, input), {
    settle: async () => {},
    close: engine.close,
  });
  try {
    await install(condition, host, siteOf(engine, "user"));
    await tenax.addProject({ name: "shop", path: bench.project });
    for (const task of await SCENARIOS[scenario](tenax)) {
      // Started first, as on a machine in use. A cold hook may miss its deadline.
      if (has(condition, "hooks")) bench.daemon("start");
      connection.expect?.(task.name);
      const started = new Date();
      const work = await perform(trial, bench, connection, task);
      const seconds = Math.round((Date.now() - started.getTime()) / 100) / 10;
      trial.signal?.throwIfAborted();
      // Together these write all that is still buffered or queued.
      if (has(condition, "hooks")) bench.daemon("stop");
      await tenax.curate();
      const { model = null, scripted = false } = connection;
      const at = started.toISOString();
      yield {
        input: { scenario, task: task.name, prompt: task.prompt },
        ...graded(task, work, await observe(engine, at)),
        metadata: { host, condition, model, scripted, at, seconds, spent: work.spent ?? null, tenax: packageVersion() },
      };
    }
  } finally {
    await engine.close();
  }
}

/** One result for each of the scenario's tasks. */
export async function* runTrial(trial: Trial, mind: Mind): AsyncIterable<Result> {
  const bench = workbench(trial.program);
  let connection: Connection | undefined;
  try {
    connection = await mind({ ...trial, ...bench });
    yield* resultsOn(trial, bench, connection);
  } finally {
    bench.daemon("stop");
    await connection?.close?.();
    bench.remove();
  }
}
