import type {
  Conflict,
  ConflictList,
  ConflictStats,
  ListConflictsInput,
  ResolveConflictInput,
  ResolvedConflict,
} from "../../model/change.ts";
import { TenaxError } from "../../model/errors.ts";
import { formatBytes, LIMITS } from "../../model/limits.ts";
import type { StoredMemory } from "../../model/memory.ts";
import type { Namespace, Selection } from "../../model/namespace.ts";
import type { Embedding } from "../../store/search-index.ts";
import type { NamespaceReader, NamespaceWriter, StatedConflict } from "../../store/store.ts";
import { inTurn } from "../../util/async.ts";
import { embedIn } from "../core/embed.ts";
import { authorOf, type Engine } from "../core/engine.ts";
import { forReading } from "../core/namespaces.ts";
import { findInAny, present } from "../core/records.ts";
import { appraised, memoryFrom } from "./enrich.ts";
import { absorbing, add, refuseRepeat, replaceWith, retire } from "./revise.ts";

const RESOLUTION = { reason: "resolution" } as const;

export async function sidesOf(
  { memories }: NamespaceReader,
  { older, newer }: StatedConflict,
): Promise<[StoredMemory, StoredMemory]> {
  return [(await memories.byId(older)) as StoredMemory, (await memories.byId(newer)) as StoredMemory];
}

async function describe(reader: NamespaceReader, namespace: Namespace, conflict: StatedConflict): Promise<Conflict> {
  const [older, newer] = await sidesOf(reader, conflict);
  return { ...conflict, older: present({ namespace, memory: older }), newer: present({ namespace, memory: newer }) };
}

export async function listConflicts(
  engine: Engine,
  { status, limit, ...selection }: ListConflictsInput,
): Promise<ConflictList> {
  const lists = await inTurn((await forReading(engine, selection)).namespaces, async (namespace) => {
    const reader = engine.store.read(namespace.id);
    return inTurn(await reader.conflicts.latest(status === "all" ? undefined : status, limit), (each) =>
      describe(reader, namespace, each),
    );
  });
  return {
    conflicts: lists
      .flat()
      .sort((a, b) => (a.id < b.id ? 1 : -1))
      .slice(0, limit),
  };
}

export async function conflictStats(engine: Engine, selection: Selection): Promise<ConflictStats> {
  const stats: ConflictStats = { open: 0, resolved: 0, lapsed: 0, byResolution: {} };
  for (const { id } of (await forReading(engine, selection)).namespaces) {
    for (const { status, resolution, count } of await engine.store.read(id).conflicts.counts()) {
      stats[status] += count;
      if (resolution) stats.byResolution[resolution] = (stats.byResolution[resolution] ?? 0) + count;
    }
  }
  return stats;
}

function requireOpen({ id, status, resolution }: StatedConflict): void {
  if (status === "open") return;
  const why = resolution
    ? `was resolved already, with ${resolution}. \`tenax undo\` takes that back`
    : "has lapsed: one of its memories is no longer current";
  throw new TenaxError("invalid_state", `Conflict ${id} ${why}.`);
}

function joined(older: StoredMemory, newer: StoredMemory): string {
  const text = [older, newer].map(({ content }) => (/[.!?。]$/.test(content) ? content : `${content}.`)).join(" ");
  if (Buffer.byteLength(text) <= LIMITS.memoryBytes) return text;
  throw new TenaxError(
    "limit_exceeded",
    `Together they are past the limit of ${formatBytes(LIMITS.memoryBytes)}. Give the merged content.`,
  );
}

async function replaceBoth(
  engine: Engine,
  writer: NamespaceWriter,
  sides: [StoredMemory, StoredMemory],
  content: string,
  embedding?: Embedding,
): Promise<void> {
  const now = engine.clock();
  const [older, newer] = sides;
  if (older.visibility !== newer.visibility)
    throw new TenaxError(
      "invalid_state",
      "Different people see the two. Publish the personal one before merging them.",
    );
  const fresh = await memoryFrom(
    { content, category: newer.category, at: newer.at, visibility: newer.visibility, agent: engine.rights.agent },
    engine.principal,
    now,
  );
  const inherited = [newer, older].reduce(absorbing, { ...fresh, package: newer.package });
  const merged = appraised({ ...inherited, abstract: null, overview: null }, await writer.entities.aliases());
  for (const side of sides) await retire(writer, side, merged, RESOLUTION, now);
  await refuseRepeat(writer.memories, merged);
  await add(writer, merged, embedding, RESOLUTION);
}

/** Closes the conflict, and retires the side that the strategy does not keep. */
export async function settle(
  writer: NamespaceWriter,
  id: string,
  [older, newer]: [StoredMemory, StoredMemory],
  strategy: ResolveConflictInput["strategy"],
  now: Date,
): Promise<void> {
  const kept = strategy === "keep_newer" ? newer : strategy === "keep_older" ? older : undefined;
  if (kept?.visibility === "personal" && older.visibility !== newer.visibility)
    throw new TenaxError(
      "invalid_state",
      `The team would lose its memory without getting yours. Run \`tenax publish ${kept.id}\` first, or keep both.`,
    );
  if (strategy === "keep_newer") await replaceWith(writer, older, newer, RESOLUTION, now);
  if (strategy === "keep_older") await replaceWith(writer, newer, older, RESOLUTION, now);
  await writer.conflicts.resolve(id, strategy, RESOLUTION);
}

export async function resolveConflict(
  engine: Engine,
  { id, strategy, content }: ResolveConflictInput,
): Promise<ResolvedConflict> {
  const rewrites = strategy === "merge" || strategy === "manual";
  if (content && !rewrites)
    throw new TenaxError("invalid_input", `content is for merge and manual, not for ${strategy}.`);
  const { namespace, record } = await findInAny(engine, "conflict", id, ({ conflicts }, key) => conflicts.byId(key));
  const [embedding] = content ? await embedIn(engine, namespace, [content.trim()]) : [];

  return engine.store.write(namespace.id, authorOf(engine), async (writer) => {
    requireOpen((await writer.conflicts.byId(record.id)) as StatedConflict);
    const [older, newer] = await sidesOf(writer, record);
    if (strategy === "merge" || content)
      await replaceBoth(engine, writer, [older, newer], content ?? joined(older, newer), embedding);
    await settle(writer, record.id, [older, newer], strategy, engine.clock());
    const resolved = await describe(writer, namespace, (await writer.conflicts.byId(record.id)) as StatedConflict);
    return { ...resolved, change: (await writer.changes.last())?.number as number };
  });
}
