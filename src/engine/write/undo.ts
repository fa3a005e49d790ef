// Takes changes back by making new ones, so the log stays whole and nothing is deleted.
import { isDeepStrictEqual } from "node:util";
import { type Cause, type Change, isPurge, type UndoInput, type UndoResult } from "../../model/change.ts";
import { TenaxError } from "../../model/errors.ts";
import type { StoredMemory } from "../../model/memory.ts";
import type { Namespace } from "../../model/namespace.ts";
import { isWritten } from "../../model/session.ts";
import type { ChangeReader, NamespaceWriter } from "../../store/store.ts";
import { tiersOf } from "../../text/shorten.ts";
import { grantedAtOf, visibleVersions } from "../core/audience.ts";
import { authorOf, type Engine } from "../core/engine.ts";
import { target } from "../core/namespaces.ts";
import { findMemory } from "../core/records.ts";
import { described, END_OF_LOG, successorsOf } from "./history.ts";
import { CURRENT, noteUse, predecessorsOf, refuseRepeat, repeatOf, revise, summariesOf } from "./revise.ts";

const PAGE = 500;
const NOT_LOGGED = ["updatedAt", "useCount", "lastUsedAt", "helped", "failed", "novelty", "linkedWith"];

/** Any change to a memory can be taken back, and of the others these. */
const REVERSIBLE = ["conflict added", "conflict resolved", "link added", "alias added"];
/** A session's changes with these reasons too: a handoff was written, or was taken up or cleared. */
const OF_HANDOFFS = ["handoff", "closed"];
/** Changes with these reasons make sense only together. */
const WHOLE = ["resolution", "alias", "reviewed"];
/** A bulk write does one of these to each of its memories, for one of these reasons. */
const OF_BULK = {
  actions: ["archived", "restored", "pinned", "unpinned", "updated"],
  reasons: ["requested", "reviewed", "faded", "expired", "source-changed"],
};

function isReversible({ recordType, action, reason }: Change): boolean {
  return (
    reason !== "undo" &&
    reason !== "withheld" &&
    !isPurge({ reason }) &&
    (recordType === "memory" || OF_HANDOFFS.includes(reason) || REVERSIBLE.includes(`${recordType} ${action}`))
  );
}

/** The changes that are still in force and can be taken back, the latest first. `onlyOwn` leaves out what sync did. */
async function* standing(log: ChangeReader, onlyOwn = false): AsyncGenerator<Change> {
  const undone = new Set<number | null>();
  const purged = new Set<string>();
  for (
    let page = await log.before(END_OF_LOG, PAGE);
    page.length > 0;
    page = await log.before(page.at(-1)?.number ?? 0, PAGE)
  ) {
    const foreign = new Set(onlyOwn ? await log.foreign(page.at(-1)?.number ?? 0, page[0]?.number ?? 0) : []);
    for (const change of page) {
      undone.add(change.undoes);
      if (change.action === "removed" && (isPurge(change) || change.recordType === "session"))
        purged.add(change.recordId);
      if (onlyOwn && (foreign.has(change.number) || change.reason === "synced")) continue;
      if (isReversible(change) && !undone.has(change.number) && !purged.has(change.recordId)) yield change;
    }
  }
}

/** A token or a context that names an agent is that agent, and not the person's other ones. */
function isCallers({ principal, rights }: Engine, change: Change): boolean {
  return change.principal === principal && (!rights.agent || change.agent === rights.agent);
}

/** Passing over it would take back an earlier write, which is not what the caller means. */
async function refuseRemovedLink(engine: Engine, log: ChangeReader): Promise<void> {
  const last = (await log.before(END_OF_LOG, PAGE)).find((change) => isCallers(engine, change));
  if (last?.recordType !== "link" || last.action !== "removed" || last.reason !== "requested") return;
  throw new TenaxError(
    "invalid_state",
    "Your last write removed a link, which cannot be undone. Add it again with `tenax relate`, or name an earlier " +
      "change with `tenax undo --change N`.",
  );
}

