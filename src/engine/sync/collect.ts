// Turns this replica's change log into versions. It runs when a sync does, so that a write costs nothing more.
import { type Change, isPurge } from "../../model/change.ts";
import type { StoredMemory } from "../../model/memory.ts";
import type { Records } from "../../model/records.ts";
import { isAlive, type SyncedKind, type Version } from "../../model/replication.ts";
import type { StoredSession } from "../../model/session.ts";
import { placeOf, type Tombstone } from "../../store/erasure.ts";
import type { SyncProject, VersionRow } from "../../store/replication.ts";
import { grouped } from "../../util/collections.ts";
import type { Engine } from "../core/engine.ts";
import { changedGroups, stepsOf } from "./history.ts";
import { displacedId, groupsOf, isKeyedById, keyOf, staysHere, textHashOf, type Value, WHOLE } from "./kinds.ts";
import { holdersOf, purgesAmong, textsIn, tombstoneKey } from "./purges.ts";
import {
  advance,
  allRows,
  type ChangedRow,
  idOf,
  newRow,
  type Replica,
  rowsByKey,
  valuesOf,
  withReplica,
} from "./replica.ts";
import { blankVersion, nextStamp, SMALL_STEP } from "./versions.ts";

const PAGE = 500;
/** So that other writers never wait long for a first sync. */
const PAGES_PER_WRITE = 10;

type Cause = Pick<Change, "number" | "at" | "recordId" | "action" | "reason">;

function removed(row: VersionRow, stamps: Version["stamps"] = {}): ChangedRow {
  const version = { ...blankVersion(row.version.life + 1), stamps };
  const erases = "purged" in stamps || !["link", "conflict"].includes(row.kind);
  return { ...row, version, erases, source: null, pending: null, held: null };
}

/**
 * Stamps tombstones as new. One whose text some record here still has was not meant to go everywhere, as when the
 * archive is purged, and so does not sweep.
 */
async function stampTombstones(replica: Replica, tombstones: Omit<Tombstone, "place">[]): Promise<void> {
  const hashes = new Set(tombstones.flatMap(({ kind, hash }) => (kind === "memory" ? hash : [])));
  for (const { texts } of await holdersOf(replica, hashes)) for (const hash of texts.keys()) hashes.delete(hash);
  const known = await rowsByKey(replica, tombstones.map(tombstoneKey));
  const rows = tombstones.flatMap((tombstone): ChangedRow[] => {
    const key = tombstoneKey(tombstone);
    const row = known.get(key) ?? newRow("tombstone", key, blankVersion());
    if (tombstone.kind !== "memory" || !hashes.has(tombstone.hash)) return known.has(key) ? [] : [row];
    const stamps = { sweeps: nextStamp(row.version, replica.now.toISOString()) };
    return [{ ...row, version: { ...row.version, stamps }, source: null, erases: true }];
  });
  replica.collection.hasPurges ||= tombstones.some(({ kind }) => kind === "memory");
  await advance(replica, rows);
}

async function collectTombstones(replica: Replica, place: string): Promise<void> {
  const unknown: Tombstone[] = [];
  for (let last: Tombstone | undefined = { place, hash: "", kind: "id" }; last; ) {
    const page: Tombstone[] = (await replica.writer.tombstones.page(last, PAGE)).filter((each) => each.place === place);
    const known = await rowsByKey(replica, page.map(tombstoneKey));
    unknown.push(...page.filter((tombstone) => !known.has(tombstoneKey(tombstone))));
    last = page.at(-1);
  }
  await stampTombstones(replica, unknown);
}

/** The namespace went with its log, so what it held is found from the versions. */
async function collectDeletion(replica: Replica): Promise<void> {
  for await (const page of allRows(replica)) {
    const left = await valuesOf(replica, page);
    const gone = page.filter(({ kind, key, version, held, pending }) => {
      return kind !== "tombstone" && pending !== "moved" && isAlive(version) && (held || !left.has(key));
    });
    await advance(
      replica,
      gone.map((row) => removed(row)),
    );
  }
}

