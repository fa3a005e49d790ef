// A memory's strength is computed from its timestamps whenever it is needed, and never stored, so decay cannot compound.
import { authorityOf, isFromRepository, isItem, type StoredMemory } from "../../model/memory.ts";
import type { ScorePart } from "../../model/search.ts";
import type { Tuning } from "../../model/tuning.ts";
import { isStandingRule } from "../../text/appraise.ts";
import { ageInDays } from "../../text/dates.ts";

/** The share of what a memory is worth in itself that no forgetting takes away. */
const LASTING = 0.5;

export function neverFades(memory: StoredMemory): boolean {
  return (
    memory.pinned ||
    isItem(memory) ||
    isFromRepository(memory) ||
    (authorityOf(memory) > 0 && (memory.category === "preference" || isStandingRule(memory.content)))
  );
}

/** In days. Each use makes a memory's curve fall more slowly. */
export function timeConstantOf({ term, useCount }: StoredMemory, { lifecycle }: Tuning): number {
  return (term === "long" ? lifecycle.longTermDays : lifecycle.shortTermDays) * (1 + Math.log1p(useCount));
}

/** Ebbinghaus's curve, from when we learned or last used it. */
function retentionOf(memory: StoredMemory, now: Date, tuning: Tuning): number {
  if (neverFades(memory)) return 1;
  return Math.exp(-ageInDays(memory.lastUsedAt ?? memory.createdAt, now) / timeConstantOf(memory, tuning));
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

/** What a person said or an agent saved needs feedback against it as well as age. */
export function isVouchedFor(memory: StoredMemory): boolean {
  return authorityOf(memory) > 0 && memory.failed <= memory.helped;
}

export function hasFaded(memory: StoredMemory, now: Date, tuning: Tuning): boolean {
  return (
    ageInDays(memory.createdAt, now) >= tuning.lifecycle.archiveAfterDays &&
    !neverFades(memory) &&
    !isVouchedFor(memory) &&
    // A conflict is for someone to settle, and does not count here.
    strengthOf(memory, 0, now, tuning) < tuning.lifecycle.archiveStrength
  );
}