/** One change that is asked for by name; else the caller's own latest transaction whole. */
async function chosen(
  engine: Engine,
  { changes: log, conflicts }: NamespaceWriter,
  memoryId: string | undefined,
  number: number | undefined,
): Promise<Change[]> {
  const named = memoryId !== undefined || number !== undefined;
  if (!named) await refuseRemovedLink(engine, log);
  let batch: Change[] = [];
  let match: Change | undefined;
  for await (const change of standing(log, !named)) {
    if (!named && !isCallers(engine, change)) continue;
    if (change.batch !== batch[0]?.batch) {
      if (match) break;
      batch = [];
    }
    batch.push(change);
    if ((memoryId ?? change.recordId) === change.recordId && (number ?? change.number) === change.number)
      match ??= change;
  }
  const lack = number === undefined ? "There is nothing to undo" : `Change ${number} is not there, or cannot be undone`;
  if (!match) throw new TenaxError("invalid_state", `${lack}. \`tenax changes\` shows what was done.`);
  if (!named || WHOLE.includes(match.reason)) return batch;
  // The conflicts that an edit opened go with it.
  const opened = (await conflicts.involving([match.recordId])).map(({ id }) => id);
  return [...batch.filter(({ action, recordId }) => action === "added" && opened.includes(recordId)), match];
}

async function wholeBatch(log: ChangeReader, batch: number): Promise<Change[]> {
  const changes: Change[] = [];
  for await (const change of standing(log)) {
    if (change.batch < batch) break;
    if (change.batch === batch) changes.push(change);
  }
  if (changes.length > 0) return changes;
  throw new TenaxError("invalid_state", "That write is not there, or was undone already. See `tenax changes`.");
}

/** The fields as they were before the change. Refuses when a later one has touched them. */
async function earlierFields(
  { memories }: NamespaceWriter,
  current: StoredMemory,
  { number }: Change,
): Promise<Partial<StoredMemory>> {
  const [before = current, after = current] = (await memories.revisions(current.id))
    .filter(({ change }) => change >= number)
    .map(({ memory }) => memory);
  const fields = (Object.keys(before) as (keyof StoredMemory)[]).filter(
    (name) => !NOT_LOGGED.includes(name) && !isDeepStrictEqual(before[name], after[name]),
  );
  const isAs = (state: StoredMemory): boolean => fields.every((name) => isDeepStrictEqual(current[name], state[name]));
  if (isAs(after) || isAs(before)) return Object.fromEntries(fields.map((name) => [name, before[name]]));
  throw new TenaxError(
    "invalid_state",
    `Memory ${current.id} was changed again after change ${number}. Undo that first.`,
  );
}

/** What an archived memory had replaced is current again, so that no chain is left without an end. */
async function releasePredecessors(writer: NamespaceWriter, { id }: StoredMemory): Promise<void> {
  for (const earlier of await predecessorsOf(writer.memories, id)) {
    const twin = await repeatOf(writer.memories, earlier);
    const released =
      earlier.status === "archived" ? { supersededBy: null } : twin ? { supersededBy: twin.id } : CURRENT;
    const after = await revise(writer, earlier, released, { action: "restored", reason: "undo" });
    if (after.status === "archived") await releasePredecessors(writer, after);
  }
}

/** Taking it back would bring back a text that the caller could never see. */
async function refuseHidden(
  engine: Engine,
  { memories }: NamespaceWriter,
  change: Change,
  grantedAt?: string,
): Promise<void> {
  const current = (await memories.byId(change.recordId)) as StoredMemory;
  const { since } = await visibleVersions(engine, memories, current, grantedAt);
  if (change.number > since) return;
  throw new TenaxError("forbidden", `Change ${change.number} was made before the memory was shared with you.`);
}

/** The memory as it was just before a change. Undefined if it was not there yet. */
async function stateBefore(
  { memories, changes }: NamespaceWriter,
  memory: StoredMemory,
  { number }: Change,
): Promise<StoredMemory | undefined> {
  const [first] = await changes.of(memory.id);
  if (first?.action === "added" && first.number > number) return undefined;
  return (await memories.revisions(memory.id)).find(({ change }) => change >= number)?.memory ?? memory;
}

