// Erasing records for good, and the tombstones that keep them from coming back. The engine chooses the records;
// nothing here keeps a revision.
import { fingerprint } from "../model/ids.ts";
import type { Link } from "../model/link.ts";
import type { StoredMemory } from "../model/memory.ts";
import type { StoredSession, Turn } from "../model/session.ts";
import { fold } from "../text/terms.ts";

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

/** "talk" is a turn or a session's text; "id" is that of a link, alias, session or logged query. */
type Kind = "memory" | "talk" | "id";

export interface Tombstone {
  /** A hash of the namespace's owner and name, which stay the same in another store or after it is created again. */
  place: string;
  hash: string;
  kind: Kind;
}

/** It need not exist. With an id, its stored name counts rather than the caller's name for it. */
export interface NamespaceAddress {
  owner: string;
  name: string;
  id?: string;
}

export interface Tombstones {
  /** Those of the texts that were purged from the namespace; with a kind, only as that. */
  purgedAmong(namespace: NamespaceAddress, texts: readonly string[], kind?: Tombstone["kind"]): Promise<Set<string>>;
  /** Whether anything was ever purged from the namespace. */
  existIn(namespace: NamespaceAddress): Promise<boolean>;
  /** Rises with each purge or compaction, in any namespace. */
  generation(): Promise<number>;
  mark(namespace: NamespaceAddress, kind: Tombstone["kind"], texts: readonly string[]): Promise<void>;
  /** In order of place, hash and kind. */
  page(after: Tombstone | undefined, limit: number): Promise<Tombstone[]>;
  /** Says how many were new. */
  add(rows: readonly Tombstone[]): Promise<number>;
}

export function placeOf({ owner, name }: NamespaceAddress): string {
  return fingerprint(JSON.stringify([owner, name]));
}

/** Letter case, accents, spacing and a closing full stop make no difference. */
export function hashOf(text: string): string {
  return fingerprint(
    fold(text)
      .replace(/\s+/g, " ")
      .trim()
      .replace(/[.!。]$/, ""),
  );
}

export async function* everyTombstone(tombstones: Tombstones): AsyncIterable<Tombstone> {
  const pageAfter = (last?: Tombstone): Promise<Tombstone[]> => tombstones.page(last, 1000);
  for (let page = await pageAfter(); page.length > 0; page = await pageAfter(page.at(-1))) yield* page;
}
