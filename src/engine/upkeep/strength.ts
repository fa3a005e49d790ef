import type { StoredMemory } from "../../model/memory.ts";
import { ageInDays } from "../../text/dates.ts";

const HALF_LIFE_DAYS = 30;

/** From 0 to 1: how much, and how lately, a memory has been used. */
export function hotnessOf({ useCount, lastUsedAt, createdAt }: StoredMemory, now: Date): number {
  const frequency = (useCount + 1) / (useCount + 2);
  return frequency * 0.5 ** (ageInDays(lastUsedAt ?? createdAt, now) / HALF_LIFE_DAYS);
}

/** From 0 to 1: how much a memory counts, whatever the question. */
export function strengthOf(memory: StoredMemory, now: Date): number {
  return memory.pinned ? 1 : 0.55 * memory.importance + 0.2 * memory.confidence + 0.25 * hotnessOf(memory, now);
}
