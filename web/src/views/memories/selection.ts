// The cursor and the selection. Both hold ids, so that after a live refresh a key never acts on another memory.
import { useEffect, useRef, useState } from "react";
import type { MemoryRow } from "../../../../src/model/browse.ts";

export interface Selection {
  cursor: MemoryRow | undefined;
  /** Only what is on the page. */
  selected: MemoryRow[];
  point(id: string): void;
  move(step: 1 | -1): void;
  toggle(id: string, isRange?: boolean): void;
  select(memories: MemoryRow[]): void;
}

export function useSelection(rows: MemoryRow[], selectable: MemoryRow[]): Selection {
  const [[cursorId, point], [ticked, setTicked]] = [useState<string>(), useState<string[]>([])];
  const place = rows.findIndex(({ id }) => id === cursorId);
  // Where the cursor's row was, once that has been archived.
  const lastPlace = useRef(0);
  useEffect(() => {
    if (place >= 0) lastPlace.current = place;
  }, [place]);
  const selected = selectable.filter(({ id }) => ticked.includes(id));
  return {
    cursor: rows[place],
    selected,
    point,
    move(step) {
      const wanted = place >= 0 ? place + step : lastPlace.current + Math.min(0, step);
      const row = rows[Math.max(0, Math.min(rows.length - 1, wanted))];
      const link = row && document.querySelector<HTMLElement>(`.memories-row[data-id="${CSS.escape(row.id)}"] a`);
      link?.focus({ preventScroll: true });
      link?.closest("li")?.scrollIntoView({ block: "nearest" });
    },
    toggle(id, isRange) {
      if (ticked.includes(id)) return setTicked(ticked.filter((other) => other !== id));
      const ids = selectable.map((memory) => memory.id);
      const ends = [ids.indexOf(id), ids.indexOf(ticked.at(-1) ?? id)];
      const between = isRange && !ends.includes(-1) ? ids.slice(Math.min(...ends), Math.max(...ends)) : [];
      setTicked([...ticked, ...between, id]);
    },
    select: (memories) => setTicked(memories.map(({ id }) => id)),
  };
}
