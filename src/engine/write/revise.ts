// The steps that every kind of change to a memory is made of. All run inside a transaction.
import { isDeepStrictEqual } from "node:util";
import type { Cause, Write } from "../../model/change.ts";
import { TenaxError } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import {
  authorityOf,
  isItem,
  isSummary,
  type Source,
  type StoredMemory,
  startsLater,
  toldAt,
} from "../../model/memory.ts";
import type { Embedding } from "../../store/search-index.ts";
import type { MemoryReader, NamespaceReader, NamespaceWriter, Revision } from "../../store/store.ts";
import { localDay } from "../../text/dates.ts";
import { slugOf } from "../../text/shorten.ts";
import { fold } from "../../text/terms.ts";
import { inTurn } from "../../util/async.ts";
import { haveOneAudience } from "../core/audience.ts";
import { distinctLabels } from "./enrich.ts";
import type { Unstored } from "./pending.ts";

export const CURRENT = { status: "active", supersededBy: null, validUntil: null } as const;

/** The write that is under way. It must have changed something. */
export async function writeOf({ changes }: NamespaceWriter, namespace: string): Promise<Write> {
  return { namespace, batch: (await changes.last())?.batch as number };
}

/** The summaries that quote any of these memories, in any status. */
export async function summariesOf(
  { links, memories }: NamespaceReader,
  ids: readonly string[],
): Promise<StoredMemory[]> {
  const sources = new Set(ids);
  const derived = (await links.touching(ids)).filter(
    ({ type, target }) => type === "derived_from" && sources.has(target),
  );
  return (await memories.byIds(derived.map(({ source }) => source))).filter(isSummary);
}

/** A summary quotes its sources, so it must neither outlive their text nor show it once they are hidden. */
export async function archiveSummariesOf(writer: NamespaceWriter, { id, visibility }: StoredMemory): Promise<void> {
  for (const summary of await summariesOf(writer, [id])) {
    const exposes = visibility !== "public" && summary.visibility === "public";
    if (summary.status !== "active" && !exposes) continue;
    const changes = { status: "archived", visibility: exposes ? "personal" : summary.visibility } as const;
    await writer.memories.revise(summary, changes, {
      action: "archived",
      reason: exposes ? "withheld" : "source-changed",
    });
  }
}

/** What was to end on a memory's date follows that date, and goes on if the memory is forgotten. */
async function reschedulePredecessors({ memories }: NamespaceWriter, { id, at, status }: StoredMemory): Promise<void> {
  for (const earlier of await predecessorsOf(memories, id)) {
    if (earlier.status !== "active") continue;
    const changes = status === "archived" ? CURRENT : { validUntil: at };
    await memories.revise(earlier, changes, { action: "updated", reason: "scheduled" });
  }
}

export async function revise(
  writer: NamespaceWriter,
  before: StoredMemory,
  changes: Partial<StoredMemory>,
  revision: Revision,
): Promise<StoredMemory> {
  const after = await writer.memories.revise(before, changes, revision);
  if (after.content !== before.content || after.visibility !== "public" || after.status !== "active")
    await archiveSummariesOf(writer, after);
  const isMoved = after.at !== before.at || (after.status === "archived" && before.status !== "archived");
  // An undo takes back what followed from a change by itself.
  if (isMoved && before.at > before.createdAt && revision.reason !== "undo")
    await reschedulePredecessors(writer, after);
  return after;
}

export function noteUse({ memories }: NamespaceWriter, { id, useCount }: StoredMemory, now: Date): Promise<void> {
  return memories.note(id, { useCount: useCount + 1, lastUsedAt: now.toISOString() });
}

/** The same thing happening on another day is another event. */
export function areTwoEvents(first: StoredMemory, second: StoredMemory): boolean {
  const isEvent = ({ category, stated }: StoredMemory): boolean =>
    category === "event" && (stated.includes("category") || stated.includes("at"));
  return (isEvent(first) || isEvent(second)) && localDay(first.at) !== localDay(second.at);
}

/** The same text about two different entities is two facts. */
export async function repeatOf(memories: MemoryReader, memory: StoredMemory): Promise<StoredMemory | undefined> {
  const { id, content, entity } = memory;
  const others = (await memories.repeatsOf(content)).filter(
    (other) => other.id !== id && haveOneAudience(memory, other) && !areTwoEvents(memory, other),
  );
  return others.find((other) => !entity || !other.entity || fold(other.entity) === fold(entity));
}

