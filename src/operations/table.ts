// Each operation, once. The library's methods, the CLI and the MCP tools all come from this table.
import { extract } from "../engine/capture/extract.ts";
import { ingest } from "../engine/capture/ingest.ts";
import { addAlias, listEntities } from "../engine/graph/entities.ts";
import { pageRank } from "../engine/graph/pagerank.ts";
import { relate, unrelate } from "../engine/graph/relate.ts";
import { shortestPath, subgraph, traverse } from "../engine/graph/walk.ts";
import { feedbackStats, giveFeedback } from "../engine/learning/feedback.ts";
import { learn } from "../engine/learning/learn.ts";
import { deleteQueries, exportQueries } from "../engine/learning/queries.ts";
import { addProject, listProjects, renameProject, showProject } from "../engine/projects/projects.ts";
import { get, list } from "../engine/recall/list.ts";
import { recall } from "../engine/recall/recall.ts";
import { search } from "../engine/recall/search.ts";
import { timeline } from "../engine/recall/timeline.ts";
import { forget, pin, restore, supersede, update } from "../engine/remember/edit.ts";
import { save, saveMany } from "../engine/remember/save.ts";
import { context } from "../engine/sessions/context.ts";
import { resumeSession } from "../engine/sessions/resume.ts";
import { endActiveSession, endSession, handoff, listSessions, startSession } from "../engine/sessions/sessions.ts";
import { conflictStats, listConflicts, resolveConflict } from "../engine/truth/conflicts.ts";
import { history, listChanges } from "../engine/truth/history.ts";
import { listStale } from "../engine/truth/stale.ts";
import { undo } from "../engine/truth/undo.ts";
import { backfill } from "../engine/upkeep/backfill.ts";
import { consolidate } from "../engine/upkeep/consolidate.ts";
import { doctor, status } from "../engine/upkeep/health.ts";
import { upkeep } from "../engine/upkeep/upkeep.ts";
import { ListInput, MemoryPage, StaleList, Timeline, TimelineInput } from "../model/browse.ts";
import { ChangeList, ChangesInput, History, UndoInput, UndoResult } from "../model/change.ts";
import { Conflict, ConflictList, ConflictStats, ListConflictsInput, ResolveConflictInput } from "../model/conflict.ts";
import { NoInput } from "../model/fields.ts";
import {
  AliasInput,
  AliasResult,
  EntityList,
  Graph,
  ListEntitiesInput,
  PageRank,
  PageRankInput,
  PathInput,
  SubgraphInput,
  TraverseInput,
} from "../model/graph.ts";
import { Diagnosis, DoctorInput, Status } from "../model/health.ts";
import {
  Deletion,
  FeedbackInput,
  FeedbackResult,
  FeedbackStats,
  Learned,
  LearnInput,
  QueryLog,
  QueryLogInput,
} from "../model/learning.ts";
import { Link, LinkedMemory, RelateInput, UnrelateInput } from "../model/link.ts";
import { Memory } from "../model/memory.ts";
import {
  AddProjectInput,
  NamespaceInput,
  Project,
  ProjectList,
  RenameProjectInput,
  SelectionInput,
} from "../model/namespace.ts";
import {
  ExtractInput,
  ExtractResult,
  MemoryInput,
  PinInput,
  SaveInput,
  SaveManyInput,
  SaveManyResult,
  SaveResult,
  SupersedeInput,
  UpdateInput,
} from "../model/remember.ts";
import { RecallInput, RecallResult, SearchInput, SearchResult } from "../model/search.ts";
import {
  ContextInput,
  ContextResult,
  EndActiveSessionInput,
  EndActiveSessionResult,
  EndSessionInput,
  HandoffInput,
  ListSessionsInput,
  ResumeResult,
  Session,
  SessionList,
  StartSessionInput,
} from "../model/session.ts";
import { IngestInput, IngestResult } from "../model/turn.ts";
import { BackfillResult, ConsolidateInput, Consolidation, UpkeepInput, UpkeepResult } from "../model/upkeep.ts";
import { operation } from "./operation.ts";

