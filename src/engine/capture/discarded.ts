import type { StoredMemory } from "../../model/memory.ts";
import { keyOf } from "../../store/search-index.ts";
import type { NamespaceReader } from "../../store/store.ts";
import { compareClaims, readClaims } from "../../text/claims/compare.ts";
import { terms } from "../../text/terms.ts";

const MOST_TERMS = 24;
const POSTINGS_PER_TERM = 100;
const COMPARED = 5;

/** The memories on a shelf that say the same, in these words or in others. */
export async function restatementsOf(
  { index, memories }: NamespaceReader,
  content: string,
  shelf: "current" | "retired",
): Promise<StoredMemory[]> {
  const shared = new Map<number, number>();
  const own = [...new Set(terms(content))].slice(0, MOST_TERMS);
  for (const posting of (await index.postings(shelf, own, POSTINGS_PER_TERM)).flat())
    shared.set(posting, (shared.get(posting) ?? 0) + 1);
  const nearest = [...shared].sort((a, b) => b[1] - a[1]).slice(0, COMPARED);
  const entries = await index.entries(nearest.map(([posting]) => keyOf(posting)));
  const claims = readClaims(content);
  const restated = (await memories.byIds(entries.map(({ record }) => record))).filter((other) => {
    const others = readClaims(other.content);
    return claims && others && compareClaims(others, claims, 0).ground === "restated";
  });
  return [
    ...(await memories.repeatsOf(content, shelf === "retired" ? ["archived", "superseded"] : ["active"])),
    ...restated,
  ];
}

/**
 * Whether storing this would bring back what someone forgot, or what has been replaced since it was said.
 * What merely faded may come back, and so may an old value that is stated anew.
 */
export async function wasDiscarded(
  reader: NamespaceReader,
  { content, at }: Pick<StoredMemory, "content" | "at">,
): Promise<boolean> {
  for (const { id, status, updatedAt, validUntil } of await restatementsOf(reader, content, "retired")) {
    if (status === "superseded" && at <= (validUntil ?? updatedAt)) return true;
    if (status !== "archived") continue;
    const archiving = (await reader.changes.of(id)).findLast(({ action }) => action === "archived");
    if (archiving?.reason !== "faded" || at <= archiving.at) return true;
  }
  return false;
}
