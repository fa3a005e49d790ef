// Groups memories by the entity that they share and by their links, and sums a group up in its own sentences.
import type { StoredMemory } from "../../../model/memory.ts";
import { oneLine, sentencesOf, shorten } from "../../../text/shorten.ts";
import { fold, overlap, terms } from "../../../text/terms.ts";
import { grouped, indicesOfLargest } from "../../../util/collections.ts";

/** An entity in more memories than this is no topic. */
const LARGEST_CLUSTER = 30;
const QUOTED = 5;
const QUOTE_BYTES = 200;

export type Member = Pick<StoredMemory, "id" | "content" | "entities">;

export interface Cluster {
  /** Stays the same as the cluster grows: an entity's name, or the id of the memory at its centre. */
  topic: string;
  title: string;
  members: Member[];
}

/** `pairs` are the ids of memories that are alike. A cluster is one memory and its neighbours, so similarity cannot chain. */
export function clustersOf(
  members: ReadonlyMap<string, Member>,
  pairs: readonly (readonly [string, string])[],
  smallest: number,
): Cluster[] {
  const byEntity = grouped(
    [...members.values()].flatMap((member) => member.entities.map((name) => [fold(name), member] as const)),
  );
  const current = pairs.filter((ends) => ends.every((id) => members.has(id)));
  const byLink = grouped(current.flatMap(([a, b]) => [[a, b] as const, [b, a] as const]));
  const candidates = [
    ...[...byEntity].map(([topic, group]) => ({
      topic,
      title: `About ${group[0]?.entities.find((name) => fold(name) === topic)}`,
      members: group,
    })),
    ...[...byLink].map(([topic, ids]) => ({
      topic,
      title: "Related notes",
      members: [topic, ...ids].map((id) => members.get(id) as Member),
    })),
  ];
  const taken = new Set<string>();
  return candidates
    .filter((cluster) => cluster.members.length >= smallest && cluster.members.length <= LARGEST_CLUSTER)
    .sort((a, b) => b.members.length - a.members.length)
    .filter((cluster) => {
      if (cluster.members.filter(({ id }) => !taken.has(id)).length < smallest) return false;
      for (const { id } of cluster.members) taken.add(id);
      return true;
    });
}

/** Quotes the first sentence of the members that have most in common with the rest. */
export function summaryOf({ title, members }: Cluster): { content: string; quoted: Member[] } {
  const termSets = members.map(({ content }) => new Set(terms(content)));
  const centrality = termSets.map((own) => termSets.reduce((sum, other) => sum + overlap(own, other), 0));
  const quoted = indicesOfLargest(centrality, QUOTED)
    .map((index) => members[index] as Member)
    .sort((a, b) => (a.id < b.id ? -1 : 1));
  const lines = quoted.map(({ content }) => `- ${shorten(oneLine(sentencesOf(content)[0] ?? ""), QUOTE_BYTES)}`);
  return { content: [`${title}:`, ...lines].join("\n"), quoted };
}
