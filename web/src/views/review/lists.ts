import type { UseQueryResult } from "@tanstack/react-query";
import type { StalePage } from "../../../../src/model/browse.ts";
import { useRead } from "../../api/hooks.ts";
import { useParams, useScope } from "../../shell/address.ts";
import { counted } from "../../ui/format.ts";
import { conflictItem, flaggedItem, type Item, staleItem, supersessionItem } from "./items.ts";

/** The page size. Further items load as these are settled. */
const SHOWN = 20;

export interface List {
  name: "conflicts" | "replaced" | "flagged" | "stale";
  title: string;
  /** What is in it. */
  about: string;
  whenEmpty: string;
  query: UseQueryResult<unknown>;
  items: Item[];
  hasMore: boolean;
  /** Where the next check for stale memories starts. */
  next?: string | null;
}

function aboutStale(page: StalePage | undefined): string {
  if (page?.hasCheckout === false)
    return "This needs a checkout of the project on your machine. Open the dashboard with “tenax ui”, or run “tenax stale” there.";
  const checked = page ? ` Checked: ${counted(page.checked, "memory that names", "memories that name")} files.` : "";
  return `A memory is stale when a file that it names was deleted, renamed or largely rewritten.${checked}`;
}

export function useLists(gone: readonly string[]): List[] {
  const [{ selection }, [params]] = [useScope(), useParams()];
  const conflicts = useRead("listConflicts", { ...selection, limit: SHOWN + 1 });
  const review = useRead("listForReview", { ...selection, limit: SHOWN + 1 });
  const stale = useRead("checkStale", { ...selection, before: params.get("before")?.trim().slice(0, 26) || undefined });
  const shown = (all: Item[] = []): Pick<List, "items" | "hasMore"> => ({
    items: all.slice(0, SHOWN).filter(({ id }) => !gone.includes(id)),
    hasMore: all.length > SHOWN,
  });
  return [
    {
      name: "conflicts",
      title: "Conflicts",
      about: "When two memories may contradict each other, agents get both, marked as disputed, until you settle it.",
      whenEmpty: "No conflicts",
      query: conflicts,
      ...shown(conflicts.data?.conflicts.map(conflictItem)),
    },
    {
      name: "replaced",
      title: "Replaced",
      about: `What Tenax retired by itself in the last ${review.data?.days} days, because another memory took its place.`,
      whenEmpty: "No replacements to look at",
      query: review,
      ...shown(review.data?.supersessions.map(supersessionItem)),
    },
    {
      name: "flagged",
      title: "Flagged",
      about:
        "A memory is flagged when feedback calls it wrong, an agent asks for a review, or its confidence is below 60%.",
      whenEmpty: "Nothing is flagged",
      query: review,
      ...shown(review.data?.flagged.map(flaggedItem)),
    },
    {
      name: "stale",
      title: "Stale",
      about: aboutStale(stale.data),
      whenEmpty: stale.data?.hasCheckout ? "None found stale" : "No code to compare with",
      query: stale,
      next: stale.data?.next,
      ...shown(stale.data?.memories.map(staleItem)),
    },
  ];
}
