// Moves records from one namespace to another in one transaction. They keep their ids and their history.
import type { Author } from "../../model/change.ts";
import type { StoredMemory } from "../../model/memory.ts";
import type { Records } from "../../model/records.ts";
import { inPages } from "../../util/async.ts";
import { memoryEntry, turnEntries } from "../search-index.ts";
import type { Move } from "../store.ts";
import { ChangeLog } from "./changes.ts";
import type { Scope } from "./dialect.ts";
import { nextGeneration } from "./erasure.ts";
import { countIn, countOut } from "./facet-counts.ts";
import { SqlMemories, SqlMemoryWriter } from "./memories.ts";
import { SqlIndexWriter } from "./search-index.ts";

const MOVED = { reason: "moved" } as const;

interface Side extends Scope {
  log: ChangeLog;
  index: SqlIndexWriter;
  memories: SqlMemoryWriter;
}

function sideOf(scope: Scope, author: Author): Side {
  const [log, index] = [new ChangeLog(scope, author), new SqlIndexWriter(scope)];
  return { ...scope, log, index, memories: new SqlMemoryWriter(scope, log, index) };
}

type Movable = "memories" | "labels" | "feedback" | "sessions" | "turns" | "loads" | "links" | "conflicts";

async function reassign(from: Side, to: Side, table: Movable, column: string, values: string[]): Promise<void> {
  const rows = from.db.updateTable(table).where("namespaceId", "=", from.namespaceId);
  await rows.where(from.dialect.among(column, values)).set({ namespaceId: to.namespaceId }).execute();
}

async function moveSession(from: Side, to: Side, id: string): Promise<void> {
  const { db } = from;
  const sessions = db.selectFrom("sessions").select(["agent", "hostSession"]);
  const session = await sessions.where("namespaceId", "=", from.namespaceId).where("id", "=", id).executeTakeFirst();
  if (!session) return;
  // The conversation may have gone on there already, under a session of its own.
  const twin = sessions.where("namespaceId", "=", to.namespaceId).where((eb) => eb.and(session));
  if (await twin.executeTakeFirst())
    await db.updateTable("sessions").set({ hostSession: null }).where("id", "=", id).execute();
  await reassign(from, to, "sessions", "id", [id]);
  await reassign(from, to, "loads", "session", [id]);
  const own = db.selectFrom("turns").selectAll().where("namespaceId", "=", from.namespaceId).where("session", "=", id);
  const turns = await own.execute();
  for (const turn of turns) await from.index.remove(turn.id);
  await reassign(from, to, "turns", "session", [id]);
  await to.index.addAll(turns.flatMap(turnEntries));
  for (const name of new Set(turns.flatMap(({ speaker }) => speaker ?? []))) {
    const speaker = db.insertInto("speakers").values({ namespaceId: to.namespaceId, name });
    await speaker.onConflict((conflict) => conflict.doNothing()).execute();
  }
  await from.log.record("session", id, "removed", MOVED);
  await to.log.record("session", id, "added", MOVED);
}

/** Changes are numbered per namespace, so each is logged again, and its revision takes the new number. */
async function moveHistory(from: Side, to: Side, memoryId: string): Promise<void> {
  const { db } = from;
  const changes: Records["change"][] = await from.log.of(memoryId);
  for (const { number, at, principal, agent, action, reason } of changes) {
    const log = new ChangeLog(to, { at, principal, agent });
    const change = await log.record("memory", memoryId, action, { reason });
    const revision = db.updateTable("revisions").set({ namespaceId: to.namespaceId, change });
    await revision.where((eb) => eb.and({ namespaceId: from.namespaceId, memoryId, change: number })).execute();
  }
  await from.log.record("memory", memoryId, "removed", MOVED);
}

async function moveMemory(from: Side, to: Side, memory: StoredMemory): Promise<void> {
  const { id } = memory;
  const vectors = await from.index.remove(id);
  await countOut(from, [id]);
  const slug = (await to.memories.isSlugTaken(memory.slug)) ? `${memory.slug}-${id.toLowerCase()}` : memory.slug;
  await from.db.updateTable("memories").set({ namespaceId: to.namespaceId, slug }).where("id", "=", id).execute();
  for (const table of ["labels", "feedback"] as const) await reassign(from, to, table, "memoryId", [id]);
  await countIn(to, [id]);
  await to.index.add(memoryEntry(memory), vectors);
  await moveHistory(from, to, id);
}

/** What one project says retires nothing in another. */
async function restoreSeparated(from: Side, to: Side, moved: StoredMemory[], ids: Set<string>): Promise<void> {
  const separated: [Side, StoredMemory][] = [];
  for (const page of inPages([...ids]))
    for (const memory of await from.memories.replacedBy(page)) separated.push([from, memory]);
  for (const memory of moved) if (memory.supersededBy && !ids.has(memory.supersededBy)) separated.push([to, memory]);
  for (const [side, memory] of separated) {
    const status = memory.status === "superseded" ? "active" : memory.status;
    await side.memories.revise(
      memory,
      { status, supersededBy: null, validUntil: null },
      { action: "restored", ...MOVED },
    );
  }
}

/** A link or a conflict follows its memories, and ends when they part. A link to an entity follows its one memory. */
async function moveRelations(from: Side, to: Side, ids: Set<string>): Promise<void> {
  const { db, namespaceId } = from;
  const links = db.selectFrom("links").select(["id", "source", "target"]);
  const conflicts = db.selectFrom("conflicts").select(["id", "older as source", "newer as target"]);
  const relations = {
    links: await links.where("namespaceId", "=", namespaceId).execute(),
    conflicts: await conflicts.where("namespaceId", "=", namespaceId).execute(),
  };
  for (const table of ["links", "conflicts"] as const) {
    for (const { id, source, target } of relations[table]) {
      if (!ids.has(source) && !ids.has(target)) continue;
      const staying = await from.memories.byIds([source, target]);
      if (staying.length > 0) await db.deleteFrom(table).where("id", "=", id).execute();
      else await reassign(from, to, table, "id", [id]);
    }
  }
}

export async function move(scope: Scope, { to: destination, sessions, memories }: Move, author: Author): Promise<void> {
  const [from, to] = [sideOf(scope, author), sideOf({ ...scope, namespaceId: destination }, author)];
  for (const id of sessions) await moveSession(from, to, id);
  const moved: StoredMemory[] = [];
  for (const page of inPages([...memories])) moved.push(...(await new SqlMemories(scope).byIds(page)));
  for (const memory of moved) await moveMemory(from, to, memory);
  const ids = new Set(moved.map(({ id }) => id));
  await restoreSeparated(from, to, moved, ids);
  await moveRelations(from, to, ids);
  // Other processes have the old index entries in their caches.
  await nextGeneration(scope.db);
}
