// Runs an agent on an issue until the project's checks pass or the attempts run out.
import picomatch from "picomatch";
import { runAgent, type Work } from "../../../hosts/headless.ts";
import type { Failure, IssueRun } from "../../../model/dispatch.ts";
import { runChild } from "../../../providers/system/child.ts";
import { partsOfCommand } from "../../../text/commands.ts";
import { oneLine, shorten } from "../../../text/shorten.ts";
import type { Dispatcher } from "./dispatcher.ts";
import type { Issue } from "./git/github.ts";
import type { Worktree } from "./git/worktree.ts";
import { accountOf, lessonsIn, memoryFor, remember } from "./memory.ts";
import { clean, unlinked } from "./posts.ts";
import { workPrompt } from "./prompts.ts";

/** Cut twice: roughly to bound the memory, and exactly once no secret can be cut in half. */
const KEPT = { raw: 200_000, cleaned: 6000 };
const PATHS_NAMED = 5;
const LOOKS = ["git status", "git diff", "git log", "git show"];

/** Stops at the first that fails. Throws when the signal ends one. */
async function runCommands(
  dispatcher: Dispatcher,
  list: "setup" | "gate",
  signal: AbortSignal,
): Promise<Failure | undefined> {
  const { cwd, config, notify } = dispatcher.engine;
  for (const command of dispatcher.settings[list]) {
    const name = await clean(dispatcher, command);
    notify(`Running ${name}`);
    let printed = "";
    const onOutput = (text: string): void => {
      printed = (printed + text).slice(-KEPT.raw);
    };
    // CI keeps test runners from watching and asking.
    const env = { CI: "true", ...config.env, PWD: cwd, NO_COLOR: "1" };
    const { code } = await runChild(command, [], { cwd, env, input: "", signal, onOutput, shell: true });
    if (code === 0) continue;
    const output = (await clean(dispatcher, printed)).trim().slice(-KEPT.cleaned).toWellFormed();
    return { cause: list, reason: `\`${name}\` ${code === null ? "was killed" : `exited with ${code}`}.`, output };
  }
  return undefined;
}

async function checkChanges(
  dispatcher: Dispatcher,
  worktree: Worktree,
  signal: AbortSignal,
): Promise<Failure | undefined> {
  const changes = await worktree.changes();
  if (changes.length === 0) return { cause: "no-change", reason: "The agent changed nothing." };
  const patterns = dispatcher.settings.protect.flatMap((pattern) => [pattern, `${pattern.replace(/\/$/, "")}/**`]);
  const touched = changes.filter((path) => picomatch.isMatch(path, patterns, { dot: true, nocase: true }));
  if (touched.length === 0) return runCommands(dispatcher, "gate", signal);
  const paths = await clean(dispatcher, touched.slice(0, PATHS_NAMED).join(", "));
  return { cause: "protected", reason: `Protected paths were changed, and must be put back: ${paths}.` };
}

/** A run under way. Its site's engine works in the worktree. */
export interface Job {
  dispatcher: Dispatcher;
  issue: Issue;
  worktree: Worktree;
  run: IssueRun;
  /** The time limit, or the user. */
  signal: AbortSignal;
  /** The agent's last message, cleaned. */
  message: string;
}

/** Hosts match each command of a line by its start, in a syntax that has no escapes. */
export function allowedCommands({ settings: { gate, allow } }: Dispatcher): string[] {
  const commands = [...gate, ...allow].flatMap(partsOfCommand).filter((command) => !/[(),*]/.test(command));
  return [...new Set([...commands, ...LOOKS])];
}

async function callAgent({ dispatcher, run, signal }: Job, prompt: string): Promise<Work> {
  const { agent, model, command: program, args, prices, maxBudget } = dispatcher.settings;
  const { cwd, config } = dispatcher.engine;
  const work = await runAgent(agent, {
    ...{ prompt, cwd, signal, model, program, args, prices },
    access: dispatcher.skipsPermissions ? "all" : "edit",
    commands: allowedCommands(dispatcher),
    budget: maxBudget && maxBudget - (run.dollars ?? 0),
    // The run has its session and its context already, which hooks would double.
    env: { ...config.env, TENAX_HOOKS: "off", TENAX_HOME: config.home, TENAX_NAMESPACE: config.namespace },
  });
  const { inputTokens = 0, outputTokens = 0, dollars } = work.spent ?? {};
  run.tokens += inputTokens + outputTokens;
  if (dollars !== undefined) run.dollars = (run.dollars ?? 0) + dollars;
  return work;
}

/** Why the spending limit allows no further attempt. */
function outOfMoney({ dispatcher, run }: Job, { spent }: Work): Failure | undefined {
  const { maxBudget, agent } = dispatcher.settings;
  if (!maxBudget) return undefined;
  if (spent?.dollars === undefined)
    return { cause: "budget", reason: `${agent} named no cost, so the spending limit allows no further attempt.` };
  const isSpent = (run.dollars ?? 0) >= maxBudget;
  return isSpent ? { cause: "budget", reason: `The spending limit of $${maxBudget} was reached.` } : undefined;
}

async function faultOf({ dispatcher, worktree, signal }: Job, { error, stopped }: Work): Promise<Failure | undefined> {
  signal.throwIfAborted();
  if (!error && !stopped) return checkChanges(dispatcher, worktree, signal);
  const said = shorten(oneLine(await clean(dispatcher, error ?? "it had spent what was left.")), 500);
  return { cause: "agent", reason: `${dispatcher.settings.agent} stopped: ${said}` };
}

/** Saved at once, so that the next run hears of it even if this one crashes. */
export async function noteFailure({ dispatcher, run }: Job, failure: Failure): Promise<void> {
  run.failures.push(failure);
  dispatcher.engine.notify(`#${run.issue}: ${failure.reason}`);
  await remember(dispatcher, run.issue, [accountOf(run.issue, failure)], run.session ?? undefined);
}

/** Says whether an attempt passed. Throws when the signal ends one, whose work is committed first. */
export async function makeAttempts(job: Job): Promise<boolean> {
  const { dispatcher, issue, worktree, run, signal } = job;
  const { agent, retries } = dispatcher.settings;
  const session = run.session ?? undefined;
  let stop = await runCommands(dispatcher, "setup", signal);
  const memory = await memoryFor(dispatcher, issue, session);
  while (!stop && run.attempts < retries) {
    const continues = (await worktree.changes()).length > 0;
    dispatcher.engine.notify(`#${run.issue}: ${agent} starts attempt ${++run.attempts} of ${retries}`);
    const work = await callAgent(
      job,
      workPrompt(dispatcher, { issue, memory, continues, failure: run.failures.at(-1) }),
    );
    await worktree.commit(`${unlinked(run.title)} (#${run.issue})`);
    job.message = (await clean(dispatcher, work.text)).trim();
    await remember(dispatcher, run.issue, lessonsIn(job.message), session);
    const failure = await faultOf(job, work);
    if (!failure) return true;
    await noteFailure(job, failure);
    stop = outOfMoney(job, work);
  }
  if (stop) await noteFailure(job, stop);
  return false;
}
