// One round over a project board: triages new issues, and runs those that are ready.
import { askHost } from "../../../hosts/headless.ts";
import type { BoardRound, BoardStep, DispatchBoardInput } from "../../../model/dispatch.ts";
import { messageOf, TenaxError } from "../../../model/errors.ts";
import { isLocked } from "../../../providers/system/lock.ts";
import { ageInDays } from "../../../text/dates.ts";
import { isPaused } from "../../core/automation.ts";
import type { Engine } from "../../core/engine.ts";
import { target } from "../../core/namespaces.ts";
import { isSealed, modeOf } from "../../core/rules.ts";
import { branchOf, type Dispatcher, openDispatcher, settingsFor } from "./dispatcher.ts";
import type { Board, Card } from "./git/board.ts";
import { leasedNames } from "./git/clone.ts";
import { commentOn, type Issue, latestIssues, mergePullRequest, pullRequestOf, readIssue } from "./git/github.ts";
import { postableMemories } from "./memory.ts";
import { clean, isOurs, isTrusted, triageComment } from "./posts.ts";
import { TRIAGE_INSTRUCTIONS, triagePrompt } from "./prompts.ts";
import { changeRecord, issuesAmong, issuesRunning, lockOf, recordOf, Taken, underLease } from "./records.ts";
import { digestOf, recover, runIssue } from "./run.ts";

const NEW_FOR_DAYS = 7;
/** These bound what strangers, or an agent that always fails, can make it cost. */
const MOST = { inRound: 5, tries: 3, minutes: 5 };
/** The wait after the first failed run of an issue, and after the second. The third is the last. */
const WAITS_IN_MINUTES = [15, 60];

// One comment on each new issue. Anyone may have written it, so the agent that reads it has no tools.

function isDue(dispatcher: Dispatcher, { number, comments, createdAt }: Issue): boolean {
  return (
    ageInDays(createdAt, dispatcher.engine.clock()) < NEW_FOR_DAYS &&
    !comments.some((comment) => isTrusted(comment) && isOurs(comment)) &&
    (recordOf(dispatcher, number).triageTries ?? 0) < MOST.tries
  );
}

/** The oldest first. */
async function issuesToTriage(dispatcher: Dispatcher, decided: readonly number[]): Promise<number[]> {
  const due = (await latestIssues(dispatcher.gh)).filter(
    (issue) => isDue(dispatcher, issue) && !decided.includes(issue.number),
  );
  return due
    .slice(-MOST.inRound)
    .map(({ number }) => number)
    .reverse();
}

/** Under the issue's lease. False when another loop was first. */
async function triage(dispatcher: Dispatcher, number: number): Promise<boolean> {
  const { engine, settings, gh } = dispatcher;
  const issue = await readIssue(gh, number);
  if (!isDue(dispatcher, issue)) return false;
  changeRecord(dispatcher, number, { triageTries: (recordOf(dispatcher, number).triageTries ?? 0) + 1 });
  const memories = await Promise.all(
    (await postableMemories(dispatcher, issue)).map((memory) => clean(dispatcher, memory)),
  );
  const timeLimit = AbortSignal.timeout(Math.ceil(Math.min(settings.timeLimit, MOST.minutes) * 60_000));
  const reply = await askHost(settings.agent, settings, engine.config, {
    purpose: "triage",
    instructions: TRIAGE_INSTRUCTIONS,
    prompt: triagePrompt(issue, memories),
    signal: engine.signal ? AbortSignal.any([timeLimit, engine.signal]) : timeLimit,
  }).catch((error) => ({ error: timeLimit.aborted ? "its time ran out" : messageOf(error) }));
  if ("error" in reply) throw new Error(`${settings.agent} gave no answer: ${reply.error}`);
  await commentOn(gh, number, triageComment(settings.agent, memories, (await clean(dispatcher, reply.text)).trim()));
  // A comment that someone deletes is not written again.
  changeRecord(dispatcher, number, { triageTries: MOST.tries });
  return true;
}

/** Undefined when there turned out to be nothing to do. */
type Outcome = Omit<BoardStep, "issue" | "step"> | undefined;

const waiting = (detail: string): Outcome => ({ outcome: "waiting", detail });

/** A dry run takes no lease, and only says what it `would` do. */
async function leased(
  dispatcher: Dispatcher,
  issue: number,
  would: string,
  work: () => Promise<Outcome>,
): Promise<Outcome> {
  if (dispatcher.dryRun) return { outcome: "planned", detail: `would ${would}` };
  const result = await underLease(dispatcher, issue, async (wasAbandoned) => {
    if (!wasAbandoned) return work();
    await recover(dispatcher, issue);
    return (await work()) ?? { outcome: "done" as const, detail: "its run had been cut off; any work is kept" };
  });
  return result instanceof Taken ? waiting(result.reason) : result;
}

async function recoverStep(dispatcher: Dispatcher, issue: number): Promise<Outcome> {
  if (isLocked(dispatcher.folder, lockOf(issue))) return undefined;
  return leased(dispatcher, issue, "recover it, unless its run is alive elsewhere", async () => undefined);
}

