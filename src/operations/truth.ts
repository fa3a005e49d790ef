import { conflictStats, listConflicts, resolveConflict } from "../engine/truth/conflicts.ts";
import { history, listChanges } from "../engine/truth/history.ts";
import { listStale } from "../engine/truth/stale.ts";
import { undo } from "../engine/truth/undo.ts";
import { StaleList } from "../model/browse.ts";
import { ChangeList, ChangesInput, History, UndoInput, UndoResult } from "../model/change.ts";
import { Conflict, ConflictList, ConflictStats, ListConflictsInput, ResolveConflictInput } from "../model/conflict.ts";
import { NamespaceInput, SelectionInput } from "../model/namespace.ts";
import { MemoryInput } from "../model/remember.ts";
import { operation } from "./operation.ts";

export const truthOperations = {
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
};
