// What the engine asks of a database. Everything but the catalogue is reached through a namespace's id.

import type { Access, Grant } from "../model/access.ts";
import type {
  Author,
  Cause,
  Change,
  ChangeAction,
  ConflictStatus,
  RecordType,
  StoredConflict,
} from "../model/change.ts";
import type { Entity, EntityType } from "../model/graph.ts";
import type { RecordWithId } from "../model/ids.ts";
import type { Feedback, LoggedQuery } from "../model/learning.ts";
import type { Link } from "../model/link.ts";
import type { MemoryOrder } from "../model/list.ts";
import type {
  Emotion,
  Facet,
  FacetCount,
  MemoryStatus,
  MemoryType,
  Statistics,
  StoredMemory,
} from "../model/memory.ts";
import type { Checkout, Namespace, NamespaceState } from "../model/namespace.ts";
import type { Load, SessionStatus, StoredSession, Turn } from "../model/session.ts";
import type { Accounts, Viewer } from "./accounts.ts";
import type { Eraser, Erasure, Tombstones } from "./erasure.ts";
import type { EntryKeys, Feed } from "./feeds.ts";
import type { Maintenance } from "./maintenance.ts";
import type { BulkReader, BulkWriter, ReviewReader, UsageStatisticsReader } from "./readers.ts";
import type { Replication, ReplicaWriter } from "./replication.ts";
import type { Embedding, IndexReader, IndexWriter } from "./search-index.ts";
import type { Served } from "./served.ts";

export interface Store {
  readonly catalogue: Catalogue;
  readonly accounts: Accounts;
  readonly tombstones: Tombstones;
  readonly erasure: Erasure;
  /** Undefined when it shows everything. */
  readonly viewer: Viewer | undefined;
  /**
   * The same store, showing only what the viewer may see in a namespace, and refusing writes that they may not make.
   */
  seenBy(viewer: Viewer): Store;
  read(namespaceId: string): NamespaceReader;
  /**
   * Runs the work in one transaction under the namespace's lock, and resolves once it is durable.
   * The work must use only the writer that it is given. With `groupCommit` it may share its transaction with other
   * such writes, and runs again if one of those fails. So it must be short, and change nothing but the store.
   */
  write<T>(
    namespaceId: string,
    author: Author,
    work: (writer: NamespaceWriter) => Promise<T>,
    options?: { groupCommit?: boolean },
  ): Promise<T>;
  /** The whole store as it is at one moment, whatever is written meanwhile. The work must use only what it is given. */
  snapshot<T>(work: (store: Store) => Promise<T>): Promise<T>;
  /**
   * Runs a short read, in which the catalogue and the namespaces' statistics may be as they were at its start. A store
   * that is far away then fetches in one round trip what the last reads of that `kind` looked up one by one.
   */
  prefetching<T>(kind: string, work: () => Promise<T>): Promise<T>;
  /** Hands records to another namespace, in one transaction and whoever the viewer is. */
  move(namespaceId: string, records: Move, author: Author): Promise<void>;
  /** The same store, showing everything. */
  unviewed(): Store;
  describe(): Promise<{ engine: string; location: string; bytes: number }>;
  /** What is wrong with the database or its indexes; empty when it is sound. */
  verify(): Promise<string[]>;
  maintenance(): Promise<Maintenance>;
  replication(): Promise<Replication>;
  feed<State>(follower: string): Promise<Feed<State>>;
  close(): Promise<void>;
}

/** By id. A session takes its turns along, and a memory its history. */
export interface Move {
  to: string;
  sessions: string[];
  memories: string[];
  /** The replica that moved them first. Such a move is not sent on as one of this replica's. */
  replica?: string;
}

export interface Catalogue {
  all(): Promise<Namespace[]>;
  /** In all namespaces. It may count some that were removed. */
  countVectors(model: string): Promise<number>;
  /** Those that the principal owns or has a grant on. An admin counts as the owner of all. */
  reachable(principal: string, admin: boolean): Promise<(Namespace & { access: Access })[]>;
  grants(namespaceId: string): Promise<Grant[]>;
  /** Here, because a reader may give up their own grant. Revoking "read" takes both; "write" leaves "read". */
  revoke(namespaceId: string, principal: string, permission: Grant["permission"], author: Author): Promise<void>;
  named(owner: string, names: readonly string[]): Promise<Namespace[]>;
  byId(id: string): Promise<Namespace | undefined>;
  /** The one index that spans namespaces. */
  holderOfMemory(memoryId: string): Promise<Namespace | undefined>;
  /** The memories that had this id in the tool that they were imported from. */
  importedAs(importedId: string): Promise<string[]>;
  /** Returns the existing namespace when its owner already has one of that name. Without an author it is not logged. */
  create(namespace: Namespace, author: Author | undefined): Promise<Namespace>;
  checkouts(owner: string): Promise<Checkout[]>;
}

