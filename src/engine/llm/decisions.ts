// Carries out one decision of the model, as far as it is allowed.

import { newId } from "../../model/ids.ts";
import type { StoredMemory } from "../../model/memory.ts";
import type { Namespace } from "../../model/namespace.ts";
import type { Turn } from "../../model/turn.ts";
import type { Embedding } from "../../store/search-index.ts";
import { textToEmbed } from "../../store/searchable.ts";
import type { NamespaceWriter } from "../../store/store.ts";
import { inferCategory } from "../../text/category.ts";
import { isWhollyRedacted } from "../../text/redact.ts";
import { overlap, terms } from "../../text/terms.ts";
import { addressed } from "../access/audience.ts";
import { wasDiscarded } from "../capture/discarded.ts";
import { appraised, memoryFrom } from "../remember/enrich.ts";
import { absorbing, add, repeatOf, retire, revise, toldAt } from "../remember/revise.ts";
import { judge } from "../truth/judge.ts";
import { keysByVector, neighboursOf } from "../truth/neighbours.ts";
import { raiseConflicts } from "../truth/reconcile.ts";
import { embedIn } from "../vectors/origin.ts";
import { type Deed, modelAsAuthor, type Sitting } from "./ask.ts";
import { defaultBranchOf, isUnfoundedRule, objectionTo, repeatsPaste } from "./authority.ts";
import type { Excerpt } from "./excerpt.ts";
import type { Decision } from "./tasks.ts";

const LLM = { reason: "llm" } as const;
const LONGEST_STATEMENT = 1500;
/** With this share of its terms, a statement is taken for a forgotten one in other words. */
const PARAPHRASE = 0.4;

interface Proposal {
  decision: Decision;
  memory: StoredMemory;
  embedding: Embedding | undefined;
  nearKeys: number[];
  /** The memory to update or supersede, as the model saw it. */
  shown: StoredMemory | undefined;
  defaultBranch: string | null;
}

/** `conflict` is the id of one that the decision opened. */
type Outcome = Deed & { conflict?: string };

const refusal = (reason: string, about?: StoredMemory): Deed => ({
  action: "refused",
  record: about?.id ?? null,
  reason,
});

/** The model may reword what was forgotten, so the turn that it came from is closed to it. */
async function wasForgotten(writer: NamespaceWriter, memory: StoredMemory, { turns }: Excerpt): Promise<boolean> {
  if (await wasDiscarded(writer, memory)) return true;
  const own = new Set(terms(memory.content));
  const siblings = await writer.memories.fromTurns([...turns.values()].map(({ id }) => id));
  return siblings.some(({ status, sourceTurn, content }) => {
    const sameTurn = sourceTurn === memory.sourceTurn;
    const alike = overlap(own, new Set(terms(content))) >= PARAPHRASE;
    return status === "archived" ? sameTurn || alike : status === "superseded" && sameTurn && alike;
  });
}

/** Its turn may have been purged while the model was reading it. */
async function wasPurged(
  writer: NamespaceWriter,
  namespace: Namespace,
  { content }: StoredMemory,
  turn: Turn,
): Promise<boolean> {
  return (await writer.tombstones.purgedAmong(namespace, [content, turn.content])).size > 0;
}

async function obstacleTo(writer: NamespaceWriter, proposal: Proposal): Promise<Deed | undefined> {
  const { memory, embedding, nearKeys, shown, defaultBranch } = proposal;
  const rulings = judge(memory, await neighboursOf(writer, memory, embedding, nearKeys), defaultBranch);
  const restated = rulings.find(({ ground, other }) => ground === "restated" && other.id !== shown?.id)?.other;
  const twin = (await repeatOf(writer.memories, memory)) ?? restated;
  if (twin) return { action: "left", record: twin.id, reason: "It is known already." };
  const newer = shown && toldAt(shown) > memory.at ? shown : rulings.find(({ effect }) => effect === "yields")?.other;
  return newer && refusal("This memory is newer than the turn.", newer);
}

async function rewrite(
  writer: NamespaceWriter,
  target: StoredMemory,
  { memory, embedding }: Proposal,
): Promise<StoredMemory> {
  const { content, entities } = memory;
  const changes = { content, entities, abstract: null, overview: null, linkedWith: null };
  const after = { ...absorbing(target, memory), ...changes };
  const fitting = textToEmbed(after) === textToEmbed(memory) ? embedding : undefined;
  return revise(writer, target, after, { action: "updated", ...LLM, embedding: fitting });
}

