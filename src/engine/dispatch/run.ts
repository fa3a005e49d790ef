// One issue, from its card to a pull request or a comment.

import { createHash } from "node:crypto";
import type { DispatchIssueInput, Failure, IssueRun } from "../../model/dispatch.ts";
import { messageOf, TenaxError } from "../../model/errors.ts";
import type { Card } from "../../providers/github/board.ts";
import { commentOn, type Issue, openPullRequest, pullRequestOf, readIssue } from "../../providers/github/issues.ts";
import { unlinked } from "../../text/posting.ts";
import { oneLine, shorten } from "../../text/shorten.ts";
import type { Engine } from "../engine.ts";
import { allowedCommands, type Job, makeAttempts, noteFailure } from "./attempts.ts";
import { clean, holdsSecret } from "./clean.ts";
import { Taken, underLease } from "./lease.ts";
import { closeSession, memoryFor, openSession } from "./memory.ts";
import { failureComment, pullRequestBody, updateComment } from "./posts.ts";
import { textOf, workPrompt } from "./prompts.ts";
import { changeRecord, recordOf } from "./records.ts";
import { findCard, INTERRUPTED, recover, windUp } from "./recover.ts";
import { branchOf, openSite, type Site, worktreeOf } from "./site.ts";

/** GitHub takes 256 characters. */
const TITLE_BYTES = 220;
const SUMMARY_BYTES = 2000;

export const digestOf = (issue: Issue): string => createHash("sha256").update(textOf(issue)).digest("hex");

async function newRun(site: Site, { number, title }: Issue): Promise<IssueRun> {
  return {
    issue: number,
    title: shorten(oneLine(await clean(site, title)), TITLE_BYTES),
    outcome: "failed",
    agent: site.settings.agent,
    branch: branchOf(number),
    ...{ attempts: 0, failures: [], dollars: null, tokens: 0, session: null, pullRequest: null, worktree: null },
  };
}

async function planFor(site: Site, issue: Issue): Promise<IssueRun> {
  const { agent, retries, timeLimit, maxBudget, setup, gate, board } = site.settings;
  const { exists, folder, branch } = worktreeOf(site, issue.number);
  const moves = (await findCard(site, issue.number)) ? board?.columns : undefined;
  const limits = `${retries} attempts and ${timeLimit} minutes${maxBudget ? ` and $${maxBudget}` : ""}`;
  const steps = [
    moves && `Move the card to ${moves.inProgress}`,
    exists ? `Continue in ${folder}` : `Make ${folder}, on ${branch} from ${site.base}`,
    ...setup.map((command) => `Set up with: ${command}`),
    `Run ${agent}, within ${limits}`,
    site.skipsPermissions
      ? "Switch its permission checks off"
      : `Let it edit and run: ${allowedCommands(site).join(", ")}`,
    ...gate.map((command) => `Check with: ${command}`),
    `Push, and open a pull request${moves ? `; move the card to ${moves.review}` : ""}`,
  ].filter((step) => step !== undefined);
  const prompt = workPrompt(site, { issue, memory: await memoryFor(site, issue), continues: exists });
  return { ...(await newRun(site, issue)), outcome: "planned", plan: { steps, prompt } };
}

async function publish({ site, worktree, run, message }: Job): Promise<void> {
  const { gh, base } = site;
  for (const [path, added] of await worktree.unpushed()) {
    if (await holdsSecret(site, path, added))
      throw new TenaxError(
        "invalid_state",
        `Nothing was pushed, because a commit adds a secret to ${path}. Take it out of the branch's history.`,
      );
  }
  await worktree.push();
  const known = await pullRequestOf(gh, run.branch);
  if (known?.state === "OPEN") {
    run.pullRequest = known.url;
    await commentOn(gh, run.issue, updateComment(site, run, message));
  } else {
    const [title, body] = [`#${run.issue}: ${unlinked(run.title)}`, pullRequestBody(site, run, message)];
    run.pullRequest = await openPullRequest(gh, { title, body, head: run.branch, base });
  }
  run.outcome = "passed";
}