export interface NamespaceReader {
  readonly memories: MemoryReader;
  readonly turns: TurnReader;
  readonly sessions: SessionReader;
  readonly links: LinkReader;
  readonly entities: EntityReader;
  readonly conflicts: ConflictReader;
  readonly usage: UsageReader;
  readonly changes: ChangeReader;
  readonly index: IndexReader;
  readonly bulk: BulkReader;
  /** The first so many, in order. */
  idsStartingWith(kind: RecordWithId, prefix: string, limit: number): Promise<string[]>;
  entryKeys(): Promise<EntryKeys>;
  reviews(): Promise<ReviewReader>;
  usageStatistics(): Promise<UsageStatisticsReader>;
}

/** Each method logs its change and keeps the search index in step, so a caller cannot forget either. */
export interface NamespaceWriter extends NamespaceReader {
  readonly namespace: NamespaceEditor;
  readonly memories: MemoryWriter;
  readonly turns: TurnWriter;
  readonly sessions: SessionWriter;
  readonly links: LinkWriter;
  readonly entities: EntityWriter;
  readonly conflicts: ConflictWriter;
  readonly usage: UsageWriter;
  readonly index: IndexWriter;
  /** The store's, within this transaction. */
  readonly tombstones: Tombstones;
  eraser(): Promise<Eraser>;
  replica(projectId: string): Promise<ReplicaWriter>;
  served(): Promise<Served>;
  /** The same transaction and log, showing only the records that the viewer may see. To write, they need the right. */
  seenBy(viewer: Viewer, purpose: "read" | "write"): Promise<NamespaceWriter>;
  readonly bulk: BulkWriter;
}