async function commit(writer: NamespaceWriter, proposal: Proposal, now: Date): Promise<Outcome> {
  const { decision, memory, embedding, shown, defaultBranch } = proposal;
  const target = shown && (await writer.memories.byId(shown.id));
  if (shown && (target?.status !== "active" || target.content !== shown.content))
    return refusal("The memory changed while the model was reading it.", shown);
  const obstacle = await obstacleTo(writer, { ...proposal, shown: target });
  if (obstacle) return obstacle;

  const objection = target && (await objectionTo(writer, memory, target, defaultBranch));
  const rewrites = target && !objection && decision.action === "update";
  const kept = rewrites ? await rewrite(writer, target, proposal) : await add(writer, memory, embedding, LLM);
  const outcome: Outcome = { action: rewrites ? "updated" : "added", record: kept.id, reason: decision.reason };
  if (target && objection) {
    const [id, createdAt] = [newId(), now.toISOString()];
    const sides = { older: target.id, newer: kept.id };
    await writer.conflicts.add({ id, ...sides, ground: "reworded", resolution: null, createdAt, resolvedAt: null });
    Object.assign(outcome, {
      action: "disputed",
      conflict: id,
      reason: `Both stay, as ${objection}. ${decision.reason}`,
    });
  } else if (target && !rewrites) {
    await retire(writer, target, kept, LLM, now);
    Object.assign(outcome, { action: "superseded", record: target.id });
  }
  await raiseConflicts(writer, kept, embedding, now);
  return outcome;
}

async function memoryOf(
  sitting: Sitting,
  content: string,
  category: string,
  turn: Turn,
  shown?: StoredMemory,
): Promise<StoredMemory> {
  const { engine, namespace } = sitting;
  const reader = engine.store.read(namespace.id);
  const session = await reader.sessions.byId(turn.session);
  const provenance = { origin: "inferred", agent: session?.agent, session: turn.session, sourceTurn: turn.id } as const;
  const bare = await memoryFrom({ content, category, at: turn.at, ...provenance }, engine.principal, engine.clock());
  const place = { branch: session?.branch ?? null, package: shown?.package ?? null };
  return appraised({ ...addressed(bare, namespace), ...place }, await reader.entities.aliases());
}

export async function carryOut(sitting: Sitting, excerpt: Excerpt, decision: Decision): Promise<Deed> {
  const { engine, namespace } = sitting;
  const { action, content } = decision;
  const turn = excerpt.turns.get(decision.turn ?? "");
  const shown = action === "add" ? undefined : excerpt.memories.get(decision.memory ?? "");
  if (action === "noop") return { action: "left", record: shown?.id ?? null, reason: decision.reason };
  if (!turn || (action !== "add" && !shown)) return refusal("It named a turn or memory that it was not shown.");
  if (!content || isWhollyRedacted(content) || content.length > LONGEST_STATEMENT)
    return refusal("Its statement is empty, secret or too long.", shown);

  const category = decision.category ?? shown?.category ?? inferCategory(content);
  if (isUnfoundedRule(content, [category, shown?.category], turn, action === "update" ? shown?.content : ""))
    return refusal("A preference or rule must be in the user's own words.", shown);
  if (repeatsPaste(content, category, turn)) return refusal("It comes from text that the user only pasted.", shown);

  const memory = await memoryOf(sitting, content, category, turn, shown);
  const [embedding] = await embedIn(engine, namespace, [textToEmbed(memory)]);
  const nearKeys = await keysByVector(engine.store.read(namespace.id), embedding);
  const proposal = { decision, memory, embedding, nearKeys, shown, defaultBranch: await defaultBranchOf(sitting) };
  const { conflict, ...deed } = await engine.store.write<Outcome>(
    namespace.id,
    modelAsAuthor(sitting),
    async (writer) =>
      (await wasPurged(writer, namespace, memory, turn)) || (await wasForgotten(writer, memory, excerpt))
        ? refusal("It was forgotten or corrected.")
        : commit(writer, proposal, engine.clock()),
  );
  if (conflict) {
    // The model has had its say on this one.
    const key = { namespaceId: namespace.id, subject: conflict, purpose: "conflict" } as const;
    await (await engine.journal()).spending.jobs.addOnce(key, memory.createdAt, "finished");
  }
  return deed;
}
