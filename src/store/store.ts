// What the engine asks of a database. Everything but the catalogue is reached through a namespace's id.
import type { MemoryOrder } from "../model/browse.ts";
import type { Author, Change, ChangeAction, ChangeReason } from "../model/change.ts";
import type { Link } from "../model/link.ts";
import type { MemoryStatus, MemoryType, StoredMemory } from "../model/memory.ts";
import type { Checkout, Namespace } from "../model/namespace.ts";
import type { SessionStatus, StoredSession } from "../model/session.ts";
import type { Turn } from "../model/turn.ts";
import type { Embedding, IndexReader, IndexWriter } from "./search-index.ts";

export interface Store {
  readonly catalogue: Catalogue;
  read(namespaceId: string): NamespaceReader;
  /**
   * Runs the work in one transaction under the namespace's lock, and resolves once it is durable.
   * The work must use only the writer that it is given.
   */
  write<T>(namespaceId: string, author: Author, work: (writer: NamespaceWriter) => Promise<T>): Promise<T>;
  describe(): Promise<{ engine: string; location: string; bytes: number }>;
  /** What is wrong with the database or its indexes; empty when it is sound. */
  verify(): Promise<string[]>;
  close(): Promise<void>;
}

export interface Catalogue {
  all(owner: string): Promise<Namespace[]>;
  named(owner: string, names: readonly string[]): Promise<Namespace[]>;
  byId(id: string): Promise<Namespace | undefined>;
  /** The one index that spans namespaces. */
  holderOfMemory(memoryId: string): Promise<Namespace | undefined>;
  /** Returns the existing namespace when its owner already has one of that name. */
  create(namespace: Namespace, author: Author): Promise<Namespace>;
  checkouts(owner: string): Promise<Checkout[]>;
}

export interface NamespaceReader {
  readonly memories: MemoryReader;
  readonly turns: TurnReader;
  readonly sessions: SessionReader;
  readonly links: LinkReader;
  readonly changes: ChangeReader;
  readonly index: IndexReader;
}

/** Each method logs its change and keeps the search index in step, so a caller cannot forget either. */
export interface NamespaceWriter extends NamespaceReader {
  readonly namespace: NamespaceEditor;
  readonly memories: MemoryWriter;
  readonly turns: TurnWriter;
  readonly sessions: SessionWriter;
  readonly links: LinkWriter;
  readonly index: IndexWriter;
}

export interface NamespaceEditor {
  update(changes: Partial<Pick<Namespace, "name" | "description" | "stack" | "sealed">>): Promise<void>;
  checkouts(): Promise<Checkout[]>;
  /** Takes the place of any checkout with the same mark. */
  bind(checkout: Omit<Checkout, "namespaceId">): Promise<void>;
}

/** Times are ISO strings in UTC. `after` is included and `before` is not. */
export interface TimeFilter {
  after?: string;
  before?: string;
  asOf?: string;
}

export interface MemoryFilter extends TimeFilter {
  statuses?: readonly MemoryStatus[];
  category?: string;
  type?: MemoryType;
  tags?: readonly string[];
  entity?: string;
  /** Has this entity, or names it in its text. */
  mentions?: string;
  pinned?: boolean;
  session?: string;
  minImportance?: number;
  minConfidence?: number;
  createdAfter?: string;
  createdBefore?: string;
  /** Only memories on this side of another, in order of time and then id. */
  precedes?: Pick<StoredMemory, "at" | "id">;
  follows?: Pick<StoredMemory, "at" | "id">;
}

/** Enough of a memory to order it among those of other namespaces. */
export type MemoryRank = Pick<StoredMemory, "id" | "at" | "importance" | "confidence">;

export interface MemoryReader {
  byId(id: string): Promise<StoredMemory | undefined>;
  byIds(ids: readonly string[]): Promise<StoredMemory[]>;
  bySlug(slug: string): Promise<StoredMemory | undefined>;
  /** The active memory that has this content. */
  repeatOf(content: string): Promise<StoredMemory | undefined>;
  /** Ties go to the later `at`, then to the later id; "oldest" is the exact reverse of "newest". */
  first(filter: MemoryFilter, order: MemoryOrder, limit: number): Promise<MemoryRank[]>;
  count(filter: MemoryFilter): Promise<number>;
  tally(): Promise<{ status: MemoryStatus; category: string; count: number }[]>;
  entities(limit: number): Promise<{ name: string; mentions: number }[]>;
  /** The memory as it was before each change to it, oldest first. */
  revisions(id: string): Promise<{ change: number; memory: StoredMemory }[]>;
}

export interface Revision {
  action: ChangeAction;
  reason: ChangeReason;
  /** The vector of the new text, where that changed. */
  embedding?: Embedding;
}

export interface MemoryWriter extends MemoryReader {
  add(memory: StoredMemory, embedding?: Embedding): Promise<void>;
  /** Keeps `before` as a revision. */
  revise(before: StoredMemory, changes: Partial<StoredMemory>, revision: Revision): Promise<StoredMemory>;
  /** Use is a statistic rather than a change, and is not logged. */
  markUsed(id: string): Promise<void>;
}

export interface TurnReader {
  byIds(ids: readonly string[]): Promise<Turn[]>;
  speakers(): Promise<string[]>;
  count(): Promise<number>;
}

export interface TurnWriter extends TurnReader {
  /** Puts the turns whose ref is new at the end of the session, and says how many those were. */
  append(session: string, turns: readonly Omit<Turn, "session" | "position">[]): Promise<number>;
}

export interface Place {
  worktree: string | null;
  branch: string | null;
}

export interface SessionReader {
  byId(id: string): Promise<StoredSession | undefined>;
  /** The latest to start come first. */
  latest(status: SessionStatus | undefined, limit: number): Promise<StoredSession[]>;
  /** The finished session that left word, nearest the place: its branch counts first, then its worktree, then time. */
  handoffFor(place: Place): Promise<StoredSession | undefined>;
  count(status?: SessionStatus): Promise<number>;
}

export interface SessionWriter extends SessionReader {
  add(session: StoredSession): Promise<void>;
  end(session: StoredSession): Promise<void>;
}

export interface LinkReader {
  touching(memoryIds: readonly string[]): Promise<Link[]>;
  count(): Promise<number>;
}

export interface LinkWriter extends LinkReader {
  /** Returns the existing link when the two are already joined by this type. */
  add(link: Link): Promise<Link>;
}

export interface ChangeReader {
  after(number: number, limit: number): Promise<Change[]>;
  last(): Promise<Change | undefined>;
}
