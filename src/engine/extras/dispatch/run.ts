// Takes one issue from its lease to a pull request, and recovers a run that was interrupted.
import { createHash } from "node:crypto";
import type { DispatchIssueInput, Failure, IssueRun } from "../../../model/dispatch.ts";
import { messageOf, TenaxError } from "../../../model/errors.ts";
import { oneLine, shorten } from "../../../text/shorten.ts";
import type { Engine } from "../../core/engine.ts";
import { allowedCommands, type Job, makeAttempts, noteFailure } from "./attempts.ts";
import { branchOf, type Dispatcher, openDispatcher, worktreeOf } from "./dispatcher.ts";
import type { Card } from "./git/board.ts";
import { commentOn, type Issue, openPullRequest, pullRequestOf, readIssue } from "./git/github.ts";
import { accountOf, closeSession, memoryFor, openSession, remember } from "./memory.ts";
import { clean, failureComment, holdsSecret, pullRequestBody, unlinked, updateComment } from "./posts.ts";
import { textOf, workPrompt } from "./prompts.ts";
import { changeRecord, recordOf, Taken, underLease } from "./records.ts";

/** GitHub takes 256 characters. */
const TITLE_BYTES = 220;
const SUMMARY_BYTES = 2000;

// Tidies up after a run that never ended. Its worktree stays as it is, for the next run to continue.

const INTERRUPTED: Failure = { cause: "interrupted", reason: "The run was interrupted before it was done." };

/** Reads the whole board. A card that is in hand is cheaper to read again. */
async function findCard({ board }: Dispatcher, issue: number): Promise<Card | undefined> {
  return (await board?.cards())?.find((card) => card.issue === issue);
}

/** Moves the card to where the record says, unless a person has moved it since, and marks the run as over. */
async function windUp(dispatcher: Dispatcher, issue: number, card: Card | undefined): Promise<void> {
  const { board } = dispatcher;
  if (board && card?.column === board.columns.inProgress)
    await board.move(card, recordOf(dispatcher, issue).running?.column ?? board.columns.ready);
  changeRecord(dispatcher, issue, { running: undefined });
}

/** Under the issue's lease. */
export async function recover(dispatcher: Dispatcher, issue: number): Promise<void> {
  const id = recordOf(dispatcher, issue).running?.session;
  if (id) {
    await remember(dispatcher, issue, [accountOf(issue, INTERRUPTED)], id);
    await closeSession(dispatcher, { id, summary: INTERRUPTED.reason });
  }
  await windUp(dispatcher, issue, await findCard(dispatcher, issue));
}

export const digestOf = (issue: Issue): string => createHash("sha256").update(textOf(issue)).digest("hex");

async function newRun(dispatcher: Dispatcher, { number, title }: Issue): Promise<IssueRun> {
  return {
    issue: number,
    title: shorten(oneLine(await clean(dispatcher, title)), TITLE_BYTES),
    outcome: "failed",
    agent: dispatcher.settings.agent,
    branch: branchOf(number),
    ...{ attempts: 0, failures: [], dollars: null, tokens: 0, session: null, pullRequest: null, worktree: null },
  };
}

async function planFor(dispatcher: Dispatcher, issue: Issue): Promise<IssueRun> {
  const { agent, retries, timeLimit, maxBudget, setup, gate, board } = dispatcher.settings;
  const { exists, folder, branch } = worktreeOf(dispatcher, issue.number);
  const moves = (await findCard(dispatcher, issue.number)) ? board?.columns : undefined;
  const limits = `${retries} attempts and ${timeLimit} minutes${maxBudget ? ` and $${maxBudget}` : ""}`;
  const steps = [
    moves && `Move the card to ${moves.inProgress}`,
    exists ? `Continue in ${folder}` : `Make ${folder}, on ${branch} from ${dispatcher.base}`,
    ...setup.map((command) => `Set up with: ${command}`),
    `Run ${agent}, within ${limits}`,
    dispatcher.skipsPermissions
      ? "Switch its permission checks off"
      : `Let it edit and run: ${allowedCommands(dispatcher).join(", ")}`,
    ...gate.map((command) => `Check with: ${command}`),
    `Push, and open a pull request${moves ? `; move the card to ${moves.review}` : ""}`,
  ].filter((step) => step !== undefined);
  const prompt = workPrompt(dispatcher, { issue, memory: await memoryFor(dispatcher, issue), continues: exists });
  return { ...(await newRun(dispatcher, issue)), outcome: "planned", plan: { steps, prompt } };
}

