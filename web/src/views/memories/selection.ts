// The cursor and the selection. Both hold ids, so that after a live refresh a key never acts on another memory.
import { useEffect, useRef, useState } from "react";
import type { MemoryRow, MemoryState } from "../../../../src/model/browse.ts";
import { LIMITS } from "../../../../src/model/limits.ts";
import type { Input } from "../../api/client.ts";
import { useRead } from "../../api/hooks.ts";
import { formatCount } from "../../ui/format.ts";
import { toast } from "../../ui/toasts.tsx";

/** The project, search and filters of a list, without its order and page. */
export type Criteria = Input<"listMatching">;

export interface Selection {
  cursor: MemoryRow | undefined;
  /** On every page. */
  selected: MemoryState[];
  /** How many of those are on other pages. */
  outOfSight: number;
  has(id: string): boolean;
  point(id: string): void;
  move(step: 1 | -1): void;
  toggle(id: string, isRange?: boolean): void;
  add(memories: MemoryState[]): void;
  remove(memories: MemoryState[]): void;
  clear(): void;
}

/** The selected memories that are not on the page, without those that were erased or have ceased to match. */
function useElsewhere(ticked: MemoryState[], rows: MemoryRow[], criteria: Criteria): MemoryState[] {
  const shown = new Set(rows.map(({ id }) => id));
  const elsewhere = ticked.filter(({ id }) => !shown.has(id));
  const among = elsewhere.map(({ id }) => id);
  return useRead("listMatching", { ...criteria, among }, { enabled: among.length > 0 }).data?.memories ?? elsewhere;
}

/** `criteria` must not change while it is mounted, or the selection would outlive the list that it was made in. */
export function useSelection(rows: MemoryRow[], selectable: MemoryRow[], criteria: Criteria): Selection {
  const [[cursorId, point], [ticked, setTicked]] = [useState<string>(), useState<MemoryState[]>([])];
  const place = rows.findIndex(({ id }) => id === cursorId);
  // Where the cursor's row was, once that has been archived.
  const lastPlace = useRef(0);
  useEffect(() => {
    if (place >= 0) lastPlace.current = place;
  }, [place]);
  const tickedIds = new Set(ticked.map(({ id }) => id));
  const elsewhere = useElsewhere(ticked, rows, criteria);
  const selected = [...elsewhere, ...selectable.filter(({ id }) => tickedIds.has(id))];
  const without = (memories: MemoryState[]): MemoryState[] => {
    const ids = new Set(memories.map(({ id }) => id));
    return selected.filter(({ id }) => !ids.has(id));
  };
  const add = (memories: MemoryState[]): void => {
    const all = [...without(memories), ...memories];
    if (all.length <= LIMITS.selected) setTicked(all);
    else toast({ text: `At most ${formatCount(LIMITS.selected)} memories can be selected.`, isError: true });
  };
  return {
    cursor: rows[place],
    selected,
    outOfSight: elsewhere.length,
    has: (id) => tickedIds.has(id),
    point,
    move(step) {
      const wanted = place >= 0 ? place + step : lastPlace.current + Math.min(0, step);
      const row = rows[Math.max(0, Math.min(rows.length - 1, wanted))];
      const link = row && document.querySelector<HTMLElement>(`.memories-row[data-id="${CSS.escape(row.id)}"] a`);
      link?.focus({ preventScroll: true });
      link?.closest("li")?.scrollIntoView({ block: "nearest" });
    },
    toggle(id, isRange) {
      const ids = selectable.map((memory) => memory.id);
      const [here, last] = [ids.indexOf(id), ids.indexOf(ticked.at(-1)?.id ?? id)];
      const from = isRange && last >= 0 && !tickedIds.has(id) ? last : here;
      const range = selectable.slice(Math.min(from, here), Math.max(from, here) + 1);
      if (tickedIds.has(id)) setTicked(without(range));
      // The one that was clicked goes last, where the next range starts.
      else add(here < from ? range.toReversed() : range);
    },
    add,
    remove: (memories) => setTicked(without(memories)),
    clear: () => setTicked([]),
  };
}
