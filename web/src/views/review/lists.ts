import type { UseQueryResult } from "@tanstack/react-query";
import { useState } from "react";
import type { StalePage } from "../../../../src/model/browse.ts";
import { useRead } from "../../api/hooks.ts";
import { useParams, useScope } from "../../shell/address.ts";
import { counted } from "../../ui/format.ts";
import { conflictItem, flaggedItem, type Item, staleItem, supersessionItem } from "./items.ts";

/** How many a list shows at first, and how many more each time. Further items also load as these are settled. */
const AT_A_TIME = 20;
/** One more is asked for, which must be within the server's limit. */
const MOST_SHOWN = 99;

export interface List {
  name: "conflicts" | "replaced" | "flagged" | "stale";
  title: string;
  /** What is in it. */
  about: string;
  whenEmpty: string;
  query: UseQueryResult<unknown>;
  items: Item[];
  hasMore: boolean;
  /** Undefined when it is only known that there may be more. */
  total: number | undefined;
  showMore?(): void;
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
  const [count, setCount] = useState(AT_A_TIME);
  const [asked, options] = [{ ...selection, limit: count + 1 }, { keepPrevious: count > AT_A_TIME }];
  const [conflicts, review] = [useRead("listConflicts", asked, options), useRead("listForReview", asked, options)];
  const open = useRead("conflictStats", selection, { enabled: (conflicts.data?.conflicts.length ?? 0) > count }).data
    ?.open;
  const stale = useRead("checkStale", { ...selection, before: params.get("before")?.trim().slice(0, 26) || undefined });
  const shown = (all: Item[] = [], known?: number): Pick<List, "items" | "hasMore" | "total" | "showMore"> => {
    const [page, hasMore] = [all.slice(0, count), all.length > count];
    const items = page.filter(({ id }) => !gone.includes(id));
    return {
      items,
      hasMore,
      total: hasMore ? known && known - (page.length - items.length) : items.length,
      showMore: hasMore && count < MOST_SHOWN ? () => setCount(Math.min(MOST_SHOWN, count + AT_A_TIME)) : undefined,
    };
  };
  return [
    {
      name: "conflicts",
      title: "Conflicts",
      about: "When two memories may contradict each other, agents get both, marked as disputed, until you settle it.",
      whenEmpty: "No conflicts",
      query: conflicts,
      ...shown(conflicts.data?.conflicts.map(conflictItem), open),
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
      ...shown(stale.data?.memories.map(staleItem), stale.data?.memories.length),
      // Only some memories were checked.
      ...((stale.data?.next || params.has("before")) && { total: undefined }),
    },
  ];
}
