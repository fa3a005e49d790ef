import {
  ChangeList,
  ChangesInput,
  ConflictList,
  ConflictStats,
  History,
  ListConflictsInput,
  ResolveConflictInput,
  ResolvedConflict,
  UndoInput,
  UndoResult,
} from "../../model/change.ts";
import { StaleList } from "../../model/list.ts";
import { NamespaceInput, SelectionInput } from "../../model/namespace.ts";
import { MemoryInput } from "../../model/save.ts";
import { onDemand, operation } from "../operation.ts";

const history = () => import("../../engine/write/history.ts");
const undo = () => import("../../engine/write/undo.ts");
const conflicts = () => import("../../engine/write/conflicts.ts");
const stale = () => import("../../engine/search/stale.ts");

export const reconciliationOperations = {
  history: operation({
    summary: "Give a memory's changes, and the chain of what it replaced and what replaced it.",
    permission: "read",
    input: MemoryInput,
    output: History,
    run: onDemand(history, "history"),
  }),
  listChanges: operation({
    summary: "List a namespace's changes: the latest, or those since a date.",
    permission: "read",
    input: ChangesInput,
    output: ChangeList,
    run: onDemand(history, "listChanges"),
  }),
  undo: operation({
    summary: "Take back the latest write, the latest change to one memory, or one numbered change.",
    permission: "write",
    input: UndoInput,
    output: UndoResult,
    run: onDemand(undo, "undo"),
  }),
  listConflicts: operation({
    summary: "List the pairs of memories that may contradict each other.",
    permission: "read",
    input: ListConflictsInput,
    output: ConflictList,
    run: onDemand(conflicts, "listConflicts"),
  }),
  resolveConflict: operation({
    summary: "Settle a conflict.",
    permission: "write",
    input: ResolveConflictInput,
    output: ResolvedConflict,
    run: onDemand(conflicts, "resolveConflict"),
  }),
  conflictStats: operation({
    summary: "Count conflicts by status and resolution.",
    permission: "read",
    input: SelectionInput,
    output: ConflictStats,
    run: onDemand(conflicts, "conflictStats"),
  }),
  listStale: operation({
    summary: "List the memories whose files were deleted, renamed or largely rewritten since.",
    permission: "read",
    local: true,
    input: NamespaceInput,
    output: StaleList,
    run: onDemand(stale, "listStale"),
  }),
};