export const operations = {
  save: operation({
    summary: "Save one memory. It folds into a restatement, retires what it corrects, or opens a conflict.",
    permission: "write",
    input: SaveInput,
    output: SaveResult,
    run: save,
  }),
  saveMany: operation({
    summary: "Save up to 1,000 memories, all or none.",
    permission: "write",
    input: SaveManyInput,
    output: SaveManyResult,
    run: saveMany,
  }),
  get: operation({
    summary: "Get a memory and its links, by id or URI.",
    permission: "read",
    input: MemoryInput,
    output: LinkedMemory,
    run: get,
  }),
  update: operation({
    summary: "Change a memory's text or fields. The earlier version is kept as a revision.",
    permission: "write",
    input: UpdateInput,
    output: Memory,
    run: update,
  }),
  list: operation({
    summary: "List memories, with filters and paging.",
    permission: "read",
    input: ListInput,
    output: MemoryPage,
    run: list,
  }),
  forget: operation({
    summary: "Archive a memory. It stops being recalled, and can be restored.",
    permission: "write",
    input: MemoryInput,
    output: Memory,
    run: forget,
  }),
  restore: operation({
    summary: "Make an archived or superseded memory current again.",
    permission: "write",
    input: MemoryInput,
    output: Memory,
    run: restore,
  }),
  supersede: operation({
    summary: "Retire an outdated memory in favour of a newer one.",
    permission: "write",
    input: SupersedeInput,
    output: Memory,
    run: supersede,
  }),
  relate: operation({
    summary: "Link two memories or entities.",
    permission: "write",
    input: RelateInput,
    output: Link,
    run: relate,
  }),
  pin: operation({
    summary: "Pin a memory, so that every session's context has it, or unpin it.",
    permission: "write",
    input: PinInput,
    output: Memory,
    run: pin,
  }),
  listEntities: operation({
    summary: "List the entities that memories are about, the most mentioned first.",
    permission: "read",
    input: ListEntitiesInput,
    output: EntityList,
    run: listEntities,
  }),
  ingest: operation({
    summary: "Store a conversation's turns. A repeated session and ref is ignored.",
    permission: "write",
    input: IngestInput,
    output: IngestResult,
    run: ingest,
  }),
  extract: operation({
    summary: "Pick the decisions, preferences and fixes out of messages. Stores nothing.",
    permission: "read",
    input: ExtractInput,
    output: ExtractResult,
    run: (_engine, input) => extract(input),
  }),
  search: operation({
    summary: "Rank memories and turns against a query.",
    permission: "read",
    input: SearchInput,
    output: SearchResult,
    run: search,
  }),
  recall: operation({
    summary: "Give what is relevant to a prompt within a token budget, or nothing.",
    permission: "read",
    input: RecallInput,
    output: RecallResult,
    run: recall,
  }),
  timeline: operation({
    summary: "List memories in order of time: around an anchor, for an entity, or in a date range.",
    permission: "read",
    input: TimelineInput,
    output: Timeline,
    run: timeline,
  }),
  context: operation({
    summary: "Give the handoff, the standing preferences and the strongest memories, for a session's start.",
    permission: "read",
    input: ContextInput,
    output: ContextResult,
    run: context,
  }),
  startSession: operation({
    summary: "Start a session.",
    permission: "write",
    input: StartSessionInput,
    output: Session,
    run: startSession,
  }),
  endSession: operation({
    summary: "End a session, with a summary and the working state for the next agent.",
    permission: "write",
    input: EndSessionInput,
    output: Session,
    run: endSession,
  }),
  endActiveSession: operation({
    summary: "End the latest active session of this worktree, if there is one.",
    permission: "write",
    input: EndActiveSessionInput,
    output: EndActiveSessionResult,
    run: endActiveSession,
  }),
  handoff: operation({
    summary: "Hand the work over: leave a summary and the working state for the next agent.",
    permission: "write",
    input: HandoffInput,
    output: Session,
    run: handoff,
  }),
  resumeSession: operation({
    summary: "Give the handoff to continue from, this branch's and worktree's first.",
    permission: "read",
    input: NamespaceInput,
    output: ResumeResult,
    run: resumeSession,
  }),
  listSessions: operation({
    summary: "List sessions, the latest first.",
    permission: "read",
    input: ListSessionsInput,
    output: SessionList,
    run: listSessions,
  }),
  addProject: operation({
    summary: "Add a project or change its details, and bind a folder to it.",
    permission: "write",
    local: true,
    input: AddProjectInput,
    output: Project,
    run: addProject,
  }),
  renameProject: operation({
    summary: "Rename a project. Ids stay; URIs take the new name.",
    permission: "write",
    input: RenameProjectInput,
    output: Project,
    run: renameProject,
  }),
  listProjects: operation({
    summary: "List the projects.",
    permission: "read",
    input: NoInput,
    output: ProjectList,
    run: listProjects,
  }),
  showProject: operation({
    summary: "Show one project.",
    permission: "read",
    input: NamespaceInput,
    output: Project,
    run: showProject,
  }),
  unrelate: operation({
    summary: "Remove a link.",
    permission: "write",
    input: UnrelateInput,
    output: Link,
    run: unrelate,
  }),
  history: operation({
    summary: "Give a memory's changes, and the chain of what it replaced and what replaced it.",
    permission: "read",
    input: MemoryInput,
    output: History,
    run: history,
  }),
  listChanges: operation({
    summary: "List a namespace's changes: the latest, or those since a date.",
    permission: "read",
    input: ChangesInput,
    output: ChangeList,
    run: listChanges,
  }),
  undo: operation({
    summary: "Take back the latest write, the latest change to one memory, or one numbered change.",
    permission: "write",
    input: UndoInput,
    output: UndoResult,
    run: undo,
  }),
  listConflicts: operation({
    summary: "List the pairs of memories that may contradict each other.",
    permission: "read",
    input: ListConflictsInput,
    output: ConflictList,
    run: listConflicts,
  }),
  resolveConflict: operation({
    summary: "Settle a conflict.",
    permission: "write",
    input: ResolveConflictInput,
    output: Conflict,
    run: resolveConflict,
  }),
  conflictStats: operation({
    summary: "Count conflicts by status and resolution.",
    permission: "read",
    input: SelectionInput,
    output: ConflictStats,
    run: conflictStats,
  }),
  listStale: operation({
    summary: "List the memories whose files were deleted, renamed or largely rewritten since.",
    permission: "read",
    local: true,
    input: NamespaceInput,
    output: StaleList,
    run: listStale,
  }),
  addAlias: operation({
    summary: "Give an entity another name, and file its memories under one.",
    permission: "write",
    input: AliasInput,
    output: AliasResult,
    run: addAlias,
  }),
  traverse: operation({
    summary: "Give the graph around a memory or an entity.",
    permission: "read",
    input: TraverseInput,
    output: Graph,
    run: traverse,
  }),
  shortestPath: operation({
    summary: "Give the shortest path between two memories or entities.",
    permission: "read",
    input: PathInput,
    output: Graph,
    run: shortestPath,
  }),
  subgraph: operation({
    summary: "Give an entity's memories, and what those mention or are linked to.",
    permission: "read",
    input: SubgraphInput,
    output: Graph,
    run: subgraph,
  }),
  pageRank: operation({
    summary: "Rank memories and entities by how central they are.",
    permission: "read",
    input: PageRankInput,
    output: PageRank,
    run: pageRank,
  }),
  giveFeedback: operation({
    summary: "Say that a memory was used, ignored or corrected, which adjusts its importance once.",
    permission: "write",
    input: FeedbackInput,
    output: FeedbackResult,
    run: giveFeedback,
  }),
  feedbackStats: operation({
    summary: "Count feedback, and name the most and least useful memories.",
    permission: "read",
    input: SelectionInput,
    output: FeedbackStats,
    run: feedbackStats,
  }),
  learn: operation({
    summary: "Fit the namespace's own weights from its feedback, and adopt them if they beat the defaults.",
    permission: "write",
    input: LearnInput,
    output: Learned,
    run: learn,
  }),
  exportQueries: operation({
    summary: "Give the logged queries, the latest first.",
    permission: "read",
    input: QueryLogInput,
    output: QueryLog,
    run: exportQueries,
  }),
  deleteQueries: operation({
    summary: "Delete the namespace's query log.",
    permission: "write",
    input: NamespaceInput,
    output: Deletion,
    run: deleteQueries,
  }),
  backfill: operation({
    summary: "Work out entities, confidence, importance and emotion again, where nobody stated them.",
    permission: "write",
    input: NamespaceInput,
    output: BackfillResult,
    run: backfill,
  }),
  consolidate: operation({
    summary: "Merge duplicates and sum up clusters, when that is due.",
    permission: "write",
    input: ConsolidateInput,
    output: Consolidation,
    run: consolidate,
  }),
  upkeep: operation({
    summary: "Run all maintenance. Safe to repeat and to interrupt.",
    permission: "write",
    input: UpkeepInput,
    output: UpkeepResult,
    run: upkeep,
  }),
  status: operation({
    summary: "Count what is stored.",
    permission: "read",
    input: NoInput,
    output: Status,
    run: status,
  }),
  doctor: operation({
    summary: "Check the store, the model and git, and say what is reduced or broken.",
    permission: "read",
    local: true,
    input: DoctorInput,
    output: Diagnosis,
    run: doctor,
  }),
};

export type OperationName = keyof typeof operations;
