// What a replica has to send, and which copies in a remote hold text that is erased here.
import type { StoredMemory } from "../../model/memory.ts";
import { isAlive, type SyncedKind, type SyncRecord } from "../../model/replication.ts";
import type { SyncProject, VersionRow } from "../../store/replication.ts";
import { inPages } from "../../util/async.ts";
import type { Engine } from "../core/engine.ts";
import { withCollected } from "./collect.ts";
import { historyOf } from "./history.ts";
import { displacedId, portable, textHashOf, type Value } from "./kinds.ts";
import { holdingPurged, tombstoneOf } from "./purges.ts";
import { type Replica, rowsByKey, valuesOf } from "./replica.ts";

/** Leaves out a record that has moved to another project. */
export async function recordsOf(replica: Replica, rows: readonly VersionRow[]): Promise<SyncRecord[]> {
  const records: SyncRecord[] = [];
  for (const page of inPages(rows)) {
    const values = await valuesOf(replica, page);
    const histories = await replica.store.histories(page.flatMap(({ kind, key }) => (kind === "memory" ? key : [])));
    for (const { kind, key, version } of page) {
      const value = values.get(key);
      if (kind === "tombstone") records.push({ kind, key, version, value: tombstoneOf(key) });
      else if (!isAlive(version)) records.push({ kind, key, version });
      else if (value) {
        const history = kind === "memory" && { history: historyOf(histories.get(key) ?? [], value as StoredMemory) };
        records.push({ kind, key, version, value: portable(kind, value), ...history } as SyncRecord);
      }
    }
  }
  return records;
}

export interface FeedPage {
  records: SyncRecord[];
  /** The next page comes after this sequence number. */
  through: number;
  isLast: boolean;
  /** Whether earlier copies of any of them hold text that has been erased since `start`. */
  erases: boolean;
}

export interface FeedQuery {
  after: number;
  /** Where the first page began. A record that changes again after an erasure may fall on a later page. */
  start?: number;
  except?: string;
  limit: number;
}

/** The records that have changed since a sequence number, without those that came from `except`. */
export function changesAfter(
  engine: Engine,
  project: SyncProject,
  { after, start = after, except, limit }: FeedQuery,
): Promise<FeedPage> {
  return withCollected(engine, project, async (replica) => {
    const rows = await replica.store.after(after, limit, except);
    const isLast = rows.length < limit;
    const through = isLast ? await replica.store.last() : (rows.at(-1) as VersionRow).sequence;
    const erases = rows.some(({ erasure }) => erasure > start);
    return { records: await recordsOf(replica, rows), through, isLast, erases };
  });
}

export function currentRecords(engine: Engine, project: SyncProject, keys: readonly string[]): Promise<SyncRecord[]> {
  return withCollected(engine, project, async (replica) =>
    recordsOf(replica, [...(await rowsByKey(replica, keys)).values()]),
  );
}

function holdsText(record: SyncRecord): boolean {
  if (!record.value || record.kind === "tombstone" || record.kind === "conflict") return false;
  return record.kind !== "link" || !record.value.automatic;
}

/** The keys of those copies whose text lost a merge, was kept as a record of its own, and has been erased there. */
async function displacedAndErased(replica: Replica, copies: readonly SyncRecord[]): Promise<string[]> {
  const texts = copies.flatMap(({ kind, key, value }) => {
    const hash = textHashOf(kind as SyncedKind, value as Value);
    return hash ? { kind: kind as SyncedKind, key, hash, keptAs: displacedId(key, hash) } : [];
  });
  const kept = await rowsByKey(
    replica,
    texts.map(({ keptAs }) => keptAs),
  );
  const gone = texts.filter(({ keptAs }) => {
    const row = kept.get(keptAs);
    return row && !isAlive(row.version);
  });
  const rows = await rowsByKey(
    replica,
    gone.map(({ key }) => key),
  );
  const values = await valuesOf(replica, rows.values());
  return gone.flatMap(({ kind, key, hash }) => {
    const current = values.get(key);
    return current && textHashOf(kind, current) !== hash ? key : [];
  });
}

/** The keys of those copies that hold text which was purged, redacted, removed or moved away here. */
export function erasedAmong(
  engine: Engine,
  project: SyncProject,
  records: readonly SyncRecord[],
): Promise<Set<string>> {
  return withCollected(engine, project, async (replica) => {
    const copies = records.filter(holdsText);
    const erased = new Set([...(await holdingPurged(replica, copies)), ...(await displacedAndErased(replica, copies))]);
    const rows = await rowsByKey(
      replica,
      copies.map(({ key }) => key),
    );
    for (const { key, version } of copies) {
      const row = rows.get(key);
      // It is sent under its new project, where a purge finds it.
      if (row?.pending === "moved" && row.erasure > 0) erased.add(key);
      const own = row?.version ?? version;
      const isRewritten = (own.stamps.rewritten ?? 0) > (version.stamps.rewritten ?? 0);
      if (own.life > version.life || (own.life === version.life && isRewritten)) erased.add(key);
    }
    return erased;
  });
}
