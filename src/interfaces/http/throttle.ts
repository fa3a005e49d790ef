// Limits on each caller's rate of requests, and on how many run at once.
import { setImmediate } from "node:timers/promises";
import { type BulkheadPolicy, bulkhead } from "cockatiel";
import { RateLimiterMemory, RateLimiterRes } from "rate-limiter-flexible";
import { Refusal } from "../../operations/http/errors.ts";

const WINDOW_SECONDS = 60;
export const MOST_AT_WORK = 16;
const MOST_UNDER_WAY_EACH = 1024;
const MOST_UNDER_WAY = 4096;
const LONGEST_WAIT_MS = 30_000;

export type Throttle = (key: string) => Promise<void>;

function tooMany(what: string, seconds: number): Refusal {
  return new Refusal(429, "rate_limited", `${what}. Try again in ${seconds} s.`, { "Retry-After": String(seconds) });
}

/** A rate limit for each key, within this process. 0 means no limit. */
export function throttle(perMinute: number, what: string): Throttle {
  if (perMinute === 0) return async () => {};
  const limiter = new RateLimiterMemory({ points: perMinute, duration: WINDOW_SECONDS });
  return async (key) => {
    await limiter.consume(key).catch((refusal) => {
      if (!(refusal instanceof RateLimiterRes)) throw refusal;
      throw tooMany(`Past the limit of ${perMinute} ${what} a minute`, Math.ceil(refusal.msBeforeNext / 1000));
    });
  };
}

/** Limits concurrent requests, for each key and in total. Acquiring a slot returns the function that releases it. */
export function places(what: string, mostEach: number, most: number): (key: string) => () => void {
  const taken = new Map<string, number>();
  let total = 0;
  return (key) => {
    const count = taken.get(key) ?? 0;
    if (count >= mostEach) throw tooMany(`Past the limit of ${mostEach} ${what} at once for one principal`, 1);
    if (total >= most) throw tooMany(`Past the server's limit of ${most} ${what} at once`, 1);
    taken.set(key, count + 1);
    total++;
    return () => {
      const left = (taken.get(key) ?? 0) - 1;
      if (left > 0) taken.set(key, left);
      else taken.delete(key);
      total--;
    };
  };
}

export function queues(): (principal: string, work: () => Promise<void>) => Promise<void> {
  const takePlace = places("requests", MOST_UNDER_WAY_EACH, MOST_UNDER_WAY);
  // Only an admin can add a principal, so these stay few.
  const byPrincipal = new Map<string, BulkheadPolicy>();
  let lastStart = Promise.resolve();

  return async (principal, work) => {
    const [leave, arrivedAt] = [takePlace(principal), performance.now()];
    const queue = byPrincipal.get(principal) ?? bulkhead(MOST_AT_WORK, MOST_UNDER_WAY_EACH);
    byPrincipal.set(principal, queue);
    const atItsTurn = async (): Promise<void> => {
      // Start one request for each turn of the event loop: SQLite calls block, and a run of them would leave sockets
      // unread.
      lastStart = lastStart.then(() => setImmediate());
      await lastStart;
      if (performance.now() - arrivedAt > LONGEST_WAIT_MS) throw tooMany("Too many of your requests are waiting", 1);
      await work();
    };
    await queue.execute(atItsTurn).finally(leave);
  };
}
