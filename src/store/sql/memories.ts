// Reads and writes memories, with their tags and entities.

import { isDeepStrictEqual } from "node:util";
import { type Selectable, sql } from "kysely";
import type { Cause, ChangeReason } from "../../model/change.ts";
import { fingerprint } from "../../model/ids.ts";
import type { MemoryOrder } from "../../model/list.ts";
import type { Facet, FacetCount, Statistics, StoredMemory } from "../../model/memory.ts";
import { typeOfEntity } from "../../text/entities.ts";
import { fold } from "../../text/terms.ts";
import { type Embedding, memoryEntry, textToEmbed } from "../search-index.ts";
import type { MemoryFilter, MemoryRank, MemoryReader, MemoryWriter, Revision, Withdrawal } from "../store.ts";
import type { ChangeLog } from "./changes.ts";
import { executeCompiled } from "./compiled.ts";
import type { Scope } from "./dialect.ts";
import { countFromFacets, countIn, countOut, readFacetCounts } from "./facet-counts.ts";
import { type MemoryQuery, memoriesWhere } from "./memory-filter.ts";
import { countOf, insertAll, Repository } from "./rows.ts";
import type { SqlIndexWriter } from "./search-index.ts";
import type { Tables } from "./tables.ts";

/** The rows by which a memory is found under its tags and entities. */
export function labelsOf(namespaceId: string, { id, tags, entities, content }: StoredMemory): Tables["labels"][] {
  const label = (kind: "tag" | "entity") => (name: string) => ({
    namespaceId,
    kind,
    folded: fold(name),
    name,
    type: kind === "entity" ? typeOfEntity(name, content) : null,
    memoryId: id,
  });
  return [...tags.map(label("tag")), ...entities.map(label("entity"))];
}

// biome-ignore format: one line for each kind of field
const COLUMNS = [
  "id", "slug", "content", "abstract", "overview", "category", "type", "tags", "entities", "metadata",
  "importance", "confidence", "emotion", "visibility", "pinned", "useCount", "lastUsedAt",
  "status", "supersededBy", "at", "validUntil", "createdAt", "updatedAt",
  "origin", "principal", "agent", "session", "sourceTurn", "branch", "commit", "files", "fileMarks", "package",
  "entity", "sources", "stated", "term", "helped", "failed", "novelty", "linkedWith", "importedId",
] as const;

/** In place, since copying a row this wide takes longer than reading it. */
function toMemory(row: Pick<Tables["memories"], (typeof COLUMNS)[number]>): StoredMemory {
  return Object.assign(row, {
    tags: JSON.parse(row.tags),
    entities: JSON.parse(row.entities),
    files: JSON.parse(row.files),
    metadata: JSON.parse(row.metadata),
    sources: JSON.parse(row.sources),
    stated: JSON.parse(row.stated),
    fileMarks: JSON.parse(row.fileMarks),
    pinned: row.pinned === 1,
  });
}

function toRow(namespaceId: string, memory: StoredMemory): Selectable<Tables["memories"]> {
  return {
    ...memory,
    namespaceId,
    fingerprint: fingerprint(memory.content),
    dueAt: "",
    tags: JSON.stringify(memory.tags),
    entities: JSON.stringify(memory.entities),
    files: JSON.stringify(memory.files),
    metadata: JSON.stringify(memory.metadata),
    sources: JSON.stringify(memory.sources),
    stated: JSON.stringify(memory.stated),
    fileMarks: JSON.stringify(memory.fileMarks),
    pinned: Number(memory.pinned),
  };
}

async function load(query: MemoryQuery): Promise<StoredMemory[]> {
  return (await query.select(COLUMNS).execute()).map(toMemory);
}

/** Reasons for a change that do not say that the memory was wrong. */
// biome-ignore format: one line
const HOUSEKEEPING: ChangeReason[] = ["restated", "repeated", "enriched", "faded", "consolidated", "moved", "withheld", "synced"];

export class SqlMemories extends Repository implements MemoryReader {
  async byId(id: string): Promise<StoredMemory | undefined> {
    return (await this.byIds([id]))[0];
  }

  async byIds(ids: readonly string[]): Promise<StoredMemory[]> {
    if (ids.length === 0) return [];
    const rows = () => memoriesWhere(this.scope, {}).where(this.scope.dialect.among("id", ids)).select(COLUMNS);
    return (await executeCompiled(this.scope, ["memories.byIds"], rows, ids)).map(toMemory);
  }

  async bySlug(slug: string): Promise<StoredMemory | undefined> {
    return (await load(memoriesWhere(this.scope, {}).where("slug", "=", slug)))[0];
  }

