// What is recorded about each issue, and the lease that lets one process work on it. It holds no text, and is changed
// only under the issue's lease.
import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { messageOf } from "../../../model/errors.ts";
import { newId } from "../../../model/ids.ts";
import { releaseLock, takeLock } from "../../../providers/system/lock.ts";
import { type Dispatcher, nameOf } from "./dispatcher.ts";
import { claimLease } from "./git/clone.ts";

/** Past the time limit, for publishing and for clocks that differ. */
const GRACE_MINUTES = 30;

export interface IssueRecord {
  /** Who this machine is in the issue's lease. */
  holder?: string;
  /** Set during a run, and so also after a crash. `column` is where the card goes afterwards. */
  running?: { column?: string; session?: string };
  /** Runs in a row that did not pass, while the issue read as in `digest`. A crash leaves no time. */
  failed?: { count: number; digest: string; at?: string };
  triageTries?: number;
}

const pathOf = ({ folder }: Dispatcher, issue: number): string => join(folder, `${nameOf(issue)}.json`);

export function recordOf(dispatcher: Dispatcher, issue: number): IssueRecord {
  return existsSync(pathOf(dispatcher, issue)) ? JSON.parse(readFileSync(pathOf(dispatcher, issue), "utf8")) : {};
}

export function changeRecord(dispatcher: Dispatcher, issue: number, change: IssueRecord): void {
  writeFileAtomic.sync(pathOf(dispatcher, issue), JSON.stringify({ ...recordOf(dispatcher, issue), ...change }));
}

/** The numbers in names such as "issue-7.json". */
export function issuesAmong(names: readonly string[], ending = ""): number[] {
  return names.flatMap((name) => {
    const issue = Number(/^issue-(\d+)/.exec(name)?.[1]);
    return issue && name === nameOf(issue) + ending ? issue : [];
  });
}

export function issuesRunning(dispatcher: Dispatcher): number[] {
  const issues = issuesAmong(existsSync(dispatcher.folder) ? readdirSync(dispatcher.folder) : [], ".json");
  return issues.filter((issue) => recordOf(dispatcher, issue).running);
}

// One run to an issue. A lock covers this home, and frees itself in a crash; a ref on the remote covers everyone else.

export class Taken {
  readonly reason: string;

  constructor(reason: string) {
    this.reason = reason;
  }
}

export const lockOf = (issue: number): string => `${nameOf(issue)}.lock`;

/** The work is told whether the holder before it never let go. */
export async function underLease<Result>(
  dispatcher: Dispatcher,
  issue: number,
  work: (wasAbandoned: boolean) => Promise<Result>,
): Promise<Result | Taken> {
  const { engine, settings, clone, folder } = dispatcher;
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const lock = takeLock(folder, lockOf(issue));
  if (!lock) return new Taken("another run on this machine has it");
  try {
    const { holder = newId(), running } = recordOf(dispatcher, issue);
    changeRecord(dispatcher, issue, { holder });
    const now = engine.clock();
    const until = new Date(now.getTime() + (settings.timeLimit + GRACE_MINUTES) * 60_000).toISOString();
    const claim = await claimLease(clone, nameOf(issue), { holder, until }, now.toISOString());
    if ("heldBy" in claim) return new Taken(`a run elsewhere has it, until ${claim.heldBy.until} at the latest`);
    try {
      return await work(claim.wasTakenOver || running !== undefined);
    } finally {
      await claim.release().catch((error) => engine.notify(`The lease of #${issue} stays: ${messageOf(error)}`));
    }
  } finally {
    releaseLock(lock);
  }
}
