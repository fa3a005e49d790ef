// The conditions that migration 006 has indexes for are written out, since a partial index is not used for a parameter.
import { type Expression, type SqlBool, sql } from "kysely";
import type { Change } from "../../model/change.ts";
import { SUMMARY } from "../../model/memory.ts";
import type { ReviewReader } from "../readers.ts";
import { SqlChanges } from "./changes.ts";
import { type MemoryQuery, memoriesWhere } from "./memory-filter.ts";

/** ";" follows ":", so the tags that start with "review:" lie between these. */
const FLAG_TAGS = ["review:", "review;"] as const;

export class SqlReviews extends SqlChanges implements ReviewReader {
  /** That the memory has no review that passes the test and was not undone. */
  #isUnreviewed(memoryId: string, test: Expression<SqlBool>): Expression<SqlBool> {
    const ofMemory = (table: string) =>
      sql`${sql.ref(`${table}.namespaceId`)} = ${this.scope.namespaceId} and ${sql.ref(`${table}.recordId`)} = ${sql.ref(memoryId)}`;
    return sql`not exists (select 1 from changes as review
      where ${ofMemory("review")} and review.reason = 'reviewed' and ${test}
        and not exists (select 1 from changes as undoing where ${ofMemory("undoing")} and undoing.undoes = review.number))`;
  }

  supersessions(since: string, limit: number): Promise<Change[]> {
    return this.rows()
      .where(sql<boolean>`action = 'superseded' and reason <> 'imported'`)
      .where("at", ">=", since)
      .where(sql<boolean>`(reason not in ('requested', 'resolution', 'reviewed') or agent like 'llm:%')`)
      .where(sql<boolean>`(select status from memories where memories.id = changes.record_id) = 'superseded'`)
      .where(
        sql<boolean>`not exists (select 1 from changes as later
          where later.namespace_id = changes.namespace_id and later.record_id = changes.record_id
            and later.number > changes.number and later.action = 'superseded')`,
      )
      .where(this.#isUnreviewed("changes.recordId", sql`review.number > changes.number`))
      .orderBy("at", "desc")
      .limit(limit)
      .execute();
  }

  corrected(limit: number, among?: readonly string[]): Promise<string[]> {
    const { db, dialect, namespaceId } = this.scope;
    const unanswered = db
      .selectFrom("feedback")
      .select("memoryId")
      .where("feedback.namespaceId", "=", namespaceId)
      .where(sql<boolean>`kind = 'corrected'`)
      .where(this.#isUnreviewed("feedback.memoryId", sql`review.at >= feedback.at`));
    const wanted = among ? unanswered.where(dialect.among("memoryId", among)) : unanswered;
    return this.#latest(limit, (active) => active.where("memories.id", "in", wanted));
  }

  flaggedByAgents(limit: number): Promise<string[]> {
    const tagged = this.scope.db
      .selectFrom("labels")
      .select("memoryId")
      .where("labels.namespaceId", "=", this.scope.namespaceId)
      .where("kind", "=", "tag")
      .where("folded", ">=", FLAG_TAGS[0])
      .where("folded", "<", FLAG_TAGS[1]);
    return this.#latest(limit, (active) => active.where("memories.id", "in", tagged));
  }

  uncertain(limit: number): Promise<string[]> {
    const isNoSummary = sql<boolean>`not (category = ${SUMMARY} and origin = 'inferred')`;
    return this.#latest(limit, (active) => active.where(sql<boolean>`confidence < 0.6`).where(isNoSummary));
  }

  namingFiles(beforeId: string | undefined, limit: number): Promise<string[]> {
    return this.#latest(limit, (active) => {
      const naming = active.where(sql<boolean>`file_marks <> '{}'`);
      return beforeId ? naming.where("memories.id", "<", beforeId) : naming;
    });
  }

  async #latest(limit: number, narrow: (active: MemoryQuery) => MemoryQuery): Promise<string[]> {
    const active = memoriesWhere(this.scope, {}).where(sql<boolean>`memories.status = 'active'`);
    const rows = await narrow(active).select("memories.id").orderBy("memories.id", "desc").limit(limit).execute();
    return rows.map(({ id }) => id);
  }
}
