// Operations for upkeep, caches and learning.
import {
  CacheStats,
  DroppedEntries,
  FilledVectors,
  FillVectorsInput,
  NoCacheInput,
  WarmCacheInput,
  WarmedCache,
} from "../../model/embedding.ts";
import { NoInput } from "../../model/fields.ts";
import {
  Deletion,
  FeedbackInput,
  FeedbackResult,
  FeedbackStats,
  Learned,
  LearnInput,
  QueryLog,
  QueryLogInput,
} from "../../model/learning.ts";
import { NamespaceInput, SelectionInput } from "../../model/namespace.ts";
import { Diagnosis, DoctorInput, Status } from "../../model/repair.ts";
import {
  AutoLinks,
  BackfillResult,
  ConsolidateInput,
  Consolidation,
  LearningStatus,
  Merges,
  UpkeepInput,
  UpkeepResult,
} from "../../model/upkeep.ts";
import { onDemand, operation } from "../operation.ts";

const backfill = () => import("../../engine/maintenance/upkeep/backfill.ts");
const consolidate = () => import("../../engine/maintenance/upkeep/consolidate.ts");
const upkeep = () => import("../../engine/maintenance/upkeep/upkeep.ts");
const caches = () => import("../../engine/admin/caches.ts");
const feedback = () => import("../../engine/maintenance/learning/feedback.ts");
const learn = () => import("../../engine/maintenance/learning/learn.ts");
const queries = () => import("../../engine/search/query-log.ts");

export const upkeepOperations = {
  backfill: operation({
    summary: "Work out entities, confidence, importance and emotion again, where nobody stated them.",
    permission: "write",
    input: NamespaceInput,
    output: BackfillResult,
    run: onDemand(backfill, "backfill"),
  }),
  consolidate: operation({
    summary: "Merge duplicates and sum up clusters, when that is due.",
    permission: "write",
    input: ConsolidateInput,
    output: Consolidation,
    run: onDemand(consolidate, "consolidate"),
  }),
  upkeep: operation({
    summary: "Run all maintenance. Safe to repeat and to interrupt.",
    permission: "write",
    input: UpkeepInput,
    output: UpkeepResult,
    run: onDemand(upkeep, "upkeep"),
  }),
  status: operation({
    summary: "Count what is stored.",
    permission: "read",
    input: NoInput,
    output: Status,
    run: onDemand(() => import("../../engine/admin/overview.ts"), "status"),
  }),
  doctor: operation({
    summary: "Check the store, the model, git and the agents' hooks, and say what is reduced or broken.",
    permission: "read",
    local: true,
    input: DoctorInput,
    output: Diagnosis,
    run: onDemand(() => import("../../engine/admin/doctor.ts"), "doctor"),
  }),
  autoLink: operation({
    summary: "Link the memories that were edited, or saved without the model, to their neighbours.",
    permission: "write",
    input: NamespaceInput,
    output: AutoLinks,
    run: onDemand(upkeep, "autoLink"),
  }),
  mergeDuplicates: operation({
    summary: "Consolidate now, but only merge duplicates and write no summary.",
    permission: "write",
    input: NamespaceInput,
    output: Merges,
    run: onDemand(upkeep, "mergeDuplicates"),
  }),
};

export const cacheOperations = {
  cacheStats: operation({
    summary: "Count the hits, misses and entries of this process's caches: your own, or for an admin everyone's.",
    permission: "read",
    input: NoCacheInput,
    output: CacheStats,
    run: onDemand(caches, "cacheStats"),
  }),
  clearCaches: operation({
    summary: "Drop your cached embeddings and results, or as an admin everyone's.",
    permission: "write",
    input: NoCacheInput,
    output: DroppedEntries,
    run: onDemand(caches, "clearCaches"),
  }),
  evictCaches: operation({
    summary: "Drop the cached results that have expired.",
    permission: "write",
    input: NoCacheInput,
    output: DroppedEntries,
    run: onDemand(caches, "evictCaches"),
  }),
  warmCache: operation({
    summary: "Embed texts ahead of the queries that will need them.",
    permission: "write",
    input: WarmCacheInput,
    output: WarmedCache,
    run: onDemand(caches, "warmCache"),
  }),
  fillVectors: operation({
    summary: "Fill in missing vectors now, in the namespaces that you may write to.",
    permission: "write",
    input: FillVectorsInput,
    output: FilledVectors,
    run: onDemand(() => import("../../engine/core/pending-vectors.ts"), "fillVectors"),
  }),
};

export const learningOperations = {
  giveFeedback: operation({
    summary: "Say that a memory was used, ignored or corrected, which adjusts its importance once.",
    permission: "write",
    input: FeedbackInput,
    output: FeedbackResult,
    run: onDemand(feedback, "giveFeedback"),
  }),
  feedbackStats: operation({
    summary: "Count feedback, and name the most and least useful memories.",
    permission: "read",
    input: SelectionInput,
    output: FeedbackStats,
    run: onDemand(feedback, "feedbackStats"),
  }),
  learn: operation({
    summary: "Fit the namespace's own weights from its feedback, and adopt them if they beat the defaults.",
    permission: "write",
    input: LearnInput,
    output: Learned,
    run: onDemand(learn, "learn"),
  }),
  exportQueries: operation({
    summary: "Give the logged queries, the latest first.",
    permission: "read",
    input: QueryLogInput,
    output: QueryLog,
    run: onDemand(queries, "exportQueries"),
  }),
  deleteQueries: operation({
    summary: "Delete the namespace's query log.",
    permission: "write",
    input: NamespaceInput,
    output: Deletion,
    run: onDemand(queries, "deleteQueries"),
  }),
  learningStatus: operation({
    summary: "Say whether queries are logged, and give the weights that the namespace has adopted.",
    permission: "read",
    input: NamespaceInput,
    output: LearningStatus,
    run: onDemand(learn, "learningStatus"),
  }),
};
