// Checks the LLM's decisions against what it may change, and applies them.
import { existsSync } from "node:fs";
import { newId } from "../../../model/ids.ts";
import { isCommit, isFromPerson, isItem, type StoredMemory, toldAt } from "../../../model/memory.ts";
import type { Namespace } from "../../../model/namespace.ts";
import type { Turn } from "../../../model/session.ts";
import { findRepository } from "../../../providers/git/repository.ts";
import { textToEmbed } from "../../../store/search-index.ts";
import type { NamespaceReader, NamespaceWriter } from "../../../store/store.ts";
import { inferCategory } from "../../../text/appraise.ts";
import { ownWords } from "../../../text/pasted.ts";
import { isWhollyRedacted } from "../../../text/redact.ts";
import { overlap, terms } from "../../../text/terms.ts";
import { addressed, haveOneAudience } from "../../core/audience.ts";
import { embedIn } from "../../core/embed.ts";
import { type Action, type LlmContext, modelAsAuthor } from "../../llm/ask.ts";
import type { LlmDecision } from "../../llm/tasks.ts";
import { appraised, memoryFrom } from "../../write/enrich.ts";
import { judgeAhead, type Verdicts } from "../../write/judge.ts";
import { keysByVector, neighboursOf, type Subject } from "../../write/neighbours.ts";
import { decide, holdsOnBranchOf, raiseConflicts } from "../../write/reconcile.ts";
import { absorbing, add, repeatOf, retire, revise } from "../../write/revise.ts";
import { wasDiscarded } from "../record.ts";
import type { Excerpt } from "./excerpt.ts";

const GROUNDED_SHARE = 0.75;
/** Words with which a model frames what was said. */
const FRAMING = "user prefers wants likes always never use should must project";
const OBLIGATION = /\b(?:always|never|must|should|whenever|every time)\b/i;
const QUOTED_TEXT = /```.*?(?:```|$)|(?<=^|\n)>[^\n]*/gs;
const LLM = { reason: "llm" } as const;
const LONGEST_STATEMENT = 1500;
/** With this share of its terms, a statement is taken for a forgotten one in other words. */
const PARAPHRASE = 0.4;

/** Whether the statement is made of the text's words. */
function isGroundedIn(content: string, statement: string): boolean {
  const framing = terms(FRAMING);
  const typed = new Set(terms(content));
  const own = [...new Set(terms(statement))].filter((term) => !framing.includes(term));
  const found = own.filter((term) => typed.has(term));
  return found.length > 0 && found.length >= GROUNDED_SHARE * own.length;
}

/**
 * A rule is a rule under any label, and only the user makes one: a preference by typing it, another also by
 * approving a plan. `kept` is the text of a memory that the statement adds to.
 */
function isUnfoundedRule(statement: string, categories: (string | undefined)[], turn: Turn, kept = ""): boolean {
  const isPreference = [...categories, inferCategory(statement)].includes("preference");
  if (!isPreference && !OBLIGATION.test(statement)) return false;
  const isUsers = turn.speaker === "user" || (turn.speaker === "plan" && !isPreference);
  const own = turn.speaker === "user" ? ownWords(turn.content) : turn.content.replace(QUOTED_TEXT, "\n");
  return !isUsers || !isGroundedIn(`${kept}\n${own}`, statement);
}

/** Whether the statement repeats what the user pasted. A case may, since it quotes its error. */
export function repeatsPaste(statement: string, category: string, { speaker, content }: Turn): boolean {
  if (speaker !== "user" || category === "case") return false;
  return isGroundedIn(content, statement) && !isGroundedIn(ownWords(content), statement);
}

/** An inferred memory that someone edited or brought back is theirs from then on. */
async function isVouchedFor({ changes }: NamespaceReader, memory: StoredMemory): Promise<boolean> {
  if (isFromPerson(memory)) return true;
  return (await changes.of(memory.id)).some(
    ({ action, reason }) => action !== "added" && (reason === "requested" || reason === "undo"),
  );
}

export async function defaultBranchOf({ engine, namespace }: LlmContext): Promise<string | null> {
  const checkouts = await engine.store.catalogue.checkouts(engine.principal);
  const own = checkouts.find(({ namespaceId, path }) => namespaceId === namespace.id && existsSync(path));
  return (own && findRepository(own.path)?.defaultBranch) ?? null;
}

