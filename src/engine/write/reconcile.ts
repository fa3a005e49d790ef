// Compares a new memory with its neighbours, and decides whether it repeats, replaces or conflicts with them.
import type { ComparisonReason } from "../../model/change.ts";
import { fingerprint, newId } from "../../model/ids.ts";
import { authorityOf, isFromPerson, type StoredMemory, startsLater, toldAt } from "../../model/memory.ts";
import type { Embedding } from "../../store/search-index.ts";
import type { NamespaceWriter } from "../../store/store.ts";
import { compareByRules } from "../../text/claims/compare.ts";
import { inTurn } from "../../util/async.ts";
import { haveOneAudience } from "../core/audience.ts";
import { comparisonsOf, type Verdicts } from "./judge.ts";
import { linksTo, linkToNeighbours, type Neighbour, neighboursOf, noveltyAmong, type Subject } from "./neighbours.ts";
import {
  absorb,
  absorbing,
  add,
  addAll,
  areTwoEvents,
  noteUse,
  predecessorsOf,
  repeatOf,
  requireActive,
  retire,
  revise,
} from "./revise.ts";

const MOST_CONFLICTS = 3;
const USUAL_DEFAULT_BRANCHES = ["main", "master", "trunk", "develop"];
/** Below this, a memory that was given its confidence retires none that has more. */
const UNSURE = 0.5;

export interface Setting {
  verdicts: Verdicts;
  defaultBranch: string | null;
  now: Date;
}

export interface Decision {
  other: StoredMemory;
  /** The new memory folds into the other, retires it, is retired by it, or stands in conflict with it. */
  effect: "folds" | "retires" | "yields" | "conflicts";
  reason: ComparisonReason;
}

/** What an unmerged branch says holds only there. */
export function holdsOnBranchOf(memory: StoredMemory, other: StoredMemory, defaultBranch: string | null): boolean {
  return [null, other.branch, ...(defaultBranch ? [defaultBranch] : USUAL_DEFAULT_BRANCHES)].includes(memory.branch);
}

function mayRetire(newer: StoredMemory, older: StoredMemory, defaultBranch: string | null): boolean {
  // Others would lose the old fact without getting the new one, or one person would change what is another's alone.
  if (!haveOneAudience(newer, older) && (older.visibility !== "personal" || newer.principal !== older.principal))
    return false;
  const isUnsure = newer.stated.includes("confidence") && newer.confidence < Math.min(UNSURE, older.confidence);
  const trusted = authorityOf(newer) >= authorityOf(older) && !isUnsure;
  // What holds for one package may be an exception to what holds for the repository.
  return holdsOnBranchOf(newer, older, defaultBranch) && trusted && newer.package === older.package;
}

/** What someone filed as having happened stays true, whatever happens next. */
function isRecord({ category, stated }: StoredMemory): boolean {
  return stated.includes("category") && (category === "event" || category === "case");
}

export function decide(
  memory: StoredMemory,
  neighbours: readonly Neighbour[],
  { verdicts, defaultBranch, now }: Setting,
): Decision[] {
  const decisions = comparisonsOf(memory, neighbours, now).flatMap(({ other, isNewer, pair }): Decision[] => {
    const [older, newer] = isNewer ? [other, memory] : [memory, other];
    const { outcome, reason } = verdicts(pair);
    if (!reason || (reason === "reworded" && isRecord(older))) return [];
    // Two sentences of one message are both meant.
    if (reason !== "restated" && memory.sourceTurn !== null && memory.sourceTurn === other.sourceTurn) return [];
    const allowed = outcome === "replaces" && mayRetire(newer, older, defaultBranch);
    if (reason === "restated") {
      // Folding would carry one's wording to the other's readers.
      if (!haveOneAudience(memory, other) || areTwoEvents(older, newer)) return [];
      return [{ other, effect: allowed && isNewer && !startsLater(newer, now) ? "retires" : "folds", reason }];
    }
    return [{ other, effect: allowed && !isRecord(older) ? (isNewer ? "retires" : "yields") : "conflicts", reason }];
  });

  // "We dropped Redis" fits many memories, and then it is unclear which of them it ends.
  const isSweeping = ({ effect, reason }: Decision): boolean =>
    effect === "retires" && (reason === "switched" || reason === "negated");
  const sweeps = decisions.filter(isSweeping).length > 1;
  const settled = decisions.map(
    (decision): Decision => (sweeps && isSweeping(decision) ? { ...decision, effect: "conflicts" } : decision),
  );
  const conflicts = settled.filter(({ effect }) => effect === "conflicts").slice(0, MOST_CONFLICTS);
  return [...settled.filter(({ effect }) => effect !== "conflicts"), ...conflicts];
}

