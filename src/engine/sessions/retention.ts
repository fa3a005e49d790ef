import { setImmediate } from "node:timers/promises";
import type { Namespace } from "../../model/namespace.ts";
import { DAY_MS, toIso } from "../../text/dates.ts";
import { authorOf, type Engine } from "../core/engine.ts";

const PAGE = 200;

/** The time from which turns are kept. Empty, and so before every time, unless the user has set a retention. */
export function retainedSince({ config, clock }: Engine): string {
  const { retentionDays } = config.tuning.capture;
  return retentionDays > 0 ? toIso(Math.max(0, clock().getTime() - retentionDays * DAY_MS)) : "";
}

export async function expireTurns(engine: Engine, { id }: Namespace): Promise<number> {
  const since = retainedSince(engine);
  let total = 0;
  for (let expired = since ? PAGE : 0; expired === PAGE; total += expired) {
    expired = await engine.store.write(id, authorOf(engine), ({ turns }) => turns.expire(since, PAGE));
    await setImmediate();
  }
  return total;
}
