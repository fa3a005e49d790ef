// Chooses the captured statements that a session starts with: each once, as it was last said, the most needed first.
import { isSavedOnPurpose, type StoredMemory, toldAt } from "../../model/memory.ts";
import { dot } from "../../providers/models/embedding/embedder.ts";
import { isSameSubject, type Subject, subjectOf } from "../../text/extraction/repeats.ts";
import { grouped } from "../../util/collections.ts";
import type { Engine } from "../core/engine.ts";
import type { HeldMemory } from "../core/records.ts";

/** Cosines from which one rule stands for another, and from which it counts towards how often that was needed. */
const SIMILARITY = { same: 0.85, related: 0.65 };

interface Rule {
  held: HeldMemory;
  subject: Subject;
  vector: Float32Array | undefined;
}

/** Capture kept it from a turn, and nobody has pinned or saved it since. */
export function isCaptured({ origin, pinned, sourceTurn, sources }: StoredMemory): boolean {
  const wasSaved = [{ origin }, ...sources].some((each) => isSavedOnPurpose(each) || each.origin === "imported");
  return sourceTurn !== null && !pinned && !wasSaved;
}

/** What happened once, and what the agent found, is given when a prompt bears on it. */
function holdsInEverySession({ origin, category }: StoredMemory): boolean {
  if (category === "preference" || category === "decision") return true;
  return origin === "said" && category !== "event" && category !== "case";
}

async function vectorsOf(engine: Engine, memories: readonly HeldMemory[]): Promise<Map<string, Float32Array>> {
  const model = engine.embeddings.embedder?.model;
  const found = new Map<string, Float32Array>();
  if (!model) return found;
  for (const [namespace, ids] of grouped(memories.map((held) => [held.namespace.id, held.memory.id]))) {
    const { index } = engine.store.read(namespace);
    const entries = await index.entriesOf(ids);
    const vectors = await index.vectors(
      model,
      entries.map(({ key }) => key),
    );
    for (const { key, record } of entries) if (vectors.has(key)) found.set(record, vectors.get(key) as Float32Array);
  }
  return found;
}

async function rulesOf(engine: Engine, memories: readonly HeldMemory[]): Promise<Rule[]> {
  const vectors = await vectorsOf(engine, memories);
  return memories.map((held) => ({
    held,
    subject: subjectOf(held.memory.content),
    vector: vectors.get(held.memory.id),
  }));
}

function isNear(rule: Rule, other: Rule, cosine: number): boolean {
  return (
    isSameSubject(rule.subject, other.subject) ||
    Boolean(rule.vector && other.vector && dot(rule.vector, other.vector) >= cosine)
  );
}

function relatedTo(rule: Rule, rules: readonly Rule[]): Rule[] {
  return [rule, ...rules.filter((other) => other !== rule && isNear(rule, other, SIMILARITY.related))];
}

function sessionsOf(rules: readonly Rule[]): Set<string | null> {
  return new Set(rules.flatMap(({ held }) => [held.memory, ...held.memory.sources]).map(({ session }) => session));
}

/** For each rule, in how many sessions it or one of the captured rules like it was said. */
export async function sessionsNeeding(
  engine: Engine,
  rules: readonly HeldMemory[],
  captured: readonly HeldMemory[],
): Promise<number[]> {
  const said = await rulesOf(
    engine,
    captured.filter(({ memory }) => holdsInEverySession(memory)),
  );
  return (await rulesOf(engine, rules)).map((rule) => [...sessionsOf(relatedTo(rule, said))].filter(Boolean).length);
}

/** Of captured memories, given strongest first. `contradicted` has the older side of each open conflict. */
export async function standingRules(
  engine: Engine,
  captured: readonly HeldMemory[],
  contradicted: ReadonlySet<string>,
): Promise<HeldMemory[]> {
  const standing = captured.filter(({ memory }) => holdsInEverySession(memory) && !contradicted.has(memory.id));
  const [rules, now] = [await rulesOf(engine, standing), engine.clock()];
  /** A later word of the same person's. Two sentences of one message are both meant. */
  const replaces = ({ memory: later }: HeldMemory, { memory }: HeldMemory): boolean =>
    toldAt(later, now) + later.id > toldAt(memory, now) + memory.id &&
    later.principal === memory.principal &&
    later.sourceTurn !== memory.sourceTurn &&
    (later.origin === "said" || memory.origin !== "said");
  return rules
    .flatMap((rule) => {
      const related = relatedTo(rule, rules);
      if (related.some((other) => replaces(other.held, rule.held) && isNear(rule, other, SIMILARITY.same))) return [];
      // Among those said in as many sessions, an order comes before a fact.
      const need = sessionsOf(related).size - (rule.held.memory.category === "entity" ? 0.5 : 0);
      return { held: rule.held, need };
    })
    .sort((a, b) => b.need - a.need)
    .map(({ held }) => held);
}
