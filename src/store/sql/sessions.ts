import { type SqlBool, sql } from "kysely";
import type { Cause, ChangeAction } from "../../model/change.ts";
import { handoffTurn, type SessionStatus, type StoredSession, type Turn } from "../../model/session.ts";
import { handoffEntries } from "../search-index.ts";
import type { Place, SessionReader, SessionSpan, SessionWriter } from "../store.ts";
import type { ChangeLog } from "./changes.ts";
import { executeCompiled } from "./compiled.ts";
import type { Scope } from "./dialect.ts";
import { PREFETCH } from "./prefetch.ts";
import { countOf, Repository, withoutNamespace } from "./rows.ts";
import { SqlIndexWriter } from "./search-index.ts";
import type { Tables } from "./tables.ts";
import { seesSession, viewed } from "./visibility.ts";

const HAS_HANDOFF = sql<SqlBool>`(status <> 'active'
  and (summary is not null or working_state is not null or status = 'transferred'))`;
const HAS_CONTENT = sql<SqlBool>`(${HAS_HANDOFF} or exists (select 1 from turns
  where turns.namespace_id = sessions.namespace_id and turns.session = sessions.id))`;
const IS_HANDED_OVER = sql<SqlBool>`(status = 'transferred' or handoff_state in ('open', 'taken'))`;

export function toSession(row: Tables["sessions"]): StoredSession {
  return { ...withoutNamespace(row), trace: row.trace === null ? null : JSON.parse(row.trace) };
}

function toRow(namespaceId: string, session: StoredSession): Tables["sessions"] {
  return { ...session, namespaceId, trace: session.trace && JSON.stringify(session.trace) };
}

export class SqlSessions extends Repository implements SessionReader {
  #rows(status?: SessionStatus) {
    const all = this.scope.db.selectFrom("sessions").where("namespaceId", "=", this.scope.namespaceId);
    const rows = viewed(this.scope, all, seesSession, "sessions");
    return status ? rows.where("status", "=", status) : rows;
  }

  async byId(id: string): Promise<StoredSession | undefined> {
    return (await this.#rows().selectAll().where("id", "=", id).execute()).map(toSession)[0];
  }

  async ofHost(agent: string, hostSession: string): Promise<StoredSession | undefined> {
    const rows = this.#rows().selectAll().where("hostSession", "=", hostSession).where("agent", "=", agent);
    return (await rows.execute()).map(toSession)[0];
  }

  async latest(status: SessionStatus | undefined, limit: number): Promise<StoredSession[]> {
    const query = () =>
      this.#rows(status).selectAll().orderBy("startedAt", "desc").orderBy("id", "desc").limit(sql.lit(limit));
    return (await executeCompiled(this.scope, ["sessions.latest", status, limit], query)).map(toSession);
  }

  async spans(): Promise<SessionSpan[]> {
    const rows = await this.#rows()
      .select(["id", "parent", "principal", "worktree", "branch", "startedAt", "endedAt"])
      .select([HAS_CONTENT.as("hasContent"), IS_HANDED_OVER.as("isHandedOver")])
      .orderBy("startedAt")
      .orderBy("id")
      .execute();
    return rows.map((row) => ({
      ...row,
      hasContent: Boolean(row.hasContent),
      isHandedOver: Boolean(row.isHandedOver),
    }));
  }

  async handoffFor({ worktree, branch }: Place): Promise<StoredSession | undefined> {
    const rows = await this.#rows()
      .selectAll()
      .where(HAS_HANDOFF)
      .orderBy(sql`case when branch = ${branch} then 0 else 1 end`)
      // One from another machine has no worktree, and must not lose to every older one that was made here.
      .orderBy(sql`case when coalesce(worktree, ${worktree}) = ${worktree} then 0 else 1 end`)
      .orderBy("endedAt", (order) => order.desc().nullsLast())
      .orderBy("id", "desc")
      .limit(1)
      .execute();
    return rows.map(toSession).find(({ handoffState }) => handoffState !== "cleared");
  }

  async openHandoffs(): Promise<StoredSession[]> {
    const query = this.#rows().selectAll().where("handoffState", "=", "open");
    return (await query.orderBy("endedAt", "desc").orderBy("id", "desc").execute()).map(toSession);
  }

  async handoffTurns(ids: readonly string[]): Promise<Turn[]> {
    if (ids.length === 0) return [];
    const rows = await this.#rows().selectAll().where(this.scope.dialect.among("id", ids)).execute();
    return rows.flatMap((row) => handoffTurn(toSession(row)) ?? []);
  }

  count(status?: SessionStatus): Promise<number> {
    return countOf(this.#rows(status).modifyEnd(PREFETCH));
  }
}

export class SqlSessionWriter extends SqlSessions implements SessionWriter {
  readonly #log: ChangeLog;
  readonly #index: SqlIndexWriter;

  constructor(scope: Scope, log: ChangeLog) {
    super(scope);
    this.#log = log;
    this.#index = new SqlIndexWriter({ ...scope, viewer: undefined });
  }

  async add(session: StoredSession): Promise<void> {
    const { db, namespaceId } = this.scope;
    await db.insertInto("sessions").values(toRow(namespaceId, session)).execute();
    await this.#index.addAll(handoffEntries([session]));
    await this.#log.record("session", session.id, "added");
  }

  async update(session: StoredSession, action: ChangeAction, cause?: Cause): Promise<void> {
    const { db, namespaceId } = this.scope;
    await db
      .updateTable("sessions")
      .set(toRow(namespaceId, session))
      .where("namespaceId", "=", namespaceId)
      .where("id", "=", session.id)
      .execute();
    await this.#index.remove(session.id);
    await this.#index.addAll(handoffEntries([session]));
    await this.#log.record("session", session.id, action, cause);
  }
}
