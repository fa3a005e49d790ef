// The errors that Tenax reports, each with a code.

export type ErrorCode =
  | "invalid_input"
  | "limit_exceeded"
  | "not_found"
  | "invalid_state"
  | "already_applied"
  | "unauthenticated"
  | "forbidden"
  | "rate_limited"
  | "invalid_config"
  | "store_locked"
  | "store_corrupt"
  | "store_too_new"
  | "store_unavailable"
  | "closed";

/** A failure that the caller can act on. Its message names the cause and the fix. */
export class TenaxError extends Error {
  override readonly name = "TenaxError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Shows a caller's value inside a message, on one short line. */
export function quote(value: string): string {
  return JSON.stringify(value.length > 80 ? `${value.slice(0, 80)}…` : value);
}

/** Undefined when the work fails with that code. */
export async function unless<Result>(code: ErrorCode, work: Promise<Result>): Promise<Result | undefined> {
  try {
    return await work;
  } catch (error) {
    if (error instanceof TenaxError && error.code === code) return undefined;
    throw error;
  }
}
