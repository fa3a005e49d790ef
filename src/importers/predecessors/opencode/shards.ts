// A shard holds a project's memories, their archive and their conflicts.
import { basename } from "node:path";
import { RESOLUTIONS } from "../../../model/change.ts";
import type { Item } from "../../source.ts";
import { Cells, instantOf, listOf, nameOf, namesOf, objectOf, type Row, textOf } from "../cells.ts";
import type { DiskMap, Scratch } from "../scratch.ts";
import type { Snapshot } from "../snapshot.ts";
import { memoryRecord, type Origin, type Placement, type Projects } from "./records.ts";

const TABLES = ["memories", "memories_archive"];
const among =
  (...columns: string[]) =>
  (column: string) =>
    columns.includes(column);

export const isShard = (store: Snapshot): boolean => store.has("memories", "content", "container_tag");

const originOf = (row: Row): Origin => ({ tag: row.container_tag, name: row.project_name, path: row.project_path });

export type DatedOrigin = Origin & { since: number };

export function originsIn(shards: readonly Snapshot[]): DatedOrigin[] {
  const origins = new Map<string, DatedOrigin>();
  for (const shard of shards) {
    for (const [row] of shard.rows("memories", among("container_tag", "project_name", "project_path", "created_at"))) {
      const origin = originOf(row);
      if (!textOf(origin.name) && !textOf(origin.path)) continue;
      const key = JSON.stringify(origin);
      origins.set(key, {
        ...origin,
        since: Math.min(origins.get(key)?.since ?? Infinity, Number(row.created_at) || 0),
      });
    }
  }
  return [...origins.values()];
}

interface Known {
  namespace: string;
  createdAt: string;
}

type Replacement = Pick<Placement, "supersededBy" | "validUntil">;

const isDeprecated = (row: Row): boolean => new Cells(row).flag("is_deprecated") ?? false;

/** What links the rows of all shards: a conflict may name a memory of the project's next one. */
export class Shards {
  readonly #inConflict: DiskMap<Known | null>;
  readonly #mergedInto: DiskMap<Replacement>;
  readonly #outdatedBy: DiskMap<Replacement>;
  readonly #shards: readonly Snapshot[];
  readonly #projects: Projects;

  constructor(shards: readonly Snapshot[], projects: Projects, scratch: Scratch) {
    this.#shards = shards;
    this.#projects = projects;
    this.#inConflict = scratch.map();
    this.#mergedInto = scratch.map();
    this.#outdatedBy = scratch.map();
    for (const [row] of this.#rows(["memory_conflicts"]))
      for (const id of [row.memory_id_1, row.memory_id_2]) this.#inConflict.set(String(id), null);
    const columns = among("id", "container_tag", "created_at", "metadata", "project_name", "project_path");
    for (const [row] of this.#rows(TABLES, columns)) this.#note(row);
    for (const [row] of this.#rows(["memory_conflicts"])) {
      const [older, newer] = this.#sidesOf(row) ?? [];
      if (older && newer && row.resolution_type === "keep_newer")
        this.#outdatedBy.set(older.key, {
          supersededBy: newer.key,
          validUntil: instantOf(row.resolved_at ?? row.detected_at),
        });
    }
  }

  *#rows(tables: string[], wanted?: (column: string) => boolean): Iterable<[Row, string, string]> {
    for (const shard of this.#shards)
      for (const table of tables)
        for (const [row, position] of shard.rows(table, wanted))
          yield [row, `${basename(shard.path)}, ${position}`, table];
  }

  #note(row: Row): void {
    const key = nameOf(row.id);
    if (!key) return;
    // A merge leaves its conflict open in the source. Only the merged memory records it.
    for (const source of namesOf(listOf(objectOf(row.metadata)?.mergedFrom)))
      this.#mergedInto.set(source, { supersededBy: key, validUntil: instantOf(row.created_at) });
    if (this.#inConflict.get(key) !== null) return;
    const namespace = this.#projects.namespaceOf(originOf(row));
    this.#inConflict.set(key, { namespace, createdAt: instantOf(row.created_at) ?? "" });
  }

  /** The older, then the newer. */
  #sidesOf(conflict: Row): (Known & { key: string })[] | undefined {
    const sides = [conflict.memory_id_2, conflict.memory_id_1].map(String).flatMap((key) => {
      const known = this.#inConflict.get(key);
      return known ? { ...known, key } : [];
    });
    return sides.length === 2 ? sides.sort((a, b) => a.createdAt.localeCompare(b.createdAt)) : undefined;
  }

  #placementOf(row: Row, table: string): Pick<Placement, "status"> & Replacement {
    if (table === "memories" && !isDeprecated(row)) return { status: "active" };
    const replacement = this.#mergedInto.get(String(row.id)) ?? this.#outdatedBy.get(String(row.id));
    return replacement ? { status: "superseded", ...replacement } : { status: "archived" };
  }

  *memories(promptOf: (memory: string) => Placement["prompt"]): Iterable<Item> {
    for (const [row, position, table] of this.#rows(TABLES, (column) => !column.endsWith("vector"))) {
      const namespace = this.#projects.namespaceOf(originOf(row));
      const placement = { namespace, ...this.#placementOf(row, table), prompt: promptOf(String(row.id)) };
      yield { position, record: memoryRecord(row, placement) };
    }
  }

  *conflicts(): Iterable<Item> {
    for (const [row, position] of this.#rows(["memory_conflicts"])) {
      const [older, newer] = this.#sidesOf(row) ?? [];
      if (!older || !newer) {
        yield { position, kind: "conflict", skipped: "It refers to a memory that is no longer in the store." };
        continue;
      }
      const cells = new Cells(row);
      const merged = this.#mergedInto.get(older.key)?.supersededBy;
      const settled = cells.flag("resolved") ? (cells.choice("resolution_type", RESOLUTIONS) ?? "manual") : undefined;
      const resolution = merged && merged === this.#mergedInto.get(newer.key)?.supersededBy ? "merge" : settled;
      const createdAt = cells.time("detected_at");
      const resolvedAt = resolution && (cells.time("resolved_at") ?? createdAt);
      const sides = { namespace: older.namespace, older: older.key, newer: newer.key };
      yield { position, record: { kind: "conflict", ...sides, resolution, createdAt, resolvedAt } };
    }
  }
}
