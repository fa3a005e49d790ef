// The client of a Tenax server: one HTTP exchange for each call.
import { randomUUID } from "node:crypto";
import type { Agent, IncomingHttpHeaders } from "node:http";
import { text } from "node:stream/consumers";
import type { CallContext } from "../../model/access.ts";
import { type ErrorCode, messageOf, quote, TenaxError } from "../../model/errors.ts";
import { formatBytes, LIMITS } from "../../model/limits.ts";
import { CONTEXT_HEADER, contextHeader, IDEMPOTENCY_HEADER, plainRoute } from "../../model/routes.ts";
import { fetchOutward, isDirect } from "../system/network.ts";
import type { Recovery } from "./recovery.ts";

const MOST_SOCKETS = 64;
const DEADLINE_MS = 1000;

const PASSING: ErrorCode[] = ["store_unavailable", "store_locked", "rate_limited", "closed"];

/** A failure that is worth retrying. */
export class TransientFailure extends TenaxError {
  readonly retryAfterMs: number;

  constructor(code: ErrorCode, message: string, retryAfterMs = 0, options?: ErrorOptions) {
    super(code, message, options);
    this.retryAfterMs = retryAfterMs;
  }
}

export interface Exchange {
  path: string;
  headers: Record<string, string>;
  body: string;
  timeoutMs: number;
}

interface Answer {
  status: number;
  headers: IncomingHttpHeaders;
  json: string;
}

function objectIn(json: string): Record<string, unknown> | undefined {
  try {
    const value = JSON.parse(json);
    return typeof value === "object" && value !== null ? value : undefined;
  } catch {
    return undefined;
  }
}

function resultOf(origin: string, { status, headers, json }: Answer): object {
  const body = objectIn(json);
  if (status === 200 && body) return body;
  const retryAfterMs = Number(headers["retry-after"]) * 1000 || 0;
  if (typeof body?.code === "string" && typeof body.error === "string") {
    if (body.code === "internal") throw new Error(`${origin}: ${body.error}`);
    const code = body.code as ErrorCode;
    throw PASSING.includes(code)
      ? new TransientFailure(code, body.error, retryAfterMs)
      : new TenaxError(code, body.error);
  }
  // From here on it is not Tenax that answers, but a proxy or some other program.
  if (status === 413) throw new TenaxError("limit_exceeded", `The request is too large for a proxy at ${origin}.`);
  if (status === 429)
    throw new TransientFailure("rate_limited", `${origin} has too many requests. Try later.`, retryAfterMs);
  if (status >= 500)
    throw new TransientFailure("store_unavailable", `${origin} answered ${status}. Try later.`, retryAfterMs);
  const fault = headers.location
    ? `redirects to ${quote(headers.location)}, and a token is never sent on`
    : `answered ${status}, but not as a Tenax server does`;
  throw new TenaxError("invalid_config", `${origin} ${fault}. Check the server's URL.`);
}

class Line {
  readonly #base: URL;
  #agent: Agent | undefined;

  constructor(base: URL) {
    this.#base = base;
  }

