import { leavesWork } from "../../../model/session.ts";
import { handoffEntries } from "../../search-index.ts";
import type { Database, Dialect } from "../dialect.ts";
import { SqlIndexWriter } from "../search-index.ts";
import { toSession } from "../sessions.ts";

export function safeDefaults(): string[] {
  return [
    "alter table sessions add column handoff_state text",
    "create index sessions_with_open_handoff on sessions (namespace_id, handoff_state, ended_at, id) where handoff_state is not null",
    "drop index memories_without_session",
    "create index memories_without_session on memories (namespace_id, created_at) where session is null and origin in ('saved', 'agent')",
  ];
}

/** Makes the stored handoffs searchable. Only each branch's latest is opened, or years of them would come back. */
export async function adoptHandoffs(db: Database, dialect: Dialect): Promise<void> {
  for (const { id: namespaceId } of await db.selectFrom("namespaces").select("id").execute()) {
    const rows = db.selectFrom("sessions").selectAll().where("namespaceId", "=", namespaceId);
    const sessions = (
      await rows
        .orderBy("endedAt", (order) => order.asc().nullsFirst())
        .orderBy("id")
        .execute()
    ).map(toSession);
    const latest = new Map(sessions.filter(leavesWork).map(({ branch, id }) => [branch, id]));
    const opened = db.updateTable("sessions").set({ handoffState: "open" });
    await opened.where(dialect.among("id", [...latest.values()])).execute();
    await new SqlIndexWriter({ db, dialect, namespaceId }).addAll(handoffEntries(sessions));
  }
}
