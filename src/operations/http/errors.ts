import type { Context } from "hono";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { type ErrorCode, TenaxError } from "../../model/errors.ts";

const STATUSES: Partial<Record<ErrorCode, ContentfulStatusCode>> = {
  unauthenticated: 401,
  forbidden: 403,
  not_found: 404,
  invalid_state: 409,
  already_applied: 410,
  limit_exceeded: 413,
  rate_limited: 429,
  invalid_config: 500,
  store_locked: 503,
  store_corrupt: 503,
  store_too_new: 503,
  store_unavailable: 503,
  closed: 503,
};

/** An error that needs a more specific HTTP answer than its code gives. */
export class Refusal extends TenaxError {
  readonly status: ContentfulStatusCode;
  readonly headers: Record<string, string>;

  constructor(status: ContentfulStatusCode, code: ErrorCode, message: string, headers: Record<string, string> = {}) {
    super(code, message);
    this.status = status;
    this.headers = headers;
  }
}

export function statusOf(error: unknown): ContentfulStatusCode {
  if (error instanceof Refusal) return error.status;
  return error instanceof TenaxError ? (STATUSES[error.code] ?? 400) : 500;
}

/** Not shown to clients: a server error may name its files or database, and an unexpected one may quote anything. */
export function publicMessageOf(error: unknown): string {
  if (!(error instanceof TenaxError)) return "The server failed unexpectedly. Its log says where.";
  if (statusOf(error) < 500) return error.message;
  if (error.code === "store_locked") return "The server's database is busy with other writes. Try again.";
  return "The server cannot use its database or its settings. Try again later; its log says why.";
}

export function problemOf(error: unknown): { code: ErrorCode | "internal"; error: string } {
  return { code: error instanceof TenaxError ? error.code : "internal", error: publicMessageOf(error) };
}

export function errorResponse(error: unknown, c: Context): Response {
  const [status, body] = [statusOf(error), problemOf(error)];
  const headers = {
    ...(status === 401 && { "WWW-Authenticate": 'Bearer realm="tenax"' }),
    ...(status === 503 && { "Retry-After": "1" }),
    ...(error instanceof Refusal && error.headers),
  };
  // The other fields are where the predecessors' clients look.
  return c.json(
    c.req.path.startsWith("/v1/") ? body : { ...body, ok: false, success: false, detail: body.error },
    status,
    headers,
  );
}
