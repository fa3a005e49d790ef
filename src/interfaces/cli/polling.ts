// Polls a board until it is told to stop, and backs off after failures.
import { setTimeout as sleep } from "node:timers/promises";
import type { BoardRound, BoardStep } from "../../model/dispatch.ts";
import { messageOf } from "../../model/errors.ts";

const LONGEST_WAIT_SECONDS = 3600;

export interface Polling {
  seconds: number;
  signal: AbortSignal;
  round(): Promise<BoardRound>;
  /** Called with what is new. A step that is only waiting is reported once, not in every round. */
  tell(news: BoardRound): void;
  warn(message: string): void;
  wait?(seconds: number): Promise<unknown>;
}

export function wentWrong({ outcome }: BoardStep): boolean {
  return outcome === "error" || outcome === "failed";
}

/** A failure in the first round ends the loop, since it points to a wrong set-up. */
export async function poll({ seconds, signal, round, tell, warn, wait }: Polling): Promise<void> {
  let last: BoardRound | undefined;
  let troubles = 0;
  while (!signal.aborted) {
    try {
      const { paused, steps } = await round();
      const told = new Set(last?.steps.map((step) => JSON.stringify(step)));
      const news = steps.filter((step) => step.outcome !== "waiting" || !told.has(JSON.stringify(step)));
      if (news.length > 0 || paused !== last?.paused) tell({ paused, steps: news });
      last = { paused, steps };
      troubles = steps.some(wentWrong) && !steps.some(({ outcome }) => outcome === "done") ? troubles + 1 : 0;
    } catch (error) {
      if (!last) throw error;
      warn(messageOf(error));
      troubles++;
    }
    const delay = Math.max(seconds, Math.min(seconds * 2 ** troubles, LONGEST_WAIT_SECONDS));
    if (troubles > 0 && !signal.aborted) warn(`The next look is in ${delay} seconds.`);
    await (wait?.(delay) ?? sleep(delay * 1000, undefined, { signal }).catch(() => {}));
  }
}
