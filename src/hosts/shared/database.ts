import { attach } from "../../providers/system/sqlite.ts";
import type { Fields } from "../../util/json.ts";

/** Opens a host's database for one read, so that the host's checkpoints never wait for Tenax. */
export function withDatabase<Result>(
  path: string,
  work: (query: (sql: string, ...values: unknown[]) => Fields[]) => Result,
): Result {
  const database = attach({ host: path }, true);
  try {
    return work((sql, ...values) => database.prepare(sql).all(...values) as Fields[]);
  } finally {
    database.close();
  }
}