function groupsChangedBy(kind: SyncedKind, value: Value, change: Cause, history: Records["change"][]): string[] {
  if (kind === "memory") {
    const step = stepsOf(history, value as StoredMemory).find((each) => each.change.number === change.number);
    return step?.change.revision ? changedGroups(step.change.revision, step.memory) : [];
  }
  if (change.action === "added") return [];
  if (kind !== "session") return [WHOLE];
  if (change.reason === "synced") return ["hostSession"];
  return change.reason === "closed" || change.reason === "undo" ? ["handoffState"] : [WHOLE, "handoffState"];
}

function stamp(row: ChangedRow, value: Value, change: Cause, history: Records["change"][]): void {
  const { version } = row;
  const kind = row.kind as SyncedKind;
  const next = nextStamp(version, change.at);
  const isAutomatic = isPurge(change) || (change.action === "ended" && (value as StoredSession).ending === "silence");
  // A purge keeps no revision that would tell which fields it rewrote.
  const groups = isPurge(change) ? groupsOf(kind, value).keys() : groupsChangedBy(kind, value, change, history);
  for (const group of groups) version.stamps[group] = isAutomatic ? (version.stamps[group] ?? 0) + SMALL_STEP : next;
  if (change.reason === "moved") version.stamps.place = next;
  if (isPurge(change)) version.stamps.rewritten = next;
  row.erases ||= isPurge(change);
}

/** Notes the texts that a record has had, and those of them that were written in spite of a purge. */
async function noteTexts(replica: Replica, { kind, version }: VersionRow, states: Value[]): Promise<void> {
  const hashes = states.flatMap((state) => textHashOf(kind as SyncedKind, state) ?? []);
  version.texts = [...new Set([...version.texts, ...hashes])].sort();
  if (!replica.collection.hasPurges) return;
  const [value, ...earlier] = states as [Value, ...StoredMemory[]];
  Object.assign(version.despite, await purgesAmong(replica, [...textsIn(kind as SyncedKind, value, earlier).keys()]));
}

