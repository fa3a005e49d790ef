import { attach, immutable } from "../providers/system/sqlite.ts";

export interface SoughtRecords {
  /** A whole namespace. */
  namespace?: { id: string; owner: string; name: string };
  /** Of memories, turns and sessions. */
  ids: readonly string[];
  /** Of memories' texts, which another id may have had. */
  fingerprints: readonly string[];
}

/** Whether a backup holds any of them. It uses only the columns that every format has. */
export function copyHolds(path: string, { namespace, ids, fingerprints }: SoughtRecords): boolean {
  const copy = attach({ backup: immutable(path) }, true);
  const has = (rows: string, ...values: string[]): boolean =>
    copy.prepare(`select 1 from ${rows} limit 1`).all(...values).length > 0;
  const hasAny = (table: string, column: string, values: readonly string[]): boolean =>
    has(`${table} where ${column} in (select value from json_each(?))`, JSON.stringify(values));
  try {
    if (namespace)
      return has("namespaces where id = ? or (owner = ? and name = ?)", namespace.id, namespace.owner, namespace.name);
    return (
      ["memories", "turns", "sessions"].some((table) => hasAny(table, "id", ids)) ||
      hasAny("memories", "fingerprint", fingerprints)
    );
  } finally {
    copy.close();
  }
}
