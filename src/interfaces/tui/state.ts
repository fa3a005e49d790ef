// The TUI's state, and the queries that fill it.
import type { Conflict } from "../../model/change.ts";
import type { Memory } from "../../model/memory.ts";
import { GLOBAL } from "../../model/namespace.ts";
import type { Tenax } from "../../operations/client.ts";

const STRETCH = 300;
/** Kept loaded on both sides of the cursor, and so the most rows that a page has. */
export const MARGIN = 100;
const MOST_HITS = 100;
const MOST_CONFLICTS = 100;

interface Place {
  /** Undefined for all projects. */
  namespace: string | undefined;
  detail: string;
}

export interface State {
  screen: "memories" | "conflicts";
  /** The mode that receives key presses. */
  mode: "browsing" | "typing" | "reading" | "projects" | "help";
  namespace: string | undefined;
  query: string;
  showsArchived: boolean;
  isLoading: boolean;
  /** The loaded window of the list around the cursor. It starts at `offset`. */
  memories: Memory[];
  offset: number;
  total: number;
  cursor: number;
  conflicts: Conflict[];
  openConflicts: number;
  conflictCursor: number;
  places: Place[];
  placeCursor: number;
  /** How many lines of the text that is being read are above the window. */
  scroll: number;
  message?: { text: string; isError?: boolean };
}

export const START: State = {
  screen: "memories",
  mode: "browsing",
  namespace: undefined,
  query: "",
  showsArchived: false,
  isLoading: true,
  memories: [],
  offset: 0,
  total: 0,
  cursor: 0,
  conflicts: [],
  openConflicts: 0,
  conflictCursor: 0,
  places: [],
  placeCursor: 0,
  scroll: 0,
};

export const currentMemory = ({ memories, cursor, offset }: State): Memory | undefined => memories[cursor - offset];
export const currentConflict = (state: State): Conflict | undefined => state.conflicts[state.conflictCursor];
export const clamped = (position: number, count: number): number => Math.max(0, Math.min(position, count - 1));

// The terminal browser's queries. None of them counts as a use of a memory.

const selectionOf = ({ namespace }: State) => (namespace ? { namespace, includeGlobal: false } : { allProjects: true });

export function isNearEdge({ cursor, offset, memories, total }: State): boolean {
  const end = offset + memories.length;
  return (offset > 0 && cursor - offset < MARGIN) || (end < total && end - cursor < MARGIN);
}

export async function readMemories(tenax: Tenax, state: State): Promise<Pick<State, "memories" | "offset" | "total">> {
  const filter = { ...selectionOf(state), status: state.showsArchived ? "archived" : "active" } as const;
  const query = state.query.trim();
  if (query) {
    const { memories: hits } = await tenax.browse({ ...filter, query, limit: MOST_HITS });
    const { memories } = hits.length > 0 ? await tenax.getMany({ ids: hits.map(({ id }) => id) }) : { memories: [] };
    return { memories, offset: 0, total: memories.length };
  }
  const offset = Math.max(0, state.cursor - STRETCH / 2);
  const { memories, total } = await tenax.list({ ...filter, offset, limit: STRETCH });
  // Another process has shortened the list, and the cursor is past its end.
  if (offset > 0 && offset >= total) return readMemories(tenax, { ...state, cursor: clamped(state.cursor, total) });
  return { memories, offset, total };
}

export async function readConflicts(tenax: Tenax, state: State): Promise<Pick<State, "conflicts" | "openConflicts">> {
  const [{ conflicts }, { open }] = await Promise.all([
    tenax.listConflicts({ ...selectionOf(state), limit: MOST_CONFLICTS }),
    tenax.conflictStats(selectionOf(state)),
  ]);
  return { conflicts, openConflicts: open };
}

export async function readPlaces(tenax: Tenax): Promise<Place[]> {
  const { projects } = await tenax.listProjects();
  return [
    { namespace: undefined, detail: "All that are not sealed" },
    { namespace: GLOBAL, detail: "What holds in every project" },
    ...projects.map(({ name, description }) => ({ namespace: name, detail: description ?? "" })),
  ];
}
