import type { Feedback, LoggedQuery } from "../../model/learning.ts";
import type { Load } from "../../model/session.ts";
import type { UsageWriter } from "../store.ts";
import { Repository, withoutNamespace } from "./rows.ts";
import { isOwn, namesNothingHidden, viewed } from "./visibility.ts";

export class SqlUsage extends Repository implements UsageWriter {
  async queries(limit: number, beforeId?: string): Promise<LoggedQuery[]> {
    const everyones = this.scope.db.selectFrom("queries").selectAll().where("namespaceId", "=", this.scope.namespaceId);
    const all = viewed(this.scope, everyones, isOwn, "queries");
    const rows = await (beforeId ? all.where("id", "<", beforeId) : all).orderBy("id", "desc").limit(limit).execute();
    return rows.map(({ principal, ...row }) => ({ ...withoutNamespace(row), candidates: JSON.parse(row.candidates) }));
  }

  async feedback(): Promise<Feedback[]> {
    const { db, namespaceId } = this.scope;
    const rows = db.selectFrom("feedback").selectAll().where("namespaceId", "=", namespaceId);
    return (await viewed(this.scope, rows, namesNothingHidden(["feedback.memoryId"], "memories")).execute()).map(
      withoutNamespace,
    );
  }

  async logQuery(query: LoggedQuery, principal: string): Promise<void> {
    const { db, namespaceId } = this.scope;
    await db
      .insertInto("queries")
      .values({ ...query, namespaceId, principal, candidates: JSON.stringify(query.candidates) })
      .execute();
  }

  async logLoad(load: Load): Promise<void> {
    const insert = this.scope.db.insertInto("loads").values({ ...load, namespaceId: this.scope.namespaceId });
    await insert.onConflict((conflict) => conflict.doNothing()).execute();
  }

  async deleteQueries(before?: string): Promise<number> {
    const everyones = this.scope.db.deleteFrom("queries").where("namespaceId", "=", this.scope.namespaceId);
    const all = viewed(this.scope, everyones, isOwn, "queries");
    return (await (before ? all.where("at", "<", before) : all).returning("id").execute()).length;
  }

  async addFeedback(feedback: Feedback): Promise<boolean> {
    const { db, namespaceId } = this.scope;
    const insert = db.insertInto("feedback").values({ ...feedback, namespaceId });
    return (
      (
        await insert
          .onConflict((conflict) => conflict.doNothing())
          .returning("kind")
          .execute()
      ).length > 0
    );
  }
}
