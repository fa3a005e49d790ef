// The review inbox: lists the memories that need a person's decision, and applies it. Each is a logged change, which
// is also what takes it off the list.
import { REVIEW_PREFIX } from "../../model/agent-context.ts";
import type {
  CheckStaleInput,
  Flag,
  ReviewInput,
  ReviewList,
  SettledReview,
  SettleReviewInput,
  StalePage,
  Verdict,
} from "../../model/browse.ts";
import { TenaxError } from "../../model/errors.ts";
import type { StoredMemory } from "../../model/memory.ts";
import type { Namespace } from "../../model/namespace.ts";
import { sampleOf } from "../../providers/files/source-files.ts";
import { git } from "../../providers/git/repository.ts";
import type { NamespaceReader, NamespaceWriter } from "../../store/store.ts";
import { DAY_MS } from "../../text/dates.ts";
import { fold } from "../../text/terms.ts";
import { inTurn } from "../../util/async.ts";
import { authorOf, type Engine } from "../core/engine.ts";
import { forReading } from "../core/namespaces.ts";
import { findMemory, type HeldMemory, present } from "../core/records.ts";
import { staleCheck, worktreeOf } from "../search/stale.ts";
import { update } from "../write/edit.ts";
import { CURRENT, refuseRepeat, requireActive, retire, revise } from "../write/revise.ts";

/** The store's index of uncertain memories has the same bound. */
const UNCERTAIN_BELOW = 0.6;
/** A supersession that nobody objects to for this long is taken to be fine. */
const SUPERSESSION_DAYS = 30;
const CHECKED_AT_ONCE = 200;
const REVIEWED = { reason: "reviewed" } as const;
const CONFIRMED = 0.9;

const isUncertain = ({ confidence }: StoredMemory): boolean => confidence < UNCERTAIN_BELOW;

const isReviewTag = (tag: string): boolean => fold(tag).startsWith(REVIEW_PREFIX);

function flagsOf(memory: StoredMemory, wasCorrected: boolean): Flag[] {
  const notes = memory.tags.filter(isReviewTag).map((tag) => tag.slice(REVIEW_PREFIX.length));
  return [
    ...(wasCorrected ? [{ kind: "corrected" } as const] : []),
    ...notes.map((note) => ({ kind: "review", note }) as const),
    ...(isUncertain(memory) ? [{ kind: "uncertain" } as const] : []),
  ];
}

// The lists of the review inbox. None of them reads more of a large store than of a small one.

function latest<Item>(items: readonly Item[], keyOf: (item: Item) => string, limit: number): Item[] {
  return items.toSorted((a, b) => (keyOf(a) < keyOf(b) ? 1 : -1)).slice(0, limit);
}

async function supersessionsIn(
  engine: Engine,
  namespace: Namespace,
  limit: number,
): Promise<ReviewList["supersessions"]> {
  const { memories, reviews } = engine.store.read(namespace.id);
  const since = new Date(engine.clock().getTime() - SUPERSESSION_DAYS * DAY_MS).toISOString();
  const changes = await (await reviews()).supersessions(since, limit);
  const retired = await memories.byIds(changes.map(({ recordId }) => recordId));
  const replacements = await memories.byIds(retired.flatMap(({ supersededBy }) => supersededBy ?? []));
  return changes.flatMap((change) => {
    const memory = retired.find(({ id }) => id === change.recordId);
    // It may have been purged, or made private, since.
    const by = replacements.find(({ id }) => id === memory?.supersededBy);
    if (!memory || !by) return [];
    return { retired: present({ namespace, memory }), replacement: present({ namespace, memory: by }), change };
  });
}

async function flaggedIn({ store }: Engine, namespace: Namespace, limit: number): Promise<ReviewList["flagged"]> {
  const reader = store.read(namespace.id);
  const reviews = await reader.reviews();
  const lists = [await reviews.corrected(limit), await reviews.flaggedByAgents(limit), await reviews.uncertain(limit)];
  const ids = [...new Set(lists.flat())];
  const corrected = ids.length > 0 ? await reviews.corrected(ids.length, ids) : [];
  return (await reader.memories.byIds(ids)).map((memory) => ({
    memory: present({ namespace, memory }),
    flags: flagsOf(memory, corrected.includes(memory.id)),
  }));
}

export async function listForReview(engine: Engine, { limit, ...selection }: ReviewInput): Promise<ReviewList> {
  const { namespaces } = await forReading(engine, selection);
  const supersessions = await inTurn(namespaces, (namespace) => supersessionsIn(engine, namespace, limit));
  const flagged = await inTurn(namespaces, (namespace) => flaggedIn(engine, namespace, limit));
  return {
    supersessions: latest(supersessions.flat(), ({ change }) => change.at + change.recordId, limit),
    days: SUPERSESSION_DAYS,
    // What someone objected to goes before what is only unsure.
    flagged: latest(flagged.flat(), ({ memory, flags }) => Number(flags[0]?.kind !== "uncertain") + memory.id, limit),
  };
}