/** Two memories with one text may come back, if that is how they were. */
async function refuseLaterRepeat(writer: NamespaceWriter, memory: StoredMemory, change: Change): Promise<void> {
  const twin = await repeatOf(writer.memories, memory);
  const then = twin && (await stateBefore(writer, twin, change));
  if (twin && (then?.status !== "active" || then.content !== twin.content)) await refuseRepeat(writer.memories, memory);
}

async function takeBackFromMemory(
  engine: Engine,
  writer: NamespaceWriter,
  change: Change,
  cause: Cause,
): Promise<void> {
  const current = (await writer.memories.byId(change.recordId)) as StoredMemory;
  const fields: Partial<StoredMemory> =
    change.action === "added" ? { status: "archived" } : await earlierFields(writer, current, change);
  if ("visibility" in fields && current.principal !== engine.principal)
    throw new TenaxError("forbidden", "Only its author decides who sees a memory.");
  if (fields.slug && fields.slug !== current.slug && (await writer.memories.isSlugTaken(fields.slug)))
    throw new TenaxError("invalid_state", `Another memory now has the key or URI that memory ${current.id} had.`);
  const action = fields.status === "archived" ? "archived" : fields.status === "active" ? "restored" : "updated";
  const after = await revise(writer, current, fields, { action, ...cause });
  if (after.status === "active") await refuseLaterRepeat(writer, after, change);
  if (change.action === "added" && !after.supersededBy) await releasePredecessors(writer, after);
  if (change.reason === "faded") await noteUse(writer, after, engine.clock());
}

/** A handoff that is taken back is cleared, and so stays in the record. One that was closed is given again. */
async function takeBackFromSession({ sessions }: NamespaceWriter, change: Change, cause: Cause): Promise<void> {
  const session = await sessions.byId(change.recordId);
  if (!session) throw new TenaxError("invalid_state", `Session ${change.recordId} is no longer in this project.`);
  const reopened = isWritten(session) ? "open" : null;
  await sessions.update(
    { ...session, handoffState: change.reason === "closed" ? reopened : "cleared" },
    "updated",
    cause,
  );
}

/** A chain may end in an archived memory, if it did so before the change too. */
async function requireSoundChain(writer: NamespaceWriter, change: Change): Promise<void> {
  const [{ memories }, id] = [writer, change.recordId];
  const memory = (await memories.byId(id)) as StoredMemory;
  const end = (await successorsOf(memories, memory)).at(-1) ?? memory;
  if (!memory.supersededBy || end.status === "active") return;
  if (!end.supersededBy && (await stateBefore(writer, end, change))?.status === end.status) return;
  throw new TenaxError("invalid_state", `Undoing that would leave memory ${id} replaced by one that is not current.`);
}

/** Outside a repository a save by hand goes to `global`, and other writes to the folder's project. */
async function lastWrittenTo(engine: Engine, input: UndoInput): Promise<Namespace | undefined> {
  const { namespace: read } = await target(engine, input.namespace);
  if (input.batch || input.change) return read;
  const { namespace: written } = await target(engine, input.namespace, true);
  if (!read || !written || read.id === written.id) return read;
  const lastAt = async ({ id }: Namespace): Promise<string> => {
    for await (const change of standing(engine.store.read(id).changes, true))
      if (isCallers(engine, change)) return change.at;
    return "";
  };
  return (await lastAt(written)) >= (await lastAt(read)) ? written : read;
}

async function takeBack(engine: Engine, writer: NamespaceWriter, change: Change, grantedAt?: string): Promise<void> {
  if (change.recordType === "memory") await refuseHidden(engine, writer, change, grantedAt);
  const cause = { reason: "undo", undoes: change.number } as const;
  if (change.recordType === "link") await writer.links.remove(change.recordId, cause);
  else if (change.recordType === "alias") await writer.entities.removeAlias(change.recordId, cause);
  else if (change.recordType === "conflict" && change.action === "added")
    await writer.conflicts.remove(change.recordId, cause);
  else if (change.recordType === "conflict") await writer.conflicts.resolve(change.recordId, null, cause);
  else if (change.recordType === "session") await takeBackFromSession(writer, change, cause);
  else await takeBackFromMemory(engine, writer, change, cause);
}

