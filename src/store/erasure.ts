// Deleting for good. What goes is the engine's choice; nothing here keeps a revision.
import type { Link } from "../model/link.ts";
import type { StoredMemory } from "../model/memory.ts";
import type { StoredSession } from "../model/session.ts";
import type { Turn } from "../model/turn.ts";

/** A memory as it is, and as it was before each change. */
export interface Versions {
  memory: StoredMemory;
  revisions: { change: number; memory: StoredMemory }[];
}

/** Works within a namespace's transaction. It reads what the viewer sees, and with `unseen` all that there is. */
export interface Eraser {
  memories(unseen?: boolean): AsyncIterable<Versions[]>;
  turns(unseen?: boolean): AsyncIterable<Turn[]>;
  sessions(unseen?: boolean): AsyncIterable<StoredSession[]>;
  versionsOf(ids: readonly string[]): Promise<Versions[]>;
  /** With their revisions and feedback. What they had superseded passes to their successor, or else is archived. */
  removeMemories(memories: readonly StoredMemory[]): Promise<void>;
  /** Removes the links and conflicts of these memories or entities, and counts those that the viewer saw. */
  detach(nodeIds: readonly string[]): Promise<{ links: number; conflicts: number }>;
  rewriteMemory(before: StoredMemory, after: Versions): Promise<void>;
  /** Replaces its text. Its vector is filled in later. */
  rewriteTurn(turn: Turn): Promise<void>;
  removeTurns(ids: readonly string[]): Promise<void>;
  removeSession(session: StoredSession): Promise<void>;
  rewriteSession(session: StoredSession): Promise<void>;
  rewriteLink(link: Link): Promise<void>;
  removeAliases(which: (alias: string, entity: string) => boolean): Promise<void>;
  /** Of everyone's logged queries. */
  removeQueries(which: (query: string, candidateIds: string[]) => boolean): Promise<void>;
  /** Leaves a tombstone for each link, alias, session and logged query, as removing one does. */
  markAllIds(): Promise<void>;
  /** Withholds the kept answers of all who could write here, and tells other processes to drop their caches. */
  voidCopies(): Promise<void>;
}

export interface Erasure {
  /** Drops this process's cached entries if anything was erased since the last call, and says whether. */
  catchUp(): Promise<boolean>;
  /** Clears the database's files of what was deleted, as far as that is possible while it is in use. */
  wipe(): Promise<Wiping>;
  /** The same at any cost, which also gives the space back. */
  compact(): Promise<Wiping>;
}

export interface Wiping {
  wiped: boolean;
  warnings: string[];
}
