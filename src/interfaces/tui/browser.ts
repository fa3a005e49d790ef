// The terminal browser's state, and what can be done to it. Nothing here draws.
import { setTimeout } from "node:timers/promises";
import { messageOf, TenaxError } from "../../model/errors.ts";
import type { Input, Tenax } from "../../operations/client.ts";
import {
  clamped,
  currentConflict,
  currentMemory,
  isNearEdge,
  readConflicts,
  readMemories,
  readPlaces,
  START,
  type State,
} from "./state.ts";

const TYPING_PAUSE_MS = 120;
const REFUSALS = ["invalid_state", "not_found", "forbidden", "already_applied"];

interface Done {
  text: string;
  takeBack(): Promise<unknown>;
}

export class Browser {
  /** Measured at the last render: the rows of a page, and how far the open text can scroll. */
  readonly room = { page: 10, scroll: 0 };
  readonly #tenax: Tenax;
  readonly #listeners = new Set<() => void>();
  readonly #done: Done[] = [];
  #state: State;
  #loads = 0;
  #loading: Promise<void> = Promise.resolve();

  constructor(tenax: Tenax, namespace: string | undefined) {
    this.#tenax = tenax;
    this.#state = { ...START, namespace };
  }

  readonly state = (): State => this.#state;

  readonly subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };

  set(changes: Partial<State>): void {
    this.#state = { ...this.#state, ...changes };
    for (const listener of this.#listeners) listener();
  }

  readonly complain = (error: unknown): void => this.set({ message: { text: messageOf(error), isError: true } });

  /** Resolves when the latest query's results are shown. */
  loaded(): Promise<void> {
    return this.#loading;
  }

  /** Results of an outdated query are dropped. */
  #load(pauseMs = 0): Promise<void> {
    const load = ++this.#loads;
    const read = async (): Promise<void> => {
      await setTimeout(pauseMs);
      if (load !== this.#loads) return;
      const found = await readMemories(this.#tenax, this.#state).catch((error) => {
        if (load === this.#loads) this.complain(error);
        return { memories: [], offset: 0, total: 0 };
      });
      if (load === this.#loads)
        this.set({ ...found, cursor: clamped(this.#state.cursor, found.total), isLoading: false });
    };
    this.set({ isLoading: true });
    this.#loading = read();
    return this.#loading;
  }

  async refresh(changes: Partial<State> = {}): Promise<void> {
    this.set(changes);
    const [found] = await Promise.all([readConflicts(this.#tenax, this.#state), this.#load()]);
    this.set({ ...found, conflictCursor: clamped(this.#state.conflictCursor, found.conflicts.length) });
  }

  type(query: string): void {
    if (query === this.#state.query) return;
    this.set({ query, cursor: 0 });
    void this.#load(query ? TYPING_PAUSE_MS : 0);
  }

  async move(rows: number): Promise<void> {
    const { mode, screen, scroll, places, placeCursor, conflicts, conflictCursor, cursor, total } = this.#state;
    if (mode === "reading" || mode === "help") this.set({ scroll: clamped(scroll + rows, this.room.scroll + 1) });
    else if (mode === "projects") this.set({ placeCursor: clamped(placeCursor + rows, places.length) });
    else if (screen === "conflicts") this.set({ conflictCursor: clamped(conflictCursor + rows, conflicts.length) });
    else {
      this.set({ cursor: clamped(cursor + rows, total) });
      if (isNearEdge(this.#state)) await this.#load();
    }
  }

  async offerProjects(): Promise<void> {
    const places = await readPlaces(this.#tenax);
    const here = places.findIndex(({ namespace }) => namespace === this.#state.namespace);
    this.set({ mode: "projects", places, placeCursor: Math.max(0, here) });
  }

  async #note(text: string, takeBack: Done["takeBack"], changes: Partial<State> = {}): Promise<void> {
    this.#done.push({ text, takeBack });
    await this.refresh({ ...changes, message: { text: `${text}. Press u to undo.` } });
  }

  async togglePin(): Promise<void> {
    const memory = currentMemory(this.#state);
    if (!memory) return;
    const { id, pinned } = memory;
    await this.#tenax.pin({ id, pinned: !pinned });
    await this.#note(pinned ? "Unpinned" : "Pinned", () => this.#tenax.pin({ id, pinned }));
    // In a search the memory may have moved, so the cursor follows it.
    const { memories, offset } = this.#state;
    const position = memories.findIndex((other) => other.id === id);
    if (position >= 0) this.set({ cursor: offset + position });
  }

  async toggleArchived(): Promise<void> {
    const memory = currentMemory(this.#state);
    if (!memory) return;
    const [{ id }, { forget, restore }] = [memory, this.#tenax];
    const [text, act, takeBack] =
      memory.status === "archived" ? ["Restored", restore, forget] : ["Archived", forget, restore];
    await act({ id });
    await this.#note(text, () => takeBack({ id }), { mode: "browsing" });
  }

  async resolve(strategy: Input<"resolveConflict">["strategy"], text: string): Promise<void> {
    const conflict = currentConflict(this.#state);
    if (!conflict) return;
    const { change, older } = await this.#tenax.resolveConflict({ id: conflict.id, strategy });
    await this.#note(text, () => this.#tenax.undo({ namespace: older.namespace, change }), { mode: "browsing" });
  }

  async undo(): Promise<void> {
    const last = this.#done.pop();
    if (!last) return this.set({ message: { text: "There is nothing to undo." } });
    await last.takeBack().catch((error) => {
      // One that failed for want of a server or a lock can be tried again.
      if (!(error instanceof TenaxError && REFUSALS.includes(error.code))) this.#done.push(last);
      throw error;
    });
    await this.refresh({ mode: "browsing", message: { text: `Undone: ${last.text.toLowerCase()}.` } });
  }
}