  async repeatsOf(content: string, statuses: MemoryFilter["statuses"] = ["active"]): Promise<StoredMemory[]> {
    const wanted = [fingerprint(content)];
    const rows = () =>
      memoriesWhere(this.scope, { statuses }).where(this.scope.dialect.among("fingerprint", wanted)).select(COLUMNS);
    return (await executeCompiled(this.scope, ["memories.repeatsOf", statuses], rows, wanted)).map(toMemory);
  }

  async repeatedAmong(contents: readonly string[]): Promise<Set<string>> {
    const fingerprints = contents.map((content) => fingerprint(content));
    const rows = await memoriesWhere(this.scope, { statuses: ["active"] })
      .select("fingerprint")
      .where(this.scope.dialect.among("fingerprint", fingerprints))
      .groupBy("fingerprint")
      .having(({ fn }) => fn.countAll(), ">", 1)
      .execute();
    const repeated = new Set(rows.map((row) => row.fingerprint));
    return new Set(contents.filter((_, index) => repeated.has(fingerprints[index] as string)));
  }

  fromTurns(turnIds: readonly string[]): Promise<StoredMemory[]> {
    const linked = memoriesWhere(this.scope, {}).where("sourceTurn", "is not", null);
    return load(linked.where(this.scope.dialect.among("sourceTurn", turnIds)));
  }

  async replacedBy(ids: readonly string[]): Promise<StoredMemory[]> {
    const replaced = memoriesWhere(this.scope, {}).where("supersededBy", "is not", null);
    const memories = await load(replaced.where(this.scope.dialect.among("supersededBy", ids)));
    return memories.sort((a, b) => (a.id < b.id ? -1 : 1));
  }

  page(filter: MemoryFilter, afterId: string, limit: number): Promise<StoredMemory[]> {
    return load(memoriesWhere(this.scope, filter).where("id", ">", afterId).orderBy("id").limit(limit));
  }

  first(filter: MemoryFilter, order: MemoryOrder, limit: number): Promise<MemoryRank[]> {
    const direction = order === "oldest" ? "asc" : "desc";
    const query = memoriesWhere(this.scope, filter).select(["id", "at", "importance", "confidence"]);
    const ordered = order === "importance" || order === "confidence" ? query.orderBy(order, "desc") : query;
    return ordered.orderBy("at", direction).orderBy("id", direction).limit(limit).execute();
  }

  async count(filter: MemoryFilter): Promise<number> {
    return (await countFromFacets(this.scope, filter)) ?? countOf(memoriesWhere(this.scope, filter));
  }

  async counts(): ReturnType<MemoryReader["counts"]> {
    return (await this.facetCounts(["category"])).map(({ status, value, count }) => ({
      status,
      category: value,
      count,
    }));
  }

  async countsByPartOfDay(cuts: readonly string[]): ReturnType<MemoryReader["countsByPartOfDay"]> {
    const latestFirst = cuts.toSorted().reverse();
    const parts = latestFirst.map((cut) => sql`when substr(created_at, 12, 5) >= ${cut} then ${cut}`);
    const start = sql<string>`substr(created_at, 1, 11) || case ${sql.join(parts, sql` `)} else '00:00' end`;
    const rows = await memoriesWhere(this.scope, { statuses: ["active"] })
      .select(({ fn }) => [start.as("start"), fn.countAll().as("count")])
      .groupBy("start")
      .execute();
    return rows.map(({ start, count }) => ({ from: `${start}Z`, count: Number(count) }));
  }

  facetCounts(facets: readonly Facet[], status?: FacetCount["status"]): Promise<FacetCount[]> {
    return readFacetCounts(this.scope, facets, status);
  }

  async revisions(id: string): ReturnType<MemoryReader["revisions"]> {
    const rows = await this.scope.db
      .selectFrom("revisions")
      .select(["change", "memory"])
      .where("namespaceId", "=", this.scope.namespaceId)
      .where("memoryId", "=", id)
      .orderBy("change")
      .execute();
    return rows.map(({ change, memory }) => ({ change, memory: JSON.parse(memory) }));
  }

  async lastRevision(): Promise<number> {
    const revisions = this.scope.db.selectFrom("revisions").where("namespaceId", "=", this.scope.namespaceId);
    return (await revisions.select("change").orderBy("change", "desc").limit(1).executeTakeFirst())?.change ?? 0;
  }