  async exchange(exchange: Exchange): Promise<object> {
    const { origin, pathname } = this.#base;
    const request = { ...exchange, path: pathname.replace(/\/$/, "") + exchange.path };
    const answer = await (isDirect(this.#base) ? this.#direct(request) : this.#routed(request)).catch(
      (cause: NodeJS.ErrnoException) => {
        const reason = cause.cause
          ? messageOf(cause.cause)
          : (typeof cause.code === "string" && cause.code) || cause.message;
        const message = `${origin} cannot be reached (${reason}). Check that the server is running.`;
        throw new TransientFailure("store_unavailable", message, 0, { cause });
      },
    );
    return resultOf(origin, answer);
  }

  /** On node:http, since a hook cannot afford the time that fetch takes to load. */
  async #direct({ path, headers, body, timeoutMs }: Exchange): Promise<Answer> {
    const { origin, protocol } = this.#base;
    const http = await (protocol === "https:" ? import("node:https") : import("node:http"));
    // With a timeout, the agent drops an idle socket before the server does.
    this.#agent ??= new http.Agent({ keepAlive: true, maxSockets: MOST_SOCKETS, timeout: 30_000 });
    const request = http.request(origin, { method: "POST", path, headers, agent: this.#agent });
    let timer: NodeJS.Timeout | undefined;
    return new Promise<Answer>((resolve, reject) => {
      // Timed from its turn at a socket, so that a long queue of calls does not time out as a whole.
      request.once("socket", () => {
        timer = setTimeout(() => reject(new Error(`no answer in ${timeoutMs} ms`)), timeoutMs);
      });
      request.on("error", reject).once("response", (response) => {
        const { statusCode: status = 0, headers } = response;
        text(response).then((json) => resolve({ status, headers, json }), reject);
      });
      request.end(body);
    })
      .catch((error) => {
        request.destroy();
        throw error;
      })
      .finally(() => clearTimeout(timer));
  }

  /** Through a proxy, or with further certificate authorities. */
  async #routed({ path, headers, body, timeoutMs }: Exchange): Promise<Answer> {
    const init = { method: "POST", headers, body, redirect: "manual", signal: AbortSignal.timeout(timeoutMs) } as const;
    const response = await fetchOutward(this.#base.origin + path, init);
    return { status: response.status, headers: Object.fromEntries(response.headers), json: await response.text() };
  }

  close(): void {
    this.#agent?.destroy();
  }
}

export interface ServerOptions {
  url: string;
  token?: string;
  /** For each attempt. Default: 60,000. */
  timeoutMs?: number;
  /** Further attempts after a transient failure. Default: 4, over about three seconds. */
  retries?: number;
}

export interface ServerClient {
  /** With `context.hurried` there is one short attempt. */
  call(operation: string, input: unknown, context: CallContext): Promise<unknown>;
  close(): void;
}

export function baseOf(url: string): URL {
  const base = URL.parse(url);
  // The URL is not quoted, since it may hold a password.
  if (base && /^https?:$/.test(base.protocol) && !base.username && !base.password && !base.search) return base;
  throw new TenaxError(
    "invalid_config",
    "The server's URL must be like https://memory.example.com, with no user or query.",
  );
}

function authorizationOf(given: string | undefined): { Authorization?: string } {
  const token = given?.trim();
  if (token && /[^!-~]/.test(token))
    throw new TenaxError("invalid_config", "The token has a space or a character that no token has. Copy it again.");
  return token ? { Authorization: `Bearer ${token}` } : {};
}

function bodyOf(input: unknown): string {
  const body = JSON.stringify(input ?? {});
  if (Buffer.byteLength(body) <= LIMITS.requestBytes) return body;
  const limit = formatBytes(LIMITS.requestBytes);
  throw new TenaxError("limit_exceeded", `The request is past the limit of ${limit}. Send it in parts.`);
}

export function serverClient({ url, token, timeoutMs = 60_000, retries = 4 }: ServerOptions): ServerClient {
  const [base, authorization] = [baseOf(url), authorizationOf(token)];
  const line = new Line(base);
  // Loaded at the first transient failure, so that a hook pays nothing for it while the server is healthy.
  let recovery: Promise<Recovery> | undefined;

  return {
    async call(operation, input, context) {
      const exchange = {
        path: plainRoute(operation).path,
        headers: {
          ...authorization,
          "Content-Type": "application/json",
          [CONTEXT_HEADER]: contextHeader(context),
          [IDEMPOTENCY_HEADER]: randomUUID(),
        },
        body: bodyOf(input),
        timeoutMs: context.hurried ? Math.min(DEADLINE_MS, timeoutMs) : timeoutMs,
      };
      const attempt = (): Promise<object> => line.exchange(exchange);
      if (recovery) return (await recovery)(attempt, context.hurried);
      const first = attempt();
      return first.catch(async (error) => {
        if (!(error instanceof TransientFailure)) throw error;
        recovery ??= import("./recovery.ts").then(({ recoveryFor }) => recoveryFor(base.origin, retries));
        const made = [first];
        return (await recovery)(() => made.pop() ?? attempt(), context.hurried);
      });
    },
    close: () => line.close(),
  };
}