export interface Arrival extends Subject {
  /** The ids of near memories that were not stored when `nearKeys` was looked up. */
  nearIds?: string[];
  /** Its neighbours, if it repeats no stored memory and no decision concerns any of them. */
  unrelated?: Neighbour[];
  /** The ids of the memories that the caller says it replaces. */
  supersedes: string[];
  /** Whether the caller's role lets them change a memory. One that it does not is only contradicted or confirmed. */
  mayEdit(other: StoredMemory): boolean;
}

export interface Placement {
  kept: StoredMemory;
  isNew: boolean;
  /** Those of them that are still active end on its date. */
  retired: StoredMemory[];
  conflicts: { id: string; other: StoredMemory }[];
}

/** A fact that arrives late goes where its time puts it in the chain: 10 (January), then 20 (February), then 45. */
async function threadIntoHistory(
  writer: NamespaceWriter,
  memory: StoredMemory,
  { other, reason }: Decision,
  now: Date,
): Promise<StoredMemory> {
  let successor = other;
  for (;;) {
    const earlier = await predecessorsOf(writer.memories, successor.id);
    const between = earlier.find(({ at }) => at > memory.at);
    if (between) {
      successor = between;
      continue;
    }
    for (const each of earlier) {
      await revise(writer, each, { supersededBy: memory.id, validUntil: memory.at }, { action: "superseded", reason });
    }
    return retire(
      writer,
      memory,
      { ...successor, at: successor.at > memory.at ? successor.at : toldAt(successor, now) },
      { reason },
      now,
    );
  }
}

export async function openConflict(
  { conflicts }: NamespaceWriter,
  memory: StoredMemory,
  { other, reason }: Omit<Decision, "effect">,
  now: Date,
): Promise<Placement["conflicts"][number]> {
  const [older, newer] = toldAt(memory, now) >= toldAt(other, now) ? [other.id, memory.id] : [memory.id, other.id];
  const id = newId();
  await conflicts.add({
    id,
    older,
    newer,
    ground: reason,
    resolution: null,
    createdAt: now.toISOString(),
    resolvedAt: null,
  });
  return { id, other };
}

/** For a memory that someone edited or restored. They chose its text, so it retires nothing, but a clash is marked. */
export async function raiseConflicts(
  writer: NamespaceWriter,
  memory: StoredMemory,
  embedding: Embedding | undefined,
  now: Date,
  verdicts: Verdicts = compareByRules,
): Promise<void> {
  const known = (await writer.conflicts.involving([memory.id])).flatMap(({ older, newer }) => [older, newer]);
  const neighbours = (await neighboursOf(writer, memory, embedding, [])).filter(
    (each) => !known.includes(each.memory.id),
  );
  const clashes = decide(memory, neighbours, { verdicts, defaultBranch: null, now }).filter(
    ({ reason, other }) =>
      reason !== "restated" && other.supersededBy !== memory.id && memory.supersededBy !== other.id,
  );
  await inTurn(clashes, (decision) => openConflict(writer, memory, decision, now));
}

/** A restatement takes over all that the old wording had, and a correction its pin. */
function inheriting(memory: StoredMemory, { other, reason }: Decision): StoredMemory {
  if (reason !== "restated") return { ...memory, pinned: memory.pinned || other.pinned };
  const { useCount, lastUsedAt, helped, failed } = other;
  return { ...absorbing(memory, other), useCount, lastUsedAt, helped, failed };
}

async function neighboursNow(writer: NamespaceWriter, arrival: Arrival): Promise<Neighbour[]> {
  const { memory, embedding, nearKeys, nearIds = [] } = arrival;
  const latest = nearIds.length > 0 ? await writer.index.entriesOf(nearIds) : [];
  return neighboursOf(writer, memory, embedding, [...nearKeys, ...latest.map(({ key }) => key)]);
}

function marksOf(
  { embedding }: Arrival,
  neighbours: readonly Neighbour[],
): Pick<StoredMemory, "novelty" | "linkedWith"> {
  return { novelty: noveltyAmong(neighbours), linkedWith: embedding?.model ?? "keywords" };
}

