import type { Kysely } from "kysely";
import type { RecordWithId } from "../../model/ids.ts";
import type { Scope } from "./dialect.ts";
import { seesConflict, seesLink, seesMemory, seesSession, seesTurn, viewed } from "./visibility.ts";

const TABLES = {
  memory: ["memories", seesMemory],
  turn: ["turns", seesTurn],
  session: ["sessions", seesSession],
  link: ["links", seesLink],
  conflict: ["conflicts", seesConflict],
} as const;

export async function idsStartingWith(
  scope: Scope,
  kind: RecordWithId,
  prefix: string,
  limit: number,
): Promise<string[]> {
  const [table, isSeen] = TABLES[kind];
  const db = scope.db as unknown as Kysely<Record<string, { namespaceId: string; id: string }>>;
  // A range, which both databases answer from the index on the id. "~" sorts after every character of one.
  const matching = db
    .selectFrom(table)
    .select("id")
    .where("namespaceId", "=", scope.namespaceId)
    .where("id", ">=", prefix)
    .where("id", "<", `${prefix}~`);
  const rows = await viewed(scope, matching, isSeen, table).orderBy("id").limit(limit).execute();
  return rows.map(({ id }) => id);
}
