// Retries, and a circuit breaker around them.
import { BrokenCircuitError, ConsecutiveBreaker, circuitBreaker, DelegateBackoff, handleType, retry } from "cockatiel";
import { TenaxError } from "../../model/errors.ts";
import { TransientFailure } from "./client.ts";

const FIRST_DELAY_MS = 200;
const LONGEST_DELAY_MS = 5000;
const FAILURES_TO_OPEN = 5;
const OPEN_MS = 2000;

export type Recovery = (attempt: () => Promise<object>, onlyOnce?: boolean) => Promise<object>;

function delayBefore(attempt: number, failure: unknown): number {
  const jittered = FIRST_DELAY_MS * 2 ** (attempt - 1) * (0.75 + Math.random() / 2);
  return Math.min(Math.max(jittered, failure instanceof TransientFailure ? failure.retryAfterMs : 0), LONGEST_DELAY_MS);
}

export function recoveryFor(origin: string, retries: number): Recovery {
  const isWorthWaiting = handleType(TransientFailure, ({ retryAfterMs }) => retryAfterMs <= LONGEST_DELAY_MS);
  const retrying = retry(isWorthWaiting, {
    maxAttempts: retries,
    backoff: new DelegateBackoff(({ attempt, result }) => delayBefore(attempt, "error" in result && result.error)),
  });
  // It counts calls and not attempts, so it never cuts off a write whose outcome is still unknown.
  const isOutage = handleType(TransientFailure, ({ code }) => code === "store_unavailable");
  const breaker = circuitBreaker(isOutage, {
    breaker: new ConsecutiveBreaker(FAILURES_TO_OPEN),
    halfOpenAfter: OPEN_MS,
  });
  return (attempt, onlyOnce) =>
    breaker.execute(onlyOnce ? attempt : () => retrying.execute(attempt)).catch((cause) => {
      if (!(cause instanceof BrokenCircuitError)) throw cause;
      const message = `${origin} keeps failing, so this call was not sent. Try again in a few seconds.`;
      throw new TenaxError("store_unavailable", message, { cause });
    });
}