async function failureFrom(site: Site, error: unknown, timeLimit: AbortSignal): Promise<Failure> {
  if (site.engine.signal?.aborted) return INTERRUPTED;
  if (timeLimit.aborted && !(error instanceof TenaxError))
    return { cause: "time", reason: `The time limit of ${site.settings.timeLimit} minutes was reached.` };
  return { cause: "error", reason: oneLine(await clean(site, messageOf(error))) };
}

function endingOf({ run, message }: Job): { summary: string; workingState?: string } {
  const verdict = run.outcome === "passed" ? `Up for review in ${run.pullRequest}.` : "No attempt passed.";
  const summary = shorten(`${verdict}\n${message}`, SUMMARY_BYTES);
  return run.outcome === "passed" ? { summary } : { summary, workingState: run.failures.at(-1)?.reason };
}

/** Under the issue's lease. If this throws, the record still says "running", and so the next run recovers it. */
export async function runIssue(site: Site, issue: Issue, card: Card | undefined): Promise<IssueRun> {
  const { engine, settings, board, gh } = site;
  const { number } = issue;
  if (board && !card) engine.notify(`#${number} is not on the board, so no card is moved.`);
  const [digest, { failed: before }] = [digestOf(issue), recordOf(site, number)];
  const failed = { digest, count: 1 + (before?.digest === digest ? before.count : 0) };
  const running = { column: card?.column };
  // Counted now, so that an issue that always crashes a run is given up too.
  changeRecord(site, number, { running, failed });

  const worktree = worktreeOf(site, number);
  const run = await newRun(site, issue);
  const timeLimit = AbortSignal.timeout(Math.ceil(settings.timeLimit * 60_000));
  const signal = engine.signal ? AbortSignal.any([timeLimit, engine.signal]) : timeLimit;
  const job: Job = {
    site: { ...site, engine: { ...engine, cwd: worktree.folder } },
    issue,
    worktree,
    run,
    signal,
    message: "",
  };
  if (card) await board?.move(card, board.columns.inProgress);
  try {
    await worktree.open(site.base);
    run.session = await openSession(job.site, issue);
    changeRecord(site, number, { running: { ...running, session: run.session } });
    if (await makeAttempts(job)) await publish(job);
  } catch (error) {
    await noteFailure({ ...job, site }, await failureFrom(site, error, timeLimit));
  }

  const [hasPassed, wasStopped] = [run.outcome === "passed", run.failures.at(-1) === INTERRUPTED];
  const counted = wasStopped ? before : { ...failed, at: engine.clock().toISOString() };
  if (run.session) await closeSession(site, { id: run.session, ...endingOf(job) });
  changeRecord(site, number, {
    running: hasPassed ? { column: board?.columns.review } : running,
    failed: hasPassed ? undefined : counted,
  });
  await worktree.removeIfPublished().catch((error) => engine.notify(`The worktree stays: ${messageOf(error)}`));
  run.worktree = worktree.exists ? worktree.folder : null;
  await windUp(site, number, card && (await board?.reread(card)));
  if (!hasPassed && !wasStopped) await commentOn(gh, number, failureComment(run, job.message));
  return run;
}

export async function dispatchIssue(engine: Engine, input: DispatchIssueInput): Promise<IssueRun> {
  const site = await openSite(engine, input, ["ready", "inProgress", "review"]);
  const issue = await readIssue(site.gh, input.issue);
  // gh also finds a pull request by its number.
  if (/\/pull\/\d+$/.test(issue.url)) throw new TenaxError("invalid_state", `#${issue.number} is a pull request.`);
  if (issue.state !== "OPEN") throw new TenaxError("invalid_state", `#${issue.number} is closed. Reopen it first.`);
  if (site.dryRun) return planFor(site, issue);
  const run = await underLease(site, issue.number, async (wasAbandoned) => {
    if (wasAbandoned) await recover(site, issue.number);
    return runIssue(site, issue, await findCard(site, issue.number));
  });
  if (run instanceof Taken) throw new TenaxError("invalid_state", `#${issue.number} is taken: ${run.reason}.`);
  return run;
}