/** Gives the records that these changes name their next versions. */
export async function collectChanges(replica: Replica, kind: SyncedKind, changes: readonly Cause[]): Promise<void> {
  const { writer, store } = replica;
  const ids = [...new Set(changes.map(({ recordId }) => recordId))];
  const values = new Map<string, Value>((await writer.bulk.byIds(kind, ids)).map((value) => [value.id, value]));
  const histories = await store.histories(kind === "memory" ? [...values.keys()] : []);
  const gone = ids.filter((id) => !values.has(id));
  const keys = [...values.values()].map((value) => keyOf(kind, value));
  const rows: Map<string, ChangedRow> = await rowsByKey(replica, isKeyedById(kind) ? ids : [...keys, ...gone]);
  for (const row of isKeyedById(kind) ? [] : await store.byRecordIds(gone)) rows.set(row.key, row);
  for (const { key, pending } of rows.values()) if (pending === "moved") rows.delete(key);
  // A record that was erased in another project and is added to this one must outlive that removal.
  const removals = (await store.erased(keys.filter((key) => !rows.has(key)))).filter(
    ({ version }) => !isAlive(version),
  );
  for (const { key, version } of removals)
    if (version.life > (rows.get(key)?.version.life ?? 0)) rows.set(key, newRow(kind, key, version));
  const keysById = new Map([...rows.values()].map((row) => [idOf(row), row.key]));

  const touched = new Set<string>();
  const purgedAgain = new Set<string>();
  const copies: ChangedRow[] = [];
  for (const change of changes) {
    const { recordId: id } = change;
    const value = values.get(id);
    if (change.action === "removed") {
      // It may never have been sent, and yet another replica may have it from the same import.
      const row =
        rows.get(keysById.get(id) ?? id) ?? (isKeyedById(kind) ? newRow(kind, id, blankVersion()) : undefined);
      const hasMoved = change.reason === "moved" && isKeyedById(kind);
      if (value || hasMoved || !row || idOf(row) !== id || !isAlive(row.version)) continue;
      if (kind === "memory") for (const hash of Object.keys(row.version.despite)) purgedAgain.add(hash);
      const stamps: Version["stamps"] = isPurge(change) ? { purged: Date.parse(change.at) } : {};
      for (const hash of isPurge(change) ? row.version.texts : [])
        copies.push(removed(newRow(kind, displacedId(row.key, hash), blankVersion()), stamps));
      rows.set(row.key, removed(row, stamps));
      touched.add(row.key);
    } else if (value && !(kind === "memory" && staysHere(value as StoredMemory))) {
      const key = keyOf(kind, value);
      const row = rows.get(key) ?? newRow(kind, key, blankVersion());
      if (!isAlive(row.version)) row.version = blankVersion(row.version.life + 1);
      else if (rows.has(key) && idOf(row) !== id) row.version.stamps[WHOLE] = nextStamp(row.version, change.at);
      Object.assign(row, { recordId: key === id ? null : id, source: null }, row.held && { held: null, pending: null });
      stamp(row, value, change, histories.get(id) ?? []);
      rows.set(key, row);
      touched.add(key);
    }
  }

  const changed = [...touched].map((key) => rows.get(key) as ChangedRow);
  for (const row of changed) {
    const value = isAlive(row.version) && values.get(idOf(row));
    const earlier = histories.get(row.key)?.flatMap(({ revision }) => revision ?? []) ?? [];
    if (value) await noteTexts(replica, row, [value, ...earlier]);
  }
  await stampTombstones(
    replica,
    [...purgedAgain].map((hash) => ({ kind: "memory", hash })),
  );
  await advance(replica, changed);
  // Another replica may have kept a purged text as a record of its own. One that is known here was left on purpose.
  const known = await rowsByKey(
    replica,
    copies.map(({ key }) => key),
  );
  await advance(
    replica,
    copies.filter(({ key }) => !known.has(key)),
  );
}

/** Says whether it came to the end of the log. */
export async function collectIn(replica: Replica, pages = Infinity): Promise<boolean> {
  const { writer, store, namespace, collection } = replica;
  const generation = await writer.tombstones.generation();
  const [place, isReplaced] = [
    namespace ? placeOf(namespace) : null,
    (namespace?.id ?? null) !== collection.namespaceId,
  ];
  if (isReplaced || generation !== collection.generation)
    for (const each of new Set([collection.place, place])) if (each) await collectTombstones(replica, each);
  if (isReplaced) await collectDeletion(replica);
  Object.assign(collection, { generation, place, namespaceId: namespace?.id ?? null }, isReplaced && { change: 0 });

  const last = await writer.bulk.lastChange();
  if (last === collection.change) return true;
  for (let page = 0; page < pages; page++) {
    const changes = await store.ownChanges(collection.change, PAGE);
    for (const [kind, ofKind] of grouped(changes.map((change) => [change.recordType, change])))
      if (kind !== "namespace") await collectChanges(replica, kind, ofKind);
    const isLast = changes.length < PAGE;
    collection.change = isLast ? last : (changes.at(-1) as Change).number;
    if (isLast) return true;
  }
  return false;
}

export async function collect(engine: Engine, project: SyncProject): Promise<void> {
  while (!(await withReplica(engine, project, (replica) => collectIn(replica, PAGES_PER_WRITE))));
}

/** Runs the work in a transaction in which every record has its present version. */
export async function withCollected<Result>(
  engine: Engine,
  project: SyncProject,
  work: (replica: Replica) => Promise<Result>,
): Promise<Result> {
  for (;;) {
    const done = await withReplica(engine, project, async (replica) =>
      (await collectIn(replica, PAGES_PER_WRITE)) ? { result: await work(replica) } : undefined,
    );
    if (done) return done.result;
  }
}