export async function refuseRepeat(memories: MemoryReader, memory: StoredMemory): Promise<void> {
  const twin = await repeatOf(memories, memory);
  if (!twin) return;
  throw new TenaxError(
    "invalid_state",
    `The active memory ${twin.id} has this text already. Use that one, or forget it first.`,
  );
}

/** The id's random end makes a suffix without counting the memories that share the slug. */
export async function freeSlug(memory: StoredMemory, isTaken: (slug: string) => Promise<boolean>): Promise<string> {
  let { slug } = memory;
  for (let length = 4; await isTaken(slug); length++) slug = `${memory.slug}-${memory.id.slice(-length).toLowerCase()}`;
  return slug;
}

/** Whether its slug was made from the text that it has now. */
export function hasCurrentSlug({ id, slug, content }: StoredMemory): boolean {
  const fresh = slugOf(content);
  const suffix = slug.startsWith(`${fresh}-`) ? slug.slice(fresh.length + 1) : "";
  return slug === fresh || (suffix.length >= 4 && id.toLowerCase().endsWith(suffix));
}

export async function currentSlug({ memories }: NamespaceWriter, memory: StoredMemory): Promise<string> {
  if (isItem(memory) || hasCurrentSlug(memory)) return memory.slug;
  return freeSlug({ ...memory, slug: slugOf(memory.content) }, (slug) => memories.isSlugTaken(slug));
}

/** The memory as new readers get it: without the earlier wordings that its slug and its sources may hold. */
export async function shownTo(
  writer: NamespaceWriter,
  memory: StoredMemory,
  visibility: StoredMemory["visibility"],
): Promise<StoredMemory> {
  const slug = await currentSlug(writer, memory);
  return { ...memory, visibility, slug, sources: [], stated: [...new Set([...memory.stated, "visibility"])] };
}

/** One that is not public always has a suffix, or the next memory's suffix would give it away. */
async function withFreeSlug(memory: StoredMemory, isTaken: (slug: string) => Promise<boolean>): Promise<StoredMemory> {
  const isBarred = async (slug: string): Promise<boolean> =>
    (slug === memory.slug && memory.visibility !== "public") || isTaken(slug);
  return { ...memory, slug: await freeSlug(memory, isBarred) };
}

export async function add(
  { memories }: NamespaceWriter,
  memory: StoredMemory,
  embedding?: Embedding,
  cause?: Cause,
): Promise<StoredMemory> {
  const named = await withFreeSlug(memory, (slug) => memories.isSlugTaken(slug));
  await memories.add(named, embedding, cause);
  return named;
}

/** Like `add` for each, but in the same few statements however many they are. */
export async function addAll(writer: NamespaceWriter, all: readonly Unstored[]): Promise<StoredMemory[]> {
  if (all.length <= 1) return inTurn(all, ({ memory, embedding }) => add(writer, memory, embedding));
  const { bulk, memories } = writer;
  const taken = await bulk.takenSlugs(all.map(({ memory }) => memory.slug));
  const named = await inTurn(all, async ({ memory }) => {
    const each = await withFreeSlug(
      memory,
      async (slug) => taken.has(slug) || (slug !== memory.slug && memories.isSlugTaken(slug)),
    );
    taken.add(each.slug);
    return each;
  });
  await bulk.add("memory", named);
  await bulk.addVectors(new Map(all.flatMap(({ memory, embedding }) => (embedding ? [[memory.id, embedding]] : []))));
  const ids = named.map(({ id }) => id);
  await bulk.logAdded("memory", ids, "requested");
  return named;
}

function sourcesOf(kept: StoredMemory, other: StoredMemory): Source[] {
  const { content, at, origin, agent, session, sourceTurn } = other;
  const isKnown = (source: Source): boolean =>
    source.content === content &&
    source.origin === origin &&
    source.agent === agent &&
    source.session === session &&
    source.sourceTurn === sourceTurn;
  const tellings = [kept, ...kept.sources];
  const isNews = !tellings.some(isKnown) || (other.stated.includes("at") && tellings.every((each) => at > each.at));
  const told = isNews ? [{ content, at, origin, agent, session, sourceTurn }] : [];
  // Those that fall off the list stay in the revisions.
  return [...kept.sources, ...other.sources, ...told].slice(-LIMITS.sources);
}