export async function reconcile(writer: NamespaceWriter, arrival: Arrival, setting: Setting): Promise<Placement> {
  const { now } = setting;
  const { memory, embedding, supersedes, mayEdit } = arrival;
  const repeated = await repeatOf(writer.memories, memory);
  const named = (await writer.memories.byIds(supersedes)).filter(
    ({ id, supersededBy }) => !repeated || ![id, supersededBy].includes(repeated.id),
  );
  named.forEach(requireActive);
  const near = repeated ? [] : await neighboursNow(writer, arrival);
  const neighbours = near.filter((each) => !supersedes.includes(each.memory.id));
  const decisions = decide(memory, neighbours, setting).map((decision): Decision => {
    if (decision.effect !== "retires" || mayEdit(decision.other)) return decision;
    return { ...decision, effect: decision.reason === "restated" ? "folds" : "conflicts" };
  });
  const having = (effect: Decision["effect"]): Decision[] => decisions.filter((decision) => decision.effect === effect);
  const retireNamed = (by: StoredMemory): Promise<StoredMemory[]> =>
    inTurn(named, (each) => retire(writer, each, by, { reason: "requested" }, now));

  const original = repeated ?? having("folds")[0]?.other;
  if (original) {
    const cause = { reason: repeated ? "repeated" : "restated" } as const;
    const kept = mayEdit(original) ? await absorb(writer, original, memory, cause) : original;
    // An agent that repeats what it was given has not used it.
    if (isFromPerson(memory)) await noteUse(writer, kept, now);
    return { kept, isNew: false, retired: await retireNamed(kept), conflicts: [] };
  }

  const marks = marksOf(arrival, neighbours);
  const outdatedBy = having("yields").find(({ other }) => !startsLater(other, now));
  if (outdatedBy && named.length === 0) {
    const added = await add(writer, { ...memory, ...marks }, embedding);
    return { kept: await threadIntoHistory(writer, added, outdatedBy, now), isNew: true, retired: [], conflicts: [] };
  }

  let kept = await add(writer, { ...having("retires").reduce(inheriting, memory), ...marks }, embedding);
  const coming = having("yields").filter(({ other }) => startsLater(other, now));
  for (const { other, reason } of coming) kept = await retire(writer, kept, other, { reason }, now);
  const retired = await inTurn(having("retires"), ({ other, reason }) => retire(writer, other, kept, { reason }, now));
  const disputed = [...having("conflicts"), ...having("yields").filter((decision) => !coming.includes(decision))];
  const conflicts = await inTurn(disputed, (decision) => openConflict(writer, kept, decision, now));
  const unaffected = neighbours.filter((each) => !decisions.some(({ other }) => other.id === each.memory.id));
  await linkToNeighbours(writer, kept, unaffected, now);
  return { kept, isNew: true, retired: [...(await retireNamed(kept)), ...retired], conflicts };
}

async function addUnrelated(writer: NamespaceWriter, arrivals: readonly Arrival[], now: Date): Promise<Placement[]> {
  const added = await addAll(
    writer,
    arrivals.map((each) => ({ ...each, memory: { ...each.memory, ...marksOf(each, each.unrelated ?? []) } })),
  );
  const links = arrivals.flatMap(({ memory, unrelated = [] }) => linksTo(memory, unrelated, now));
  await writer.links.addAll(links, { reason: "similar" });
  return added.map((kept) => ({ kept, isNew: true, retired: [], conflicts: [] }));
}

/** Places each as if it came alone, in order. Most change no other memory, and each run of those is written together. */
export async function reconcileAll(
  writer: NamespaceWriter,
  arrivals: readonly Arrival[],
  setting: Setting,
): Promise<Placement[]> {
  const placements: Placement[] = [];
  const run: Arrival[] = [];
  const texts = new Set<string>();
  /** The ids of the memories that are no longer what they were when neighbours were looked up. */
  const changed = new Set<string>();
  for (const arrival of arrivals) {
    const { memory, unrelated, supersedes } = arrival;
    const isFirstOfItsText = texts.size < texts.add(fingerprint(memory.content)).size;
    if (isFirstOfItsText && supersedes.length === 0 && unrelated?.every((each) => !changed.has(each.memory.id))) {
      run.push(arrival);
      continue;
    }
    placements.push(...(await addUnrelated(writer, run.splice(0), setting.now)));
    const placement = await reconcile(writer, arrival, setting);
    placements.push(placement);
    const { kept, isNew, retired } = placement;
    if (!isNew || retired.length > 0 || kept.supersededBy)
      for (const { id } of [memory, kept, ...retired]) changed.add(id);
  }
  return [...placements, ...(await addUnrelated(writer, run, setting.now))];
}