async function publish({ dispatcher, worktree, run, message }: Job): Promise<void> {
  const { gh, base } = dispatcher;
  for (const [path, added] of await worktree.unpushed()) {
    if (await holdsSecret(dispatcher, path, added))
      throw new TenaxError(
        "invalid_state",
        `Nothing was pushed, because a commit adds a secret to ${path}. Take it out of the branch's history.`,
      );
  }
  await worktree.push();
  const known = await pullRequestOf(gh, run.branch);
  if (known?.state === "OPEN") {
    run.pullRequest = known.url;
    await commentOn(gh, run.issue, updateComment(dispatcher, run, message));
  } else {
    const [title, body] = [`#${run.issue}: ${unlinked(run.title)}`, pullRequestBody(dispatcher, run, message)];
    run.pullRequest = await openPullRequest(gh, { title, body, head: run.branch, base });
  }
  run.outcome = "passed";
}

async function failureFrom(dispatcher: Dispatcher, error: unknown, timeLimit: AbortSignal): Promise<Failure> {
  if (dispatcher.engine.signal?.aborted) return INTERRUPTED;
  if (timeLimit.aborted && !(error instanceof TenaxError))
    return { cause: "time", reason: `The time limit of ${dispatcher.settings.timeLimit} minutes was reached.` };
  return { cause: "error", reason: oneLine(await clean(dispatcher, messageOf(error))) };
}

function endingOf({ run, message }: Job): { summary: string; workingState?: string } {
  const verdict = run.outcome === "passed" ? `Up for review in ${run.pullRequest}.` : "No attempt passed.";
  const summary = shorten(`${verdict}\n${message}`, SUMMARY_BYTES);
  return run.outcome === "passed" ? { summary } : { summary, workingState: run.failures.at(-1)?.reason };
}

/** Under the issue's lease. If this throws, the record still says "running", and so the next run recovers it. */
export async function runIssue(dispatcher: Dispatcher, issue: Issue, card: Card | undefined): Promise<IssueRun> {
  const { engine, settings, board, gh } = dispatcher;
  const { number } = issue;
  if (board && !card) engine.notify(`#${number} is not on the board, so no card is moved.`);
  const [digest, { failed: before }] = [digestOf(issue), recordOf(dispatcher, number)];
  const failed = { digest, count: 1 + (before?.digest === digest ? before.count : 0) };
  const running = { column: card?.column };
  // Counted now, so that an issue that always crashes a run is given up too.
  changeRecord(dispatcher, number, { running, failed });

  const worktree = worktreeOf(dispatcher, number);
  const run = await newRun(dispatcher, issue);
  const timeLimit = AbortSignal.timeout(Math.ceil(settings.timeLimit * 60_000));
  const signal = engine.signal ? AbortSignal.any([timeLimit, engine.signal]) : timeLimit;
  const job: Job = {
    dispatcher: { ...dispatcher, engine: engine.with({ cwd: worktree.folder }) },
    issue,
    worktree,
    run,
    signal,
    message: "",
  };
  if (card) await board?.move(card, board.columns.inProgress);
  try {
    await worktree.open(dispatcher.base);
    run.session = await openSession(job.dispatcher, issue);
    changeRecord(dispatcher, number, { running: { ...running, session: run.session } });
    if (await makeAttempts(job)) await publish(job);
  } catch (error) {
    await noteFailure({ ...job, dispatcher }, await failureFrom(dispatcher, error, timeLimit));
  }

  const [hasPassed, wasStopped] = [run.outcome === "passed", run.failures.at(-1) === INTERRUPTED];
  const counted = wasStopped ? before : { ...failed, at: engine.clock().toISOString() };
  if (run.session) await closeSession(dispatcher, { id: run.session, ...endingOf(job) });
  changeRecord(dispatcher, number, {
    running: hasPassed ? { column: board?.columns.review } : running,
    failed: hasPassed ? undefined : counted,
  });
  await worktree.removeIfPublished().catch((error) => engine.notify(`The worktree stays: ${messageOf(error)}`));
  run.worktree = worktree.exists ? worktree.folder : null;
  await windUp(dispatcher, number, card && (await board?.reread(card)));
  if (!hasPassed && !wasStopped) await commentOn(gh, number, failureComment(run, job.message));
  return run;
}

export async function dispatchIssue(engine: Engine, input: DispatchIssueInput): Promise<IssueRun> {
  const dispatcher = await openDispatcher(engine, input, ["ready", "inProgress", "review"]);
  const issue = await readIssue(dispatcher.gh, input.issue);
  // gh also finds a pull request by its number.
  if (/\/pull\/\d+$/.test(issue.url)) throw new TenaxError("invalid_state", `#${issue.number} is a pull request.`);
  if (issue.state !== "OPEN") throw new TenaxError("invalid_state", `#${issue.number} is closed. Reopen it first.`);
  if (dispatcher.dryRun) return planFor(dispatcher, issue);
  const run = await underLease(dispatcher, issue.number, async (wasAbandoned) => {
    if (wasAbandoned) await recover(dispatcher, issue.number);
    return runIssue(dispatcher, issue, await findCard(dispatcher, issue.number));
  });
  if (run instanceof Taken) throw new TenaxError("invalid_state", `#${issue.number} is taken: ${run.reason}.`);
  return run;
}