export async function checkStale(engine: Engine, { before, ...selection }: CheckStaleInput): Promise<StalePage> {
  const checkedOut: Namespace[] = [];
  for (const namespace of (await forReading(engine, selection)).namespaces)
    if (await worktreeOf(engine, namespace)) checkedOut.push(namespace);
  const naming = await inTurn(checkedOut, async ({ id }) =>
    (await engine.store.read(id).reviews()).namingFiles(before, CHECKED_AT_ONCE + 1),
  );
  const page = latest(naming.flat(), (id) => id, CHECKED_AT_ONCE);

  const memories: StalePage["memories"] = [];
  for (const [index, namespace] of checkedOut.entries()) {
    const check = await staleCheck(engine, namespace);
    const ids = naming[index]?.filter((id) => page.includes(id)) ?? [];
    for (const memory of await engine.store.read(namespace.id).memories.byIds(ids)) {
      const stale = await check(memory);
      if (stale.length > 0) memories.push({ ...present({ namespace, memory }), stale });
    }
  }
  return {
    memories: latest(memories, ({ id }) => id, CHECKED_AT_ONCE),
    checked: page.length,
    hasCheckout: checkedOut.length > 0,
    next: naming.flat().length > page.length ? (page.at(-1) ?? null) : null,
  };
}

type Marks = Partial<Pick<StoredMemory, "files" | "fileMarks" | "commit">>;

/** Confirms the memory against the code as it is now: follows a renamed file, and drops a deleted one. */
async function freshMarks(engine: Engine, { namespace, memory }: HeldMemory): Promise<Marks> {
  const worktree = await worktreeOf(engine, namespace);
  const stale = await (await staleCheck(engine, namespace))(memory);
  if (!worktree || stale.length === 0) return {};
  const followed = (path: string): string[] => {
    const file = stale.find((each) => each.path === path);
    return file?.change === "deleted" ? [] : [file?.renamedTo ?? path];
  };
  const marked = Object.keys(memory.fileMarks).flatMap(followed);
  return {
    files: [...new Set(memory.files.flatMap(followed))],
    fileMarks: Object.fromEntries(marked.map((path) => [path, sampleOf(worktree, path)])),
    commit: (await git(worktree, "rev-parse", "HEAD")) || null,
  };
}

async function reviewCurrent(
  writer: NamespaceWriter,
  memory: StoredMemory,
  verdict: Verdict,
  marks: Marks | undefined,
): Promise<unknown> {
  requireActive(memory);
  if (verdict === "archive") return revise(writer, memory, { status: "archived" }, { action: "archived", ...REVIEWED });
  const surer = isUncertain(memory) && {
    confidence: CONFIRMED,
    stated: [...new Set([...memory.stated, "confidence"])],
  };
  const tags = memory.tags.filter((tag) => !isReviewTag(tag));
  return revise(writer, memory, { ...marks, ...surer, tags }, { action: "updated", ...REVIEWED });
}

async function reviewRetired(
  writer: NamespaceWriter,
  memory: StoredMemory,
  verdict: Verdict,
  now: Date,
): Promise<unknown> {
  const { id, status, supersededBy } = memory;
  const replacement = status === "superseded" && supersededBy && (await writer.memories.byId(supersededBy));
  if (!replacement)
    throw new TenaxError("invalid_state", `Memory ${id} is not superseded, and ${verdict} is for one that is.`);
  if (verdict === "accept") return revise(writer, memory, {}, { action: "updated", ...REVIEWED });
  const restored = await revise(writer, memory, CURRENT, { action: "restored", ...REVIEWED });
  if (verdict === "keep_retired") {
    requireActive(replacement);
    await retire(writer, replacement, restored, REVIEWED, now);
  }
  return refuseRepeat(writer.memories, restored);
}

async function latestChangeTo({ changes }: NamespaceReader, id: string): Promise<number> {
  return (await changes.of(id)).at(-1)?.number as number;
}

/** One transaction, which is undone whole. Gives the number of a change of it. */
async function settleIn(engine: Engine, namespace: Namespace, held: HeldMemory[], verdict: Verdict): Promise<number> {
  const marks = verdict === "confirm" ? await inTurn(held, (each) => freshMarks(engine, each)) : [];
  return engine.store.write(namespace.id, authorOf(engine), async (writer) => {
    for (const [index, each] of held.entries()) {
      const memory = (await writer.memories.byId(each.memory.id)) as StoredMemory;
      if (verdict === "confirm" || verdict === "archive") await reviewCurrent(writer, memory, verdict, marks[index]);
      else await reviewRetired(writer, memory, verdict, engine.clock());
    }
    return latestChangeTo(writer, held[0]?.memory.id as string);
  });
}

async function correct(engine: Engine, id: string, content: string): Promise<SettledReview["undo"]> {
  const { namespace, memory } = await findMemory(engine, id);
  requireActive(memory);
  await update(engine, { id, content });
  return [{ namespace: namespace.name, change: await latestChangeTo(engine.store.read(namespace.id), memory.id) }];
}

export async function settleReview(
  engine: Engine,
  { ids, verdict, content }: SettleReviewInput,
): Promise<SettledReview> {
  if (content && (verdict !== "confirm" || ids.length !== 1))
    throw new TenaxError("invalid_input", "content is for confirm, with one memory.");
  const undo = content ? await correct(engine, ids[0] as string, content) : [];
  const held = await inTurn([...new Set(ids)], (id) => findMemory(engine, id));
  for (const namespace of new Map(held.map((each) => [each.namespace.id, each.namespace])).values()) {
    const own = held.filter((each) => each.namespace.id === namespace.id);
    undo.unshift({ namespace: namespace.name, change: await settleIn(engine, namespace, own, verdict) });
  }
  return { undo };
}