/** The kept memory with all that another telling of it brought. */
export function absorbing(kept: StoredMemory, other: StoredMemory): StoredMemory {
  const vouches = authorityOf(other) > authorityOf(kept);
  // A tier is shown in place of the text, and so under its author's name.
  const tiers = other.principal === kept.principal ? other : kept;
  const raises = other.stated.includes("importance") && other.importance > kept.importance;
  return {
    ...kept,
    ...(vouches && { origin: other.origin, confidence: Math.max(kept.confidence, other.confidence) }),
    ...(raises && { importance: other.importance, stated: [...new Set([...kept.stated, "importance"])] }),
    tags: distinctLabels([...kept.tags, ...other.tags]),
    entities: distinctLabels([...kept.entities, ...other.entities]),
    entity: kept.entity ?? other.entity,
    files: [...new Set([...kept.files, ...other.files])],
    // Saying it again vouches for the code as it was at the later telling.
    fileMarks:
      other.id > kept.id ? { ...kept.fileMarks, ...other.fileMarks } : { ...other.fileMarks, ...kept.fileMarks },
    commit: other.id > kept.id ? (other.commit ?? kept.commit) : (kept.commit ?? other.commit),
    package: kept.package === other.package ? kept.package : null,
    metadata: { ...other.metadata, ...kept.metadata },
    abstract: kept.abstract ?? tiers.abstract,
    overview: kept.overview ?? tiers.overview,
    pinned: kept.pinned || other.pinned,
    term: other.term === "long" ? "long" : kept.term,
    sources: sourcesOf(kept, other),
  };
}

export async function absorb(
  writer: NamespaceWriter,
  kept: StoredMemory,
  other: StoredMemory,
  cause: Cause,
): Promise<StoredMemory> {
  const merged = absorbing(kept, other);
  return isDeepStrictEqual(merged, kept) ? kept : revise(writer, kept, merged, { action: "reinforced", ...cause });
}

/** A fact that is dated in the future takes over on that date. Until then the outdated one stays active. */
export async function retire(
  writer: NamespaceWriter,
  outdated: StoredMemory,
  by: StoredMemory,
  cause: Cause,
  now: Date,
): Promise<StoredMemory> {
  if (startsLater(by, now) && toldAt(outdated, now) < by.at) {
    if (outdated.supersededBy && (outdated.validUntil ?? "") <= by.at) return outdated;
    return revise(writer, outdated, { supersededBy: by.id, validUntil: by.at }, { action: "updated", ...cause });
  }
  const validUntil = by.at >= outdated.at ? by.at : now.toISOString();
  return revise(
    writer,
    outdated,
    { status: "superseded", supersededBy: by.id, validUntil },
    { action: "superseded", ...cause },
  );
}

/** Retires a memory for one that is stored already, which takes over its pin. */
export async function replaceWith(
  writer: NamespaceWriter,
  outdated: StoredMemory,
  by: StoredMemory,
  cause: Cause,
  now: Date,
): Promise<StoredMemory> {
  if (outdated.pinned && !by.pinned) await revise(writer, by, { pinned: true }, { action: "pinned", ...cause });
  return retire(writer, outdated, by, cause, now);
}

/** For two stored memories that say the same. One that holds only from a later date is not the one kept. */
export async function mergeInto(
  writer: NamespaceWriter,
  kept: StoredMemory,
  duplicate: StoredMemory,
  now: Date,
): Promise<void> {
  const cause = { reason: "consolidated" } as const;
  const [first, second] = startsLater(kept, now) && duplicate.at < kept.at ? [duplicate, kept] : [kept, duplicate];
  await retire(writer, second, await absorb(writer, first, second, cause), cause, now);
}

/** Someone who brought a memory back wants it beside whatever had replaced it. */
export async function wasRestored({ changes }: NamespaceReader, { id }: StoredMemory): Promise<boolean> {
  return (await changes.of(id)).some(({ action }) => action === "restored");
}

/** With both ends active, a chain can never close into a cycle. */
export function requireActive({ id, status, supersededBy }: StoredMemory): void {
  const state = status === "superseded" ? `superseded by ${supersededBy}` : status;
  if (status !== "active") throw new TenaxError("invalid_state", `Memory ${id} is ${state}. Restore it first.`);
}

/** The memories that this one directly replaced. */
export function predecessorsOf(memories: MemoryReader, id: string): Promise<StoredMemory[]> {
  return memories.page({ supersededBy: id }, "", LIMITS.results);
}
