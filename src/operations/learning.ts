import { feedbackStats, giveFeedback } from "../engine/learning/feedback.ts";
import { learn } from "../engine/learning/learn.ts";
import { deleteQueries, exportQueries } from "../engine/learning/queries.ts";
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
import { NamespaceInput, SelectionInput } from "../model/namespace.ts";
import { operation } from "./operation.ts";

export const learningOperations = {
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
};