/** For each change of a bulk write, the memory that it was made for. Undefined for a write that makes sense only whole. */
function subjectsOf(changes: readonly Change[]): Map<Change, string> | undefined {
  const subjects = new Map<Change, string>();
  let subject: string | undefined;
  for (const change of changes.toSorted((a, b) => a.number - b.number)) {
    const { recordType, recordId, action, reason } = change;
    const isOwn = recordType === "memory" && OF_BULK.actions.includes(action) && OF_BULK.reasons.includes(reason);
    const follows = reason === "scheduled" || (recordType === "conflict" && action === "added");
    if (isOwn && reason !== "source-changed") subject = recordId;
    if (!subject || !(isOwn || follows)) return undefined;
    subjects.set(change, isOwn ? recordId : subject);
  }
  return subjects;
}

/** Rolls the transaction back, so that it can run again without the memories that refused. */
class SomeRefused extends Error {}

/** `left` has the reason for each memory that is to be left out, and gains those that refuse now. */
async function takeBackAll(
  engine: Engine,
  writer: NamespaceWriter,
  changes: Change[],
  left: Map<string, string>,
  grantedAt?: string,
): Promise<UndoResult> {
  const subjects = subjectsOf(changes);
  // A summary quotes its sources, and so cannot come back without them.
  for (const { id } of left.size > 0 ? await summariesOf(writer, [...left.keys()]) : [])
    if (!left.has(id) && changes.some(({ recordId, action }) => recordId === id && action === "archived"))
      left.set(id, "It is a summary of a memory that was left.");
  const wanted = changes.filter((change) => !left.has(subjects?.get(change) ?? ""));
  if (wanted.length === 0) throw new TenaxError("invalid_state", [...left.values()][0] as string);

  const known = left.size;
  const leave = (change: Change, error: unknown): void => {
    const subject = subjects?.get(change);
    if (!subject || !(error instanceof TenaxError) || error.code !== "invalid_state") throw error;
    left.set(subject, error.message);
  };
  for (const change of wanted) await takeBack(engine, writer, change, grantedAt).catch((error) => leave(change, error));
  if (left.size === known)
    for (const change of wanted)
      if (change.recordType === "memory")
        await requireSoundChain(writer, change).catch((error) => leave(change, error));
  if (left.size > known) throw new SomeRefused();

  const memories = new Map((await writer.memories.byIds([...left.keys()])).map((memory) => [memory.id, memory]));
  return {
    undone: await described(writer, wanted),
    left: [...left].flatMap(([id, reason]) => {
      const memory = memories.get(id);
      return memory ? { id, abstract: tiersOf(memory).abstract, reason } : [];
    }),
  };
}

export async function undo(engine: Engine, input: UndoInput): Promise<UndoResult> {
  if (input.batch && (input.id || input.change))
    throw new TenaxError("invalid_input", "batch names a whole write, so leave out id and change.");
  const held = input.id ? await findMemory(engine, input.id) : undefined;
  const namespace = held?.namespace ?? (await lastWrittenTo(engine, input));
  if (!namespace) throw new TenaxError("invalid_state", "There is nothing to undo here yet.");
  const grantedAt = await grantedAtOf(engine, namespace);
  const left = new Map<string, string>();
  let changes: Change[] | undefined;
  const attempt = (): Promise<UndoResult> =>
    engine.store
      .write(namespace.id, authorOf(engine), async (writer) => {
        // A later attempt is for the same write, whatever has been written since.
        const batch = input.batch ?? (input.id || input.change ? undefined : changes?.[0]?.batch);
        changes = await (batch
          ? wholeBatch(writer.changes, batch)
          : chosen(engine, writer, held?.memory.id, input.change));
        return takeBackAll(engine, writer, changes, left, grantedAt);
      })
      .catch((error) => (error instanceof SomeRefused ? attempt() : Promise.reject(error)));
  return attempt();
}
