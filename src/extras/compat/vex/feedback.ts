// Vex's routes for feedback and the query log.
import { stringify } from "csv-stringify/sync";
import * as z from "zod/mini";
import * as field from "../../../model/fields.ts";
import { FEEDBACK_KINDS, type FeedbackStats, type LoggedQuery } from "../../../model/learning.ts";
import type { Tenax } from "../../../operations/client.ts";
import { body, firstOf, label, mean, param, query, type Routes, reading, usually } from "../request.ts";
import { choice, memoryIdFor, searchTypeOf, toUuid } from "./shapes.ts";

function shownRatings(ratings: FeedbackStats["mostUseful"]): object[] {
  return ratings.map(({ id, usefulness }) => ({ memory_id: toUuid(id), usefulness }));
}

export const feedbackRoutes: Routes = {
  "POST /feedback": async (c, tenax) => {
    const given = await body(c, { memory_id: field.name(), feedback_type: field.name(), session_id: label() });
    const { applied } = await tenax.giveFeedback({
      id: await memoryIdFor(tenax, given.memory_id),
      kind: choice("feedback_type", given.feedback_type, FEEDBACK_KINDS),
      session: given.session_id,
    });
    const created_at = new Date().toISOString();
    return c.json({ ...given, id: null, session_id: given.session_id ?? null, created_at, applied }, 201);
  },

  // Feedback takes effect when it is given, so this finds nothing left to change.
  "POST /feedback/apply": async (_, tenax) => {
    const { memories } = await tenax.feedbackStats(reading());
    return { total_evaluated: memories, boosted: 0, decayed: 0, corrected: 0 };
  },

  "GET /feedback/stats": async (_, tenax) => {
    const stats = await tenax.feedbackStats(reading());
    return {
      total_feedback_records: stats.total,
      unique_memories_with_feedback: stats.memories,
      feedback_by_type: stats.byKind,
      average_usefulness: stats.usefulness,
      most_useful: shownRatings(stats.mostUseful),
      least_useful: shownRatings(stats.leastUseful),
    };
  },
};

/** The latest first. */
export function loggedQueries(tenax: Tenax, namespace: string, most = Infinity): Promise<LoggedQuery[]> {
  let before: string | undefined;
  return firstOf(most, async ({ limit }) => {
    const { queries } = await tenax.exportQueries({ namespace, before, limit });
    before = queries.at(-1)?.id;
    return queries;
  });
}

const retrieved = ({ candidates }: LoggedQuery): number => candidates.filter(({ given }) => given).length;

const MEASURES: Record<string, (logged: LoggedQuery) => number> = {
  tokens_used: ({ tokens }) => tokens,
  tokens_budget: ({ budget }) => budget,
  token_efficiency: ({ tokens, budget }) => tokens / (budget || 1),
  memories_retrieved: retrieved,
  memories_dropped: (logged) => logged.candidates.length - retrieved(logged),
};

const COLUMNS: Record<string, (logged: LoggedQuery) => string | number> = {
  id: ({ id }) => toUuid(id),
  timestamp: ({ at }) => at,
  query: (logged) => logged.query,
  search_type: ({ mode }) => searchTypeOf(mode),
  ...MEASURES,
};

export const queryLogRoutes: Routes = {
  "GET /api/weights/analytics": async (c, tenax) => {
    const { namespace } = query(c, { namespace: field.name() });
    const queries = await loggedQueries(tenax, namespace);
    return {
      enabled: (await tenax.learningStatus({ namespace })).logsQueries,
      namespace,
      total_queries: queries.length,
      first_query: queries.at(-1)?.at ?? null,
      last_query: queries[0]?.at ?? null,
      ...Object.fromEntries(Object.entries(MEASURES).map(([name, measure]) => [`avg_${name}`, mean(queries, measure)])),
      avg_computation_time_ms: null,
    };
  },

  "GET /api/analytics/:namespace/export": async (c, tenax) => {
    const format = choice("format", query(c, { format: usually(z.string(), "json") }).format, ["json", "csv"]);
    const rows = (await loggedQueries(tenax, param(c, "namespace"))).map((logged) =>
      Object.fromEntries(Object.entries(COLUMNS).map(([name, cellOf]) => [name, cellOf(logged)])),
    );
    if (format === "json") return rows;
    const csv = stringify(rows, { header: true, columns: Object.keys(COLUMNS), escape_formulas: true });
    return c.body(csv, 200, { "Content-Type": "text/csv; charset=utf-8" });
  },

  "DELETE /api/analytics/:namespace": async (c, tenax) => {
    const namespace = param(c, "namespace");
    const { deleted } = await tenax.deleteQueries({ namespace });
    return { namespace, deleted_logs: deleted, message: `Logged queries deleted: ${deleted}.` };
  },
};
