// What a new memory does to each of its neighbours: what their words say, within what its origin allows.
import type { Ground } from "../../model/change.ts";
import { isFromPerson, type StoredMemory } from "../../model/memory.ts";
import { compareClaims, readClaims } from "../../text/claims/compare.ts";
import { localDay } from "../../text/dates.ts";
import { fold } from "../../text/terms.ts";
import { haveOneAudience, meetForAuthor } from "../access/audience.ts";
import { toldAt } from "../remember/revise.ts";
import type { Neighbour } from "./neighbours.ts";

const MOST_CONFLICTS = 3;
const USUAL_DEFAULT_BRANCHES = ["main", "master", "trunk", "develop"];

export interface Ruling {
  other: StoredMemory;
  /** The new memory folds into the other, retires it, is retired by it, or stands in conflict with it. */
  effect: "folds" | "retires" | "yields" | "conflicts";
  ground: Ground;
}

const differ = (a: string | null, b: string | null): boolean => a !== null && b !== null && fold(a) !== fold(b);

function areApart(a: StoredMemory, b: StoredMemory): boolean {
  if (!haveOneAudience(a, b) && !meetForAuthor(a, b) && !meetForAuthor(b, a)) return true;
  return differ(a.entity, b.entity) || differ(a.package, b.package);
}

/** What an unmerged branch says holds only there. */
export function holdsOnBranchOf(memory: StoredMemory, other: StoredMemory, defaultBranch: string | null): boolean {
  return [null, other.branch, ...(defaultBranch ? [defaultBranch] : USUAL_DEFAULT_BRANCHES)].includes(memory.branch);
}

function mayRetire(newer: StoredMemory, older: StoredMemory, defaultBranch: string | null): boolean {
  // Others would lose the old fact without getting the new one, or one person would change what is another's alone.
  if (!haveOneAudience(newer, older) && (older.visibility !== "personal" || newer.principal !== older.principal))
    return false;
  const trusted = isFromPerson(newer) || !isFromPerson(older);
  // What holds for one package may be an exception to what holds for the repository.
  return holdsOnBranchOf(newer, older, defaultBranch) && trusted && newer.package === older.package;
}

/** What someone filed as having happened stays true, whatever happens next. */
function isRecord({ category, stated }: StoredMemory): boolean {
  return stated.includes("category") && (category === "event" || category === "case");
}

export function judge(memory: StoredMemory, neighbours: readonly Neighbour[], defaultBranch: string | null): Ruling[] {
  const claims = neighbours.length > 0 ? readClaims(memory.content) : undefined;
  const rulings = neighbours.flatMap(({ memory: other, similarity }, rank): Ruling[] => {
    const others = claims && !areApart(memory, other) ? readClaims(other.content) : undefined;
    if (!claims || !others) return [];
    // Event time decides which is newer, not arrival.
    const isNewer = memory.at >= toldAt(other);
    const [older, newer] = isNewer ? [other, memory] : [memory, other];
    const { outcome, ground } = isNewer
      ? compareClaims(others, claims, similarity)
      : compareClaims(claims, others, similarity);
    // A guess from meaning alone is worth a conflict with the nearest neighbour only.
    if (!ground || (ground === "reworded" && (rank > 0 || isRecord(older)))) return [];
    const allowed = outcome === "replaces" && mayRetire(newer, older, defaultBranch);
    if (ground === "restated") {
      // Folding would carry one's wording to the other's readers.
      if (!haveOneAudience(memory, other)) return [];
      // The same thing happening on another day is another event.
      if (isRecord(older) && localDay(older.at) !== localDay(newer.at)) return [];
      return [{ other, effect: allowed && isNewer ? "retires" : "folds", ground }];
    }
    return [{ other, effect: allowed && !isRecord(older) ? (isNewer ? "retires" : "yields") : "conflicts", ground }];
  });

  // "We dropped Redis" fits many memories, and then it is unclear which of them it ends.
  const isSweeping = ({ effect, ground }: Ruling): boolean =>
    effect === "retires" && (ground === "switched" || ground === "negated");
  const sweeps = rulings.filter(isSweeping).length > 1;
  const settled = rulings.map(
    (ruling): Ruling => (sweeps && isSweeping(ruling) ? { ...ruling, effect: "conflicts" } : ruling),
  );
  const conflicts = settled.filter(({ effect }) => effect === "conflicts").slice(0, MOST_CONFLICTS);
  return [...settled.filter(({ effect }) => effect !== "conflicts"), ...conflicts];
}
