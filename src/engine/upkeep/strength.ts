// A memory's strength is computed from its timestamps whenever it is needed, and never stored, so decay cannot compound.
import { isFromPerson, type StoredMemory } from "../../model/memory.ts";
import type { ScorePart } from "../../model/search.ts";
import type { Tuning } from "../../model/tuning.ts";
import { isStandingRule } from "../../text/appraise.ts";
import { ageInDays } from "../../text/dates.ts";

/** The share of what a memory is worth in itself that no forgetting takes away. */
const LASTING = 0.5;

export function neverFades(memory: StoredMemory): boolean {
  return (
    memory.pinned || (isFromPerson(memory) && (memory.category === "preference" || isStandingRule(memory.content)))
  );
}

/** Ebbinghaus's curve, from when we learned or last used it. Each use makes it fall more slowly. */
function retentionOf(memory: StoredMemory, now: Date, { lifecycle }: Tuning): number {
  if (neverFades(memory)) return 1;
  const days =
    (memory.term === "long" ? lifecycle.longTermDays : lifecycle.shortTermDays) * (1 + Math.log1p(memory.useCount));
  return Math.exp(-ageInDays(memory.lastUsedAt ?? memory.createdAt, now) / days);
}

/** From 0 to 1: how much, and how lately, a memory has been used. */
export function hotnessOf(memory: StoredMemory, now: Date, tuning: Tuning): number {
  return ((memory.useCount + 1) / (memory.useCount + 2)) * retentionOf(memory, now, tuning);
}

/** The seven factors, each from 0 to 1, with their weights. */
export function strengthParts(memory: StoredMemory, openConflicts: number, now: Date, tuning: Tuning): ScorePart[] {
  const { useCount, helped, failed, importance, novelty, confidence } = memory;
  const recency = retentionOf(memory, now, tuning);
  const kept = LASTING + (1 - LASTING) * recency;
  const part = (name: keyof Tuning["strength"], value: number, scale: number): ScorePart => {
    const weight = tuning.strength[name] * scale;
    return { name, value, weight, contribution: value * weight };
  };
  return [
    part("recency", recency, 1),
    part("frequency", useCount / (useCount + 2), kept),
    part("importance", importance, kept),
    part("utility", (helped + 1) / (helped + failed + 2), kept),
    part("novelty", novelty, kept),
    part("confidence", confidence, kept),
    part("interference", openConflicts / (openConflicts + 1), -1),
  ];
}

/** From 0 to 1: how much a memory counts, whatever the question. */
export function strengthOf(memory: StoredMemory, openConflicts: number, now: Date, tuning: Tuning): number {
  const sum = strengthParts(memory, openConflicts, now, tuning).reduce(
    (total, { contribution }) => total + contribution,
    0,
  );
  return Math.min(1, Math.max(0, sum));
}
