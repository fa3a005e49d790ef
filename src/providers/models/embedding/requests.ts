// One request to an endpoint: its time limit, its retries, and what its failure means.
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../../model/errors.ts";
import { within } from "../../../util/async.ts";
import type { Endpoint } from "./endpoint-settings.ts";

const FIRST_PAUSE_MS = 250;
/** A longer wait is not sat through: the endpoint is left alone for that long instead. */
const LONGEST_PAUSE_MS = 20_000;
const LONGEST_RETRY_AFTER_MS = 3_600_000;
const PASSING = [408, 429, 502, 503, 504, 529];
/** A server may close a kept-alive connection just as it is used again. */
const DROPPED = ["ECONNRESET", "EPIPE", "UND_ERR_SOCKET"];
/** llama.cpp and Ollama answer 500 to a text that they cannot take. A 200 fails when its body cannot be read. */
const ABOUT_THE_TEXT = [200, 400, 413, 422, 500];

/** What the AI SDK adds to an error. */
interface CallFailure {
  statusCode?: number;
  responseHeaders?: Record<string, string>;
  responseBody?: string;
  data?: unknown;
  cause?: { code?: string };
}

/** Its message holds no key and no text that was sent. */
export class EndpointError extends Error {
  /** Whether other texts might have fared better. */
  readonly mayBeTheText: boolean;
  readonly retryAfterMs: number | undefined;

  constructor(message: string, mayBeTheText: boolean, retryAfterMs?: number) {
    super(message);
    this.mayBeTheText = mayBeTheText;
    this.retryAfterMs = retryAfterMs;
  }
}

export function retryAfterOf(headers: Record<string, string> = {}, now = Date.now()): number | undefined {
  const given = headers["retry-after"];
  const waits = [Number(headers["retry-after-ms"]), Number(given) * 1000, Date.parse(given ?? "") - now];
  const wait = waits.find(Number.isFinite);
  return wait === undefined ? undefined : Math.min(Math.max(0, wait), LONGEST_RETRY_AFTER_MS);
}

function causeOf(error: unknown): string {
  const { statusCode, responseBody, data } = error as CallFailure;
  if (statusCode === undefined) return messageOf(error);
  if (statusCode === 200) return "the answer is not a list of vectors";
  return `HTTP ${statusCode}: ${data ? messageOf(error) : responseBody || messageOf(error)}`;
}

export interface Sending extends Pick<Endpoint, "timeoutMs" | "retries"> {
  closing: AbortSignal;
  /** Takes out of a server's words whatever must not be shown. */
  censor(message: string): string;
}

export async function send<Answer extends object>(
  request: (signal: AbortSignal) => PromiseLike<Answer>,
  { timeoutMs, retries, closing, censor }: Sending,
): Promise<Answer> {
  for (let attempt = 0; ; attempt++) {
    closing.throwIfAborted();
    const ended = new AbortController();
    const end = (): void => ended.abort();
    closing.addEventListener("abort", end);
    let failure: unknown;
    try {
      // The signal alone would not cut short an SDK's search for credentials.
      const answer = await within(timeoutMs, Promise.resolve(request(ended.signal)));
      if (answer) return answer;
      failure = new Error(`no answer within ${timeoutMs} ms`);
    } catch (error) {
      failure = error;
    } finally {
      closing.removeEventListener("abort", end);
      end();
    }
    const { statusCode = 0, responseHeaders, cause } = failure as CallFailure;
    const mayPass = PASSING.includes(statusCode) || DROPPED.includes(cause?.code ?? "");
    const asked = retryAfterOf(responseHeaders);
    const pause = asked ?? Math.min(LONGEST_PAUSE_MS, FIRST_PAUSE_MS * 2 ** attempt * (1 + Math.random()));
    if (!mayPass || attempt >= retries || pause > LONGEST_PAUSE_MS)
      throw new EndpointError(censor(causeOf(failure)), ABOUT_THE_TEXT.includes(statusCode), asked);
    await sleep(pause, undefined, { signal: closing });
  }
}
