// The part of the node:sqlite API that Tenax uses.
import { messageOf, TenaxError } from "../../model/errors.ts";
import { requireAsset } from "../../providers/assets.ts";

export interface Statement {
  all(...parameters: unknown[]): unknown[];
}

export interface Connection {
  readonly isTransaction: boolean;
  prepare(sql: string): Statement;
  close(): void;
}

interface Binding {
  DatabaseSync: new (path: string) => Connection;
}

/** Node 24 has SQLite built in, without a warning and with FTS5. The package carries a build for older versions. */
export const USES_BUILT_IN_SQLITE = Number.parseInt(process.versions.node, 10) >= 24;

export function loadBinding(): Binding {
  try {
    return USES_BUILT_IN_SQLITE
      ? (process.getBuiltinModule("node:sqlite") as Binding)
      : requireAsset<Binding>("sqlite/dist/index.cjs");
  } catch (cause) {
    const reason = messageOf(cause).split("\n")[0];
    throw new TenaxError("store_unavailable", `SQLite does not load here (${reason}). Use Node 24 or later.`, {
      cause,
    });
  }
}