export interface NamespaceEditor {
  update(changes: Partial<Pick<Namespace, "name" | "description" | "stack" | "sealed">>): Promise<void>;
  /** Merges into the state. It is bookkeeping, and is not logged. */
  remember(state: NamespaceState): Promise<void>;
  grant(principal: string, permission: Grant["permission"]): Promise<void>;
  /** Takes a grantee off the list of those who are only invited, or puts them on it. */
  setJoined(principal: string, hasJoined: boolean): Promise<void>;
  /** Deletes the namespace and every row of it. */
  remove(): Promise<void>;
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

/** A word that a text must hold. */
export interface Word {
  /** Letters and digits only. */
  letters: string;
  /** A longer word that begins with it will do. */
  isPrefix: boolean;
  keepsCase: boolean;
}

export interface MemoryFilter extends TimeFilter {
  ids?: readonly string[];
  /** Holds all of these in its text, tags or entities. A scan, for words that the index leaves out. */
  words?: readonly Word[];
  statuses?: readonly MemoryStatus[];
  category?: string;
  type?: MemoryType;
  tags?: readonly string[];
  entity?: string;
  /** Has this entity, or names it in its text. */
  mentions?: string;
  pinned?: boolean;
  session?: string;
  /** Came from this session, or was repeated in it. No index serves this. */
  toldIn?: string;
  isPersonal?: true;
  exceptCategory?: string;
  minImportance?: number;
  minConfidence?: number;
  confidenceBelow?: number;
  /** Null for those without one. */
  emotion?: Emotion | null;
  term?: StoredMemory["term"];
  supersededBy?: string;
  hasSuccessor?: true;
  hasFileMarks?: boolean;
  createdAfter?: string;
  createdBefore?: string;
  /** Has an end date, which has come by then. */
  endedBy?: string;
  minUses?: number;
  afterId?: string;
  /** Active, and either changed since upkeep last saw it or scheduled for that time at the latest. */
  dueBy?: string;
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
  /** The memories that have this content: by default, the active ones. */
  repeatsOf(content: string, statuses?: readonly MemoryStatus[]): Promise<StoredMemory[]>;
  /** Those of the texts that more than one active memory has. */
  repeatedAmong(contents: readonly string[]): Promise<Set<string>>;
  /** The memories, of any status, that came from these turns. */
  fromTurns(turnIds: readonly string[]): Promise<StoredMemory[]>;
  /** The memories that these have superseded, in order of id. */
  replacedBy(ids: readonly string[]): Promise<StoredMemory[]>;
  /** A page in order of id, for a pass over all of them. */
  page(filter: MemoryFilter, afterId: string, limit: number): Promise<StoredMemory[]>;
  /** Ties go to the later `at`, then to the later id; "oldest" is the exact reverse of "newest". */
  first(filter: MemoryFilter, order: MemoryOrder, limit: number): Promise<MemoryRank[]>;
  count(filter: MemoryFilter): Promise<number>;
  counts(): Promise<{ status: MemoryStatus; category: string; count: number }[]>;
  /** These are kept, so their cost does not follow the number of memories. */
  facetCounts(facets: readonly Facet[], status?: MemoryStatus): Promise<FacetCount[]>;
  /** Counts the active memories by when they were saved. Each UTC day is cut at these times, given as HH:MM. A scan. */
  countsByPartOfDay(cuts: readonly string[]): Promise<{ from: string; count: number }[]>;
  /** The memory as it was before each change to it, oldest first. */
  revisions(id: string): Promise<{ change: number; memory: StoredMemory }[]>;
  /** The number of the latest change that revised a memory, or 0. */
  lastRevision(): Promise<number>;
  /** The latest first. */
  withdrawals(limit: number): Promise<Withdrawal[]>;
}

/** What a memory said until it was edited, superseded or forgotten. */
export interface Withdrawal {
  content: string;
  /** What is said in its place, if anything. */
  replacement: string | null;
  /** The session that the memory came from. */
  session: string | null;
  at: string;
}

export interface Revision extends Cause {
  action: ChangeAction;
  /** The vector of the new text, where that changed. */
  embedding?: Embedding;
  /** Its `updatedAt`, for a change that was made elsewhere before now. */
  changedAt?: string;
}

export interface MemoryWriter extends MemoryReader {
  /** By any memory, seen or not. */
  isSlugTaken(slug: string): Promise<boolean>;
  add(memory: StoredMemory, embedding?: Embedding, cause?: Cause): Promise<void>;
  /** Keeps `before` as a revision. */
  revise(before: StoredMemory, changes: Partial<StoredMemory>, revision: Revision): Promise<StoredMemory>;
  /** Statistics are no change to a memory, and are not logged. */
  note(ids: string | readonly string[], statistics: Partial<Statistics>): Promise<void>;
  /** Sets when upkeep next looks at them: null for never, "" for at once. Any other write makes a memory due at once. */
  schedule(ids: readonly string[], dueAt: string | null): Promise<void>;
}

export interface TurnSpan {
  session: string;
  turns: number;
  firstAt: string;
  lastAt: string;
}

export interface TurnReader {
  byIds(ids: readonly string[]): Promise<Turn[]>;
  byRefs(session: string, refs: readonly string[]): Promise<Turn[]>;
  /** A session's turns from a position on, in order. */
  from(session: string, position: number, limit: number): Promise<Turn[]>;
  /** A session's last turns, in order and without their text. */
  outline(session: string, limit: number): Promise<Pick<Turn, "ref" | "position" | "speaker" | "at">[]>;
  /** Whose turns a session has, seen or not. */
  authorOf(session: string): Promise<string | undefined>;
  /** The sessions that have turns, the latest first. */
  spans(limit: number): Promise<TurnSpan[]>;
  /** The latest first. */
  latest(speaker: string | undefined, limit: number): Promise<Turn[]>;
  /** The latest that hold all the words. A scan, for words that the index leaves out. */
  holding(words: readonly Word[], limit: number): Promise<Turn[]>;
  speakers(): Promise<string[]>;
  count(speaker?: string): Promise<number>;
}

export interface TurnWriter extends TurnReader {
  /** Makes their index entries again. */
  reindex(ids: readonly string[]): Promise<void>;
  /** Puts the turns whose ref is new at the end of the session, and says how many those were. */
  append(session: string, turns: readonly Omit<Turn, "session" | "position">[]): Promise<number>;
  /** Changes who sees the author's turns of a session, and says how many those are. */
  share(session: string, shared: boolean): Promise<number>;
  /** Deletes those of the turns that are the author's own, and returns their ids. */
  remove(ids: readonly string[]): Promise<string[]>;
  /** Deletes up to `limit` of the turns that were said before then, and says how many. */
  expire(before: string, limit: number): Promise<number>;
}

export interface Place {
  worktree: string | null;
  branch: string | null;
}

/** When and where a session ran, without its text. */
export interface SessionSpan
  extends Pick<StoredSession, "id" | "parent" | "principal" | "worktree" | "branch" | "startedAt" | "endedAt"> {
  /** Whether it has a handoff or a transcript. A hook opens a session before anything is said in it. */
  hasContent: boolean;
  /** Whether its handoff was written for whoever comes next. */
  isHandedOver: boolean;
}

export interface SessionReader {
  byId(id: string): Promise<StoredSession | undefined>;
  ofHost(agent: string, hostSession: string): Promise<StoredSession | undefined>;
  /** The latest to start come first. */
  latest(status: SessionStatus | undefined, limit: number): Promise<StoredSession[]>;
  /** Of all sessions, the first to start first. */
  spans(): Promise<SessionSpan[]>;
  /**
   * The ended session with a handoff that is nearest the place: by branch, then by worktree, then the latest.
   * There is none when that one was cleared.
   */
  handoffFor(place: Place): Promise<StoredSession | undefined>;
  /** The latest to end come first. */
  openHandoffs(): Promise<StoredSession[]>;
  /** The written handoffs of these sessions, as search gives them. */
  handoffTurns(ids: readonly string[]): Promise<Turn[]>;
  count(status?: SessionStatus): Promise<number>;
}

export interface SessionWriter extends SessionReader {
  add(session: StoredSession): Promise<void>;
  update(session: StoredSession, action: ChangeAction, cause?: Cause): Promise<void>;
}

export interface LinkReader {
  byId(id: string): Promise<Link | undefined>;
  byIds(ids: readonly string[]): Promise<Link[]>;
  /** The links that have one of these memories or entities at either end. */
  touching(nodeIds: readonly string[]): Promise<Link[]>;
  /**
   * Up to `limit` of the nodes that at most `depth` links lead to from these, in either direction; the nearest first.
   */
  reachable(nodeIds: readonly string[], depth: number, limit: number): Promise<string[]>;
  page(afterId: string, limit: number): Promise<Link[]>;
  count(): Promise<number>;
}

export interface LinkWriter extends LinkReader {
  /** Returns the existing link when the two are already joined by this type. */
  add(link: Link, cause?: Cause): Promise<Link>;
  /** Skips those whose ends are joined by that type already, and says how many it added. */
  addAll(links: readonly Link[], cause: Cause): Promise<number>;
  remove(id: string, cause?: Cause): Promise<void>;
}

export interface EntityReader {
  /** Those of active memories, the most mentioned first. */
  top(type: EntityType | undefined, limit: number): Promise<Omit<Entity, "aliases">[]>;
  /** The latest active memories that mention the entity. */
  mentioning(name: string, limit: number): Promise<string[]>;
  /** Those of active memories whose folded names start so, in the order of those. */
  startingWith(prefix: string, limit: number): Promise<string[]>;
  /** Each alias in folded form, with its entity's name. */
  aliases(): Promise<Map<string, string>>;
}

export interface EntityWriter extends EntityReader {
  /** Whatever pointed to the alias then points to the entity. */
  alias(alias: string, entity: string): Promise<void>;
  removeAlias(id: string, cause: Cause): Promise<void>;
}

export type StatedConflict = StoredConflict & { status: ConflictStatus };

export interface ConflictReader {
  byId(id: string): Promise<StatedConflict | undefined>;
  latest(status: ConflictStatus | undefined, limit: number): Promise<StatedConflict[]>;
  involving(memoryIds: readonly string[], status?: ConflictStatus): Promise<StatedConflict[]>;
  counts(): Promise<(Pick<StatedConflict, "status" | "resolution"> & { count: number })[]>;
}

export interface ConflictWriter extends ConflictReader {
  add(conflict: StoredConflict): Promise<void>;
  remove(id: string, cause: Cause): Promise<void>;
  /** Null opens it again. */
  resolve(id: string, resolution: StoredConflict["resolution"], cause?: Cause): Promise<void>;
}

export interface UsageReader {
  /** The latest first. */
  queries(limit: number, beforeId?: string): Promise<LoggedQuery[]>;
  feedback(): Promise<Feedback[]>;
}

export interface UsageWriter extends UsageReader {
  logQuery(query: LoggedQuery, principal: string): Promise<void>;
  /** Ignores one that it has already. */
  logLoad(load: Load): Promise<void>;
  /** Without a time, all of them. Says how many. */
  deleteQueries(before?: string): Promise<number>;
  /** False when the same was said of that occasion before. */
  addFeedback(feedback: Feedback): Promise<boolean>;
}

export interface ChangeReader {
  /** Oldest first. */
  after(number: number, limit: number, since?: string): Promise<Change[]>;
  /** The latest first. */
  before(number: number, limit: number): Promise<Change[]>;
  /** To one type of record, the latest first. */
  latestOf(recordType: RecordType, limit: number, actions?: readonly ChangeAction[]): Promise<Change[]>;
  last(): Promise<Change | undefined>;
  /** The numbers of those in this range that sync brought from another replica. */
  foreign(from: number, to: number): Promise<number[]>;
  /** Oldest first. */
  of(recordId: string): Promise<Change[]>;
}