async function mergeStep(dispatcher: Dispatcher, board: Board, card: Card): Promise<Outcome> {
  const { gh, settings } = dispatcher;
  const branch = branchOf(card.issue);
  const found = await pullRequestOf(gh, branch);
  const isOpen = found?.state === "OPEN";
  if (!isOpen && found?.state !== "MERGED" && card.isOpen) return waiting(`${branch} has no open pull request`);
  return leased(
    dispatcher,
    card.issue,
    isOpen ? `merge ${found.url}` : "move its card to the last column",
    async () => {
      // A run may have taken a long time since the board was read, and the approval may be withdrawn.
      if ((await board.reread(card))?.column !== board.columns.approved) return undefined;
      if (isOpen) {
        const refusal = await mergePullRequest(gh, found, settings.merge).catch((error) => {
          if (error instanceof TenaxError && error.code === "invalid_state") return error.message;
          throw error;
        });
        if ((await pullRequestOf(gh, branch))?.state !== "MERGED") return waiting(refusal ?? `${found.url} is queued`);
      }
      await board.move(card, board.columns.done);
      return { outcome: "done", detail: isOpen ? `merged ${found.url}` : "it was merged or closed already" };
    },
  );
}

function backOff(dispatcher: Dispatcher, issue: Issue): Outcome {
  const { failed } = recordOf(dispatcher, issue.number);
  if (!failed || failed.digest !== digestOf(issue)) return undefined;
  const minutes = WAITS_IN_MINUTES[failed.count - 1];
  if (!minutes) return waiting(`${failed.count} runs failed; edit it, comment on it, or use agent-run`);
  const due = failed.at && new Date(Date.parse(failed.at) + minutes * 60_000);
  return due && due > dispatcher.engine.clock()
    ? waiting(`its run failed; the next is due at ${due.toISOString()}`)
    : undefined;
}

async function runStep(dispatcher: Dispatcher, board: Board, seen: Card): Promise<Outcome> {
  const number = seen.issue;
  const dispatch = async (): Promise<Outcome> => {
    // Another loop may have been through it since the board was read.
    const [card, issue] = [await board.reread(seen), await readIssue(dispatcher.gh, number)];
    if (!card?.isOpen || card.column !== board.columns.ready || backOff(dispatcher, issue)) return undefined;
    const run = await runIssue(dispatcher, issue, card);
    if (run.outcome === "passed") return { outcome: "done", detail: run.pullRequest ?? "", run };
    return { outcome: "failed", detail: run.failures.at(-1)?.reason ?? "", run };
  };
  const wait = recordOf(dispatcher, number).failed && backOff(dispatcher, await readIssue(dispatcher.gh, number));
  return wait ?? leased(dispatcher, number, `run ${dispatcher.settings.agent} on it`, dispatch);
}

function triageStep(dispatcher: Dispatcher, issue: number): Promise<Outcome> {
  return leased(dispatcher, issue, "comment on it", async () =>
    (await triage(dispatcher, issue)) ? { outcome: "done", detail: "commented" } : undefined,
  );
}

async function checkMayTriage({ engine }: Dispatcher): Promise<void> {
  const { namespace } = await target(engine, undefined);
  if ((await modeOf(engine, engine.cwd)) === "sealed" || (namespace && (await isSealed(engine, namespace))))
    throw new TenaxError("forbidden", "Triage posts memories, and this project is sealed. Leave triage off.");
}

export async function dispatchBoard(engine: Engine, input: DispatchBoardInput): Promise<BoardRound> {
  if (!settingsFor(engine, input).board)
    throw new TenaxError("invalid_config", `${input.repo} has no board. Add "board": { "number": 1 } to its settings.`);
  const dispatcher = await openDispatcher(engine, input, ["ready", "inProgress", "review", "approved", "done"]);
  if (input.triage) await checkMayTriage(dispatcher);
  const board = dispatcher.board as Board;
  const round: BoardRound = { paused: await isPaused(engine), steps: [] };
  let isOver = round.paused;

  const take = async (step: BoardStep["step"], issue: number, work: () => Promise<Outcome>): Promise<void> => {
    round.paused ||= await isPaused(engine);
    if (isOver || round.paused || engine.signal?.aborted) return;
    const outcome = await work().catch(async (error): Promise<Outcome> => {
      isOver = error instanceof TenaxError && ["rate_limited", "unauthenticated"].includes(error.code);
      return { outcome: "error", detail: await clean(dispatcher, messageOf(error)) };
    });
    if (outcome) round.steps.push({ issue, step, ...outcome });
    // An agent that is signed out or over its quota would fail every card in turn.
    isOver ||= outcome?.run?.failures[0]?.cause === "agent" && outcome.outcome === "failed" && outcome.run.tokens === 0;
  };

  for (const issue of new Set([...issuesRunning(dispatcher), ...issuesAmong(await leasedNames(dispatcher.clone))]))
    await take("recover", issue, () => recoverStep(dispatcher, issue));
  const cards = await board.cards();
  const within = (column: string): Card[] => cards.filter((card) => card.column === column);
  for (const card of within(board.columns.approved))
    await take("merge", card.issue, () => mergeStep(dispatcher, board, card));
  const decided = Object.values(board.columns).flatMap((column) => within(column).map(({ issue }) => issue));
  for (const issue of input.triage ? await issuesToTriage(dispatcher, decided) : [])
    await take("triage", issue, () => triageStep(dispatcher, issue));
  for (const card of within(board.columns.ready).filter(({ isOpen }) => isOpen))
    await take("run", card.issue, () => runStep(dispatcher, board, card));
  return round;
}
