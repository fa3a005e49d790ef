import { newId } from "../../model/ids.ts";
import type { StoredMemory } from "../../model/memory.ts";
import type { NamespaceWriter } from "../../store/store.ts";
import { toHundredths } from "../../text/appraise.ts";
import type { Neighbour } from "../truth/neighbours.ts";

const MOST_LINKS = 3;
const ALIKE = 0.6;
/** Each entity that two memories share counts as this much likeness. */
const PER_SHARED_ENTITY = 0.15;

export function noveltyAmong(neighbours: readonly Neighbour[]): number {
  return toHundredths(1 - (neighbours[0]?.likeness ?? 0));
}

/** Says how many links it made. */
export async function linkToNeighbours(
  { links }: NamespaceWriter,
  memory: StoredMemory,
  neighbours: readonly Neighbour[],
  now: Date,
): Promise<number> {
  const closest = neighbours
    .map(({ memory: other, likeness }) => {
      const shared = other.entities.filter((name) => memory.entities.includes(name)).length;
      return { other, weight: toHundredths(likeness + PER_SHARED_ENTITY * Math.min(2, shared)) };
    })
    .filter(({ weight }) => weight >= ALIKE)
    .slice(0, MOST_LINKS);
  let made = 0;
  for (const { other, weight } of closest) {
    // From the later to the earlier, so that the two find one link between them.
    const [source, target] = memory.id > other.id ? [memory.id, other.id] : [other.id, memory.id];
    const link = {
      id: newId(),
      source,
      target,
      type: "related_to",
      reason: null,
      weight,
      automatic: true,
      createdAt: now.toISOString(),
    } as const;
    if ((await links.add(link, { reason: "similar" })).id === link.id) made++;
  }
  return made;
}
