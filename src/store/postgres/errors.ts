// PostgreSQL's errors, explained.
import { type ErrorCode, messageOf, TenaxError } from "../../model/errors.ts";

/** By SQLSTATE. The first that matches counts. */
const CAUSES: [state: RegExp, code: ErrorCode, advice: string][] = [
  [/^28/, "invalid_config", "Check the user, the password and sslmode in the database URL."],
  [/^3D000/, "invalid_config", "Create the database, or correct its name in the database URL."],
  [/^42501|^3F000/, "invalid_config", "Make the user the database's owner, or give it a schema of its own."],
  [/^42P07|^42723/, "invalid_config", "Another program uses this database. Give Tenax one of its own."],
  [/^55P03|^40P01|^40001/, "store_locked", "Nothing was changed. Try again."],
  [/^54000/, "limit_exceeded", "A name or path is too long to index. Shorten it."],
  [/^25006/, "store_unavailable", "It takes no writes just now. Point the database URL at the primary."],
  [/^53/, "store_unavailable", "It is short of disk, memory or connections. Try again."],
  [/^08|^57|^58|^25P03/, "store_unavailable", "Try again once it is back."],
  [/^XX00[12]/, "store_corrupt", "Restore it from a backup."],
];

/** PgBouncer gives all its refusals as this state, so only the words tell them apart. */
const PROTOCOL_VIOLATION = "08P01";
const POOLER_STATES: [message: RegExp, state: string][] = [
  [/authentication failed|no such user|SSL required/, "28000"],
  [/no such database|database ".*" does not exist/, "3D000"],
];

/** Undefined when the server never answered. */
function stateOf(error: unknown): string | undefined {
  const { severity, code } = error as { severity?: string; code?: string };
  if (!severity) return undefined;
  if (code !== PROTOCOL_VIOLATION) return code;
  return POOLER_STATES.find(([pattern]) => pattern.test(messageOf(error)))?.[1] ?? code;
}

/** Explains the failures that a user can fix. Any other is a bug, and passes through. */
export function explain(cause: unknown, location: string): unknown {
  if (cause instanceof TenaxError) return cause;
  // When several addresses of a host refuse, the error has only a code.
  const reason = messageOf(cause) || (cause as NodeJS.ErrnoException).code;
  const failure = (code: ErrorCode, advice: string): TenaxError =>
    new TenaxError(code, `Cannot use ${location} (${reason}). ${advice}`, { cause });
  const state = stateOf(cause);
  if (state) {
    const [, code, advice = ""] = CAUSES.find(([pattern]) => pattern.test(state)) ?? [];
    return code ? failure(code, advice) : cause;
  }
  if (reason?.startsWith("SASL")) return failure("invalid_config", "Check the password in the database URL.");
  if (/certificate|does not support SSL/i.test(reason ?? ""))
    return failure(
      "invalid_config",
      "Check sslmode in the database URL, and name the provider's authority with sslrootcert=PATH.",
    );
  return failure("store_unavailable", "Check that PostgreSQL is running and within reach, then try again.");
}

export function lockedOut(location: string): TenaxError {
  return new TenaxError("store_locked", `Other writes to ${location} took too long. Nothing was changed. Try again.`);
}