/** Why the model may not put one memory in another's place, if it may not. */
export async function objectionTo(
  reader: NamespaceReader,
  winner: StoredMemory,
  loser: StoredMemory,
  defaultBranch: string | null,
): Promise<string | undefined> {
  if (isItem(loser)) return "the other is a keyed item";
  if (isCommit(winner) || isCommit(loser)) return "a commit is a record of the past";
  if (loser.pinned) return "the other is pinned";
  if (!isFromPerson(winner) && (await isVouchedFor(reader, loser))) return "a person stands behind the other";
  if (loser.category === "preference" && loser.principal !== winner.principal) return "it is another's preference";
  if (!haveOneAudience(winner, loser)) return "different people see the two";
  if (winner.package !== loser.package) return "they hold for different packages";
  return holdsOnBranchOf(winner, loser, defaultBranch) ? undefined : "it comes from an unmerged branch";
}

interface Proposal extends Subject {
  decision: LlmDecision;
  verdicts: Verdicts;
  /** The memory to update or supersede, as the model saw it. */
  shown: StoredMemory | undefined;
  defaultBranch: string | null;
}

/** `conflict` is the id of one that the decision opened. */
type Outcome = Action & { conflict?: string };

const refusal = (reason: string, about?: StoredMemory): Action => ({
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

async function obstacleTo(writer: NamespaceWriter, proposal: Proposal, now: Date): Promise<Action | undefined> {
  const { memory, embedding, nearKeys, shown } = proposal;
  const comparisons = decide(memory, await neighboursOf(writer, memory, embedding, nearKeys), { ...proposal, now });
  const restated = comparisons.find(({ reason, other }) => reason === "restated" && other.id !== shown?.id)?.other;
  const twin = (await repeatOf(writer.memories, memory)) ?? restated;
  if (twin) return { action: "left", record: twin.id, reason: "It is known already." };
  const newer =
    shown && toldAt(shown, now) > memory.at ? shown : comparisons.find(({ effect }) => effect === "yields")?.other;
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
  const obstacle = await obstacleTo(writer, { ...proposal, shown: target }, now);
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
  await raiseConflicts(writer, kept, embedding, now, proposal.verdicts);
  return outcome;
}

async function memoryOf(
  context: LlmContext,
  content: string,
  category: string,
  turn: Turn,
  shown?: StoredMemory,
): Promise<StoredMemory> {
  const { engine, namespace } = context;
  const reader = engine.store.read(namespace.id);
  const session = await reader.sessions.byId(turn.session);
  const provenance = { origin: "inferred", agent: session?.agent, session: turn.session, sourceTurn: turn.id } as const;
  const bare = await memoryFrom({ content, category, at: turn.at, ...provenance }, engine.principal, engine.clock());
  const place = { branch: session?.branch ?? null, package: shown?.package ?? null };
  return appraised({ ...addressed(bare, namespace), ...place }, await reader.entities.aliases());
}

export async function carryOut(context: LlmContext, excerpt: Excerpt, decision: LlmDecision): Promise<Action> {
  const { engine, namespace } = context;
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

  const memory = await memoryOf(context, content, category, turn, shown);
  const [embedding] = await embedIn(engine, namespace, [textToEmbed(memory)]);
  const nearKeys = await keysByVector(engine.store.read(namespace.id), embedding);
  const candidate = { memory, embedding, nearKeys };
  const verdicts = await judgeAhead(engine, engine.store.read(namespace.id), [candidate]);
  const proposal = { ...candidate, decision, verdicts, shown, defaultBranch: await defaultBranchOf(context) };
  const { conflict, ...taken } = await engine.store.write<Outcome>(
    namespace.id,
    modelAsAuthor(context),
    async (writer) =>
      (await wasPurged(writer, namespace, memory, turn)) || (await wasForgotten(writer, memory, excerpt))
        ? refusal("It was forgotten or corrected.")
        : commit(writer, proposal, engine.clock()),
  );
  if (conflict) {
    // The model has had its say on this one.
    const key = { namespaceId: namespace.id, subject: conflict, purpose: "conflict" } as const;
    await (await engine.localState()).spending.jobs.addOnce(key, memory.createdAt, "finished");
  }
  return taken;
}
