// Which of a backup's records the store has purged since. The store may be damaged, so it is only attached.
import type { Namespace } from "../../model/namespace.ts";
import { hashOf, placeOf, type Tombstone } from "../erasure.ts";
import { withAttached } from "./copies.ts";

export interface Suspect {
  id: string;
  texts: string[];
}

type Table = "memories" | "turns" | "sessions";

export interface Purges {
  /** Whether the store still has the namespace. */
  isAlive: boolean;
  among(table: Table, suspects: Suspect[]): string[];
}

/**
 * A tombstone that the backup has too proves nothing, since its text was then saved again on purpose. The log settles
 * that case, and small talk, which has no tombstone. A memory without one was an archived twin of one that stays.
 */
function queryFor(table: Table): string {
  const kind: Tombstone["kind"] = table === "memories" ? "memory" : "talk";
  const tombstoned = `select 1 from json_each(suspect.value, '$.hashes') as hashes cross join live.tombstones as stone
    where stone.place in (:place, :renamed) and stone.hash = hashes.value and stone.kind = '${kind}'`;
  const isNew = `not exists (select 1 from staged.tombstones as old
    where old.place = :place and old.hash = stone.hash and old.kind = stone.kind)`;
  const isLogged = `exists (select 1 from live.changes where namespace_id = :namespace and record_id = suspect.value ->> 'id'
    and action = 'removed' and reason like 'purged%')`;
  return `select suspect.value ->> 'id' as id from json_each(:suspects) as suspect
    where not exists (select 1 from live.${table} as kept where kept.id = suspect.value ->> 'id')
      and (exists (${tombstoned} and ${isNew}) or (${isLogged} ${table === "memories" ? `and exists (${tombstoned})` : ""}))`;
}

/** Undefined when nothing was ever purged from the namespace. */
export function purgesIn(live: string, staged: string, namespace: Namespace): Purges | undefined {
  const ask = <Row>(query: string, ...parameters: unknown[]): Row[] =>
    withAttached({ live, staged }, true, (connection) => connection.prepare(query).all(...parameters) as Row[]);
  const [current] = ask<Namespace>("select owner, name from live.namespaces where id = ?", namespace.id);
  const [place, renamed] = [placeOf(namespace), placeOf(current ?? namespace)];
  if (ask("select 1 from live.tombstones where place in (?, ?) limit 1", place, renamed).length === 0) return undefined;
  return {
    isAlive: current !== undefined,
    among(table, given) {
      const suspects = JSON.stringify(given.map(({ id, texts }) => ({ id, hashes: texts.map(hashOf) })));
      return ask<Suspect>(queryFor(table), { suspects, place, renamed, namespace: namespace.id }).map(({ id }) => id);
    },
  };
}
