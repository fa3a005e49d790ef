import { type SelectQueryBuilder, sql } from "kysely";
import { fold, terms } from "../../text/terms.ts";
import type { MemoryFilter } from "../store.ts";
import type { Scope } from "./dialect.ts";
import type { Tables } from "./tables.ts";
import { seesMemory, viewed } from "./visibility.ts";
import { holdsWord } from "./words.ts";

const WORDED = ["memories.content", "memories.tags", "memories.entities"];

export type MemoryQuery = SelectQueryBuilder<Tables, "memories", object>;

/** The namespace's memories that pass the filter, with nothing selected yet. */
export function memoriesWhere(scope: Scope, filter: MemoryFilter): MemoryQuery {
  const { db, namespaceId } = scope;
  const labelled = (kind: "tag" | "entity", name: string) =>
    db
      .selectFrom("labels")
      .select("memoryId")
      .where("labels.namespaceId", "=", namespaceId)
      .where("kind", "=", kind)
      .where("folded", "=", fold(name));
  const comparisons = [
    ["memories.status", "in", filter.statuses],
    ["memories.category", "=", filter.category],
    ["memories.category", "!=", filter.exceptCategory],
    ["memories.type", "=", filter.type],
    ["memories.session", "=", filter.session],
    ["memories.pinned", "=", filter.pinned === undefined ? undefined : Number(filter.pinned)],
    ["memories.importance", ">=", filter.minImportance],
    ["memories.confidence", ">=", filter.minConfidence],
    ["memories.confidence", "<", filter.confidenceBelow],
    ["memories.emotion", filter.emotion === null ? "is" : "=", filter.emotion],
    ["memories.term", "=", filter.term],
    ["memories.supersededBy", "=", filter.supersededBy],
    ["memories.supersededBy", "is not", filter.hasSuccessor && null],
    ["memories.fileMarks", "!=", filter.hasFileMarks ? "{}" : undefined],
    ["memories.at", ">=", filter.after],
    ["memories.at", "<", filter.before],
    ["memories.at", "<=", filter.asOf],
    ["memories.createdAt", ">=", filter.createdAfter],
    ["memories.createdAt", "<", filter.createdBefore],
    ["memories.validUntil", "<=", filter.endedBy],
    ["memories.useCount", ">=", filter.minUses],
    ["memories.id", ">", filter.afterId],
    ["memories.dueAt", "<=", filter.dueBy],
  ] as const;

  let query: MemoryQuery = db.selectFrom("memories").where("memories.namespaceId", "=", namespaceId);
  for (const [column, operator, value] of comparisons) {
    if (value !== undefined) query = query.where(column, operator, value);
  }
  const { ids, words = [], asOf, entity, mentions, tags = [], precedes, follows } = filter;
  // Spelt out, so that the partial index is used.
  if (filter.dueBy) query = query.where(sql<boolean>`memories.status = 'active' and memories.due_at is not null`);
  if (ids) query = query.where(scope.dialect.among("memories.id", ids));
  if (filter.toldIn) {
    // Unlike LIKE, this needs no escapes and heeds case on both databases.
    const repeats = sql<boolean>`memories.sources <> '[]' and
      replace(memories.sources, ${`"session":${JSON.stringify(filter.toldIn)}`}, '') <> memories.sources`;
    query = query.where((eb) => eb("memories.session", "=", filter.toldIn as string).or(sql<boolean>`(${repeats})`));
  }
  if (filter.isPersonal) {
    // A subquery, or a page in the order of ids would read every row in place of the partial index.
    const personal = db
      .selectFrom("memories as hidden")
      .select("hidden.id")
      .where("hidden.namespaceId", "=", namespaceId)
      .where(sql<boolean>`hidden.visibility <> 'public' and hidden.visibility = 'personal'`);
    query = query.where("memories.id", "in", personal);
  }
  if (precedes) query = query.where(sql<boolean>`(memories.at, memories.id) < (${precedes.at}, ${precedes.id})`);
  if (follows) query = query.where(sql<boolean>`(memories.at, memories.id) > (${follows.at}, ${follows.id})`);
  if (asOf) query = query.where((eb) => eb("validUntil", "is", null).or("validUntil", ">", asOf));
  if (entity) query = query.where("memories.id", "in", labelled("entity", entity));
  if (mentions) {
    // A term holds neither of LIKE's wildcards, and "%  %" matches only an entry without terms.
    const naming = db
      .selectFrom("entries")
      .select("record as memoryId")
      .where("entries.namespaceId", "=", namespaceId)
      .where("entries.session", "is", null)
      .where("terms", "like", `% ${terms(mentions).join(" ")} %`);
    query = query.where("memories.id", "in", labelled("entity", mentions).unionAll(naming));
  }
  for (const word of words) query = query.where(holdsWord(scope.dialect, WORDED, word));
  for (const tag of tags) query = query.where("memories.id", "in", labelled("tag", tag));
  return viewed(scope, query, seesMemory, "memories");
}