  async withdrawals(limit: number): Promise<Withdrawal[]> {
    const { db, namespaceId } = this.scope;
    const rows = await db
      .selectFrom("revisions")
      .innerJoin("changes", (join) =>
        join.onRef("changes.namespaceId", "=", "revisions.namespaceId").onRef("changes.number", "=", "change"),
      )
      .select(["memoryId", "memory", "changes.at"])
      .where("revisions.namespaceId", "=", namespaceId)
      .where("action", "in", ["updated", "superseded", "archived"])
      .where("reason", "not in", HOUSEKEEPING)
      .orderBy("change", "desc")
      .limit(limit)
      .execute();
    const revised = await this.byIds(rows.map(({ memoryId }) => memoryId));
    const successors = await this.byIds(revised.flatMap(({ supersededBy }) => supersededBy ?? []));
    const byId = new Map([...revised, ...successors].map((memory) => [memory.id, memory]));
    return rows.flatMap(({ memoryId, memory: json, at }) => {
      const [memory, { content }] = [byId.get(memoryId), JSON.parse(json) as StoredMemory];
      if (!memory || (memory.status === "active" && memory.content === content)) return [];
      const successor = memory.status === "active" ? memory : byId.get(memory.supersededBy ?? "");
      return { content, replacement: successor?.content ?? null, session: memory.session, at };
    });
  }
}

export class SqlMemoryWriter extends SqlMemories implements MemoryWriter {
  readonly #log: ChangeLog;
  readonly #index: SqlIndexWriter;

  constructor(scope: Scope, log: ChangeLog, index: SqlIndexWriter) {
    super(scope);
    this.#log = log;
    this.#index = index;
  }

  async isSlugTaken(slug: string): Promise<boolean> {
    return (await countOf(memoriesWhere({ ...this.scope, viewer: undefined }, {}).where("slug", "=", slug))) > 0;
  }

  async add(memory: StoredMemory, embedding?: Embedding, cause?: Cause): Promise<void> {
    await insertAll(this.scope, "memories", [toRow(this.scope.namespaceId, memory)]);
    await countIn(this.scope, [memory.id]);
    await this.#label(memory);
    await this.#index.add(memoryEntry(memory), embedding ? [embedding] : []);
    await this.#log.record("memory", memory.id, "added", cause);
  }

  async revise(before: StoredMemory, changes: Partial<StoredMemory>, revision: Revision): Promise<StoredMemory> {
    const { db, namespaceId } = this.scope;
    const after = { ...before, ...changes, updatedAt: revision.changedAt ?? this.#log.author.at };
    const change = await this.#log.record("memory", before.id, revision.action, revision);
    await db
      .insertInto("revisions")
      .values({ namespaceId, memoryId: before.id, change, memory: JSON.stringify(before) })
      .execute();
    await this.overwrite(before, after, revision.embedding);
    return after;
  }

  /** Keeps the counts and indexes in step, and logs nothing. */
  async overwrite(before: StoredMemory, after: StoredMemory, embedding?: Embedding): Promise<void> {
    const { namespaceId } = this.scope;
    await countOut(this.scope, [before.id]);
    await this.#rows([before.id]).set(toRow(namespaceId, after)).execute();
    await countIn(this.scope, [before.id]);
    if (!isDeepStrictEqual(labelsOf(namespaceId, before), labelsOf(namespaceId, after))) {
      await this.#unlabel(before);
      await this.#label(after);
    }

    const entry = memoryEntry(after);
    const sameText = textToEmbed(before) === textToEmbed(after);
    if (!sameText || !isDeepStrictEqual(entry, memoryEntry(before))) {
      const earlierVectors = await this.#index.remove(before.id);
      await this.#index.add(entry, sameText ? earlierVectors : embedding ? [embedding] : []);
    }
  }

  async setRevisions(memoryId: string, revisions: readonly { change: number; memory: StoredMemory }[]): Promise<void> {
    const { db, namespaceId } = this.scope;
    await db.deleteFrom("revisions").where("namespaceId", "=", namespaceId).where("memoryId", "=", memoryId).execute();
    const rows = revisions.map(({ change, memory }) => ({
      namespaceId,
      memoryId,
      change,
      memory: JSON.stringify(memory),
    }));
    await insertAll(this.scope, "revisions", rows);
  }

  async note(ids: string | readonly string[], statistics: Partial<Statistics>): Promise<void> {
    await this.#rows([ids].flat())
      .set({ ...statistics, dueAt: "" })
      .execute();
  }

  async schedule(ids: readonly string[], dueAt: string | null): Promise<void> {
    await this.#rows(ids).set({ dueAt }).execute();
  }

  #rows(ids: readonly string[]) {
    const { db, dialect, namespaceId } = this.scope;
    return db.updateTable("memories").where("namespaceId", "=", namespaceId).where(dialect.among("id", ids));
  }

  #label(memory: StoredMemory): Promise<void> {
    return insertAll(this.scope, "labels", labelsOf(this.scope.namespaceId, memory), { ignoreRepeats: true });
  }

  async #unlabel(memory: StoredMemory): Promise<void> {
    for (const { name, type, ...label } of labelsOf(this.scope.namespaceId, memory)) {
      await this.scope.db
        .deleteFrom("labels")
        .where((eb) => eb.and(label))
        .execute();
    }
  }
}
