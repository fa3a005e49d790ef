import { sql } from "kysely";
import type { Load, Trace } from "../../model/session.ts";
import { inPages, inTurn } from "../../util/async.ts";
import type { SessionOutline, SessionSaves, StraySave, UsageStatisticsReader } from "../readers.ts";
import { memoriesWhere } from "./memory-filter.ts";
import { Repository } from "./rows.ts";
import { namesNothingHidden, seesSession, viewed } from "./visibility.ts";

export class SqlUsageStatistics extends Repository implements UsageStatisticsReader {
  async sessions(since: string, limit: number): Promise<SessionOutline[]> {
    const { db, namespaceId } = this.scope;
    const all = db.selectFrom("sessions").where("namespaceId", "=", namespaceId).where("startedAt", ">=", since);
    const isBlank = sql`intent is null and summary is null
      and not exists (select 1 from turns where turns.namespace_id = ${namespaceId} and turns.session = sessions.id)`;
    const rows = await viewed(this.scope, all, seesSession, "sessions")
      .select(["id", "agent", "principal", "status", "ending", "branch", "parent", "startedAt", "endedAt", "trace"])
      .select(sql<number>`case when ${isBlank} then 1 else 0 end`.as("blank"))
      .orderBy("startedAt", "desc")
      .orderBy("id", "desc")
      .limit(limit)
      .execute();
    return rows.map(({ trace, blank, ...session }) => ({
      ...session,
      seenAt: trace && (JSON.parse(trace) as Trace).seenAt,
      isBlank: blank === 1,
    }));
  }

  loads(since: string, limit: number): Promise<Load[]> {
    const { db, namespaceId } = this.scope;
    const all = db.selectFrom("loads").where("namespaceId", "=", namespaceId).where("at", ">=", since);
    return viewed(this.scope, all, namesNothingHidden(["loads.session"], "sessions"))
      .select(["id", "at", "principal", "agent", "session", "handoff"])
      .orderBy("at", "desc")
      .orderBy("id", "desc")
      .limit(limit)
      .execute();
  }

  async savesOf(sessionIds: readonly string[]): Promise<SessionSaves[]> {
    const pages = await inTurn(inPages(sessionIds), (ids) =>
      memoriesWhere(this.scope, {})
        .where(this.scope.dialect.among("memories.session", ids))
        .select([
          sql<string>`memories.session`.as("session"),
          sql<number>`count(case when origin in ('saved', 'agent') then 1 end)`.as("saved"),
          sql<number>`count(*)`.as("total"),
          sql<string>`max(created_at)`.as("lastAt"),
        ])
        .groupBy("memories.session")
        .execute(),
    );
    return pages.flat().map((row) => ({ ...row, saved: Number(row.saved), total: Number(row.total) }));
  }

  straySaves(since: string, limit: number): Promise<StraySave[]> {
    // Written out, since a partial index is not used for a parameter.
    return memoriesWhere(this.scope, { createdAfter: since })
      .where(sql<boolean>`session is null and origin in ('saved', 'agent')`)
      .select(["createdAt as at", "principal", "agent"])
      .orderBy("createdAt", "desc")
      .limit(limit)
      .execute();
  }
}
