import { sql } from "kysely";
import type { ChangeReason } from "../../model/change.ts";
import type { Turn } from "../../model/session.ts";
import { inPages } from "../../util/async.ts";
import { turnEntries } from "../search-index.ts";
import type { TurnReader, TurnSpan, TurnWriter, Word } from "../store.ts";
import type { ChangeLog } from "./changes.ts";
import { executeCompiled } from "./compiled.ts";
import type { Scope } from "./dialect.ts";
import { PREFETCH } from "./prefetch.ts";
import { countOf, insertAll, PAGE, paged, Repository, ROWS_PER_INSERT } from "./rows.ts";
import type { SqlIndexWriter } from "./search-index.ts";
import { seesTurn, viewed } from "./visibility.ts";
import { holdsWord } from "./words.ts";

function toTurn({ namespaceId, shared, ...turn }: Turn & { namespaceId: string; shared: number }): Turn {
  return turn;
}

export class SqlTurns extends Repository implements TurnReader {
  protected rows() {
    const rows = this.scope.db.selectFrom("turns").where("namespaceId", "=", this.scope.namespaceId);
    return viewed(this.scope, rows, seesTurn, "turns");
  }

  async byIds(ids: readonly string[]): Promise<Turn[]> {
    if (ids.length === 0) return [];
    const rows = () => this.rows().selectAll().where(this.scope.dialect.among("id", ids));
    return (await executeCompiled(this.scope, ["turns.byIds"], rows, ids)).map(toTurn);
  }

  async byRefs(session: string, refs: readonly string[]): Promise<Turn[]> {
    const turns = this.rows().selectAll().where("session", "=", session).where(this.scope.dialect.among("ref", refs));
    return (await turns.execute()).map(toTurn);
  }

  async from(session: string, position: number, limit: number): Promise<Turn[]> {
    const turns = this.rows().selectAll().where("session", "=", session).where("position", ">=", position);
    return (await turns.orderBy("position").limit(limit).execute()).map(toTurn);
  }

  async outline(session: string, limit: number): Promise<Pick<Turn, "ref" | "position" | "speaker" | "at">[]> {
    const turns = this.rows().select(["ref", "position", "speaker", "at"]).where("session", "=", session);
    return (await turns.orderBy("position", "desc").limit(limit).execute()).reverse();
  }

  async authorOf(session: string): Promise<string | undefined> {
    const { db, namespaceId } = this.scope;
    const turns = db
      .selectFrom("turns")
      .select("principal")
      .where((eb) => eb.and({ namespaceId, session }));
    return (await turns.limit(1).executeTakeFirst())?.principal;
  }

  async spans(limit: number): Promise<TurnSpan[]> {
    const sessions = await this.#latestSessions(limit);
    if (sessions.length === 0) return [];
    const spans = await this.rows()
      .where(this.scope.dialect.among("session", sessions))
      .select(({ fn }) => ["session", fn.countAll().as("turns"), fn.min("at").as("firstAt"), fn.max("at").as("lastAt")])
      .groupBy("session")
      .orderBy("lastAt", "desc")
      .orderBy("session", "desc")
      .execute();
    return spans.map((span) => ({ ...span, turns: Number(span.turns) }));
  }

  /** Reads back from the latest turn, and no further than it must. */
  async #latestSessions(limit: number): Promise<string[]> {
    const sessions = new Set<string>();
    const latest = this.rows().select(["at", "session"]).orderBy("at", "desc").orderBy("session", "desc").limit(PAGE);
    const pages = paged<Pick<Turn, "at" | "session">>((last) =>
      (last ? latest.where(sql<boolean>`(at, session) < (${last.at}, ${last.session})`) : latest).execute(),
    );
    for await (const page of pages) {
      for (const { session } of page) sessions.add(session);
      if (sessions.size >= limit) break;
    }
    return [...sessions].slice(0, limit);
  }

  async speakers(): Promise<string[]> {
    const { db, namespaceId } = this.scope;
    const speakers = db.selectFrom("speakers").select("name").where("namespaceId", "=", namespaceId);
    return (await speakers.modifyEnd(PREFETCH).execute()).map(({ name }) => name);
  }

  async latest(speaker: string | undefined, limit: number): Promise<Turn[]> {
    return (await this.#by(speaker).selectAll().orderBy("at", "desc").orderBy("id", "desc").limit(limit).execute()).map(
      toTurn,
    );
  }

  async holding(words: readonly Word[], limit: number): Promise<Turn[]> {
    const turns = this.rows().where((eb) =>
      eb.and(words.map((word) => holdsWord(this.scope.dialect, ["content"], word))),
    );
    return (await turns.selectAll().orderBy("at", "desc").orderBy("id", "desc").limit(limit).execute()).map(toTurn);
  }

  count(speaker?: string): Promise<number> {
    return countOf(this.#by(speaker));
  }

  #by(speaker: string | undefined) {
    return speaker === undefined ? this.rows() : this.rows().where("speaker", "=", speaker);
  }
}

export class SqlTurnWriter extends SqlTurns implements TurnWriter {
  readonly #log: ChangeLog;
  readonly #index: SqlIndexWriter;

  constructor(scope: Scope, log: ChangeLog, index: SqlIndexWriter) {
    super(scope);
    this.#log = log;
    this.#index = index;
  }

  async append(session: string, given: Parameters<TurnWriter["append"]>[1]): Promise<number> {
    const { db, dialect, namespaceId } = this.scope;
    const start = await this.#index.nextPosition(session);
    const refs = dialect.among(
      "ref",
      given.map(({ ref }) => ref),
    );
    const known = await db
      .selectFrom("turns")
      .select("ref")
      .where((eb) => eb.and({ namespaceId, session }))
      .where(refs)
      .execute();
    const seen = new Set(known.map(({ ref }) => ref));
    const fresh = given
      .filter(({ ref }) => seen.size < seen.add(ref).size)
      .map((turn, index) => ({ ...turn, session, position: start + index }));
    const inserted = new Set<string>();
    for (const chunk of inPages(fresh, ROWS_PER_INSERT)) {
      // Two refs can still meet here, if they differ only in characters that the database cannot hold.
      const insert = db
        .insertInto("turns")
        .values(chunk.map((turn) => ({ ...turn, namespaceId })))
        .onConflict((conflict) => conflict.columns(["namespaceId", "session", "ref"]).doNothing());
      for (const { id } of await insert.returning("id").execute()) inserted.add(id);
    }
    const turns = fresh.filter(({ id }) => inserted.has(id));
    if (turns.length === 0) return 0;
    await this.#index.addAll(turns.flatMap(turnEntries));
    await this.#log.recordAll(
      "turn",
      turns.map(({ id }) => id),
      "added",
    );
    const speakers = [...new Set(turns.flatMap(({ speaker }) => speaker || []))];
    await insertAll(
      this.scope,
      "speakers",
      speakers.map((name) => ({ namespaceId, name })),
      { ignoreRepeats: true },
    );
    return turns.length;
  }

  async reindex(ids: readonly string[]): Promise<void> {
    for (const id of ids) await this.#index.remove(id);
    await this.#index.addAll((await this.byIds(ids)).flatMap(turnEntries));
  }

  async share(session: string, shared: boolean): Promise<number> {
    const { db, namespaceId } = this.scope;
    const own = { namespaceId, session, principal: this.#log.author.principal };
    const turns = await db
      .updateTable("turns")
      .set({ shared: Number(shared) })
      .where((eb) => eb.and(own))
      .returning("id")
      .execute();
    await this.#log.recordAll(
      "turn",
      turns.map(({ id }) => id),
      "updated",
    );
    return turns.length;
  }

  async remove(ids: readonly string[]): Promise<string[]> {
    const own = this.rows().select("id").where("principal", "=", this.#log.author.principal);
    return this.#delete(await own.where(this.scope.dialect.among("id", ids)).execute(), "requested");
  }

  async expire(before: string, limit: number): Promise<number> {
    return (
      await this.#delete(await this.rows().select("id").where("at", "<", before).limit(limit).execute(), "retention")
    ).length;
  }

  async #delete(turns: { id: string }[], reason: ChangeReason): Promise<string[]> {
    const { db, dialect } = this.scope;
    const ids = turns.map(({ id }) => id);
    for (const id of ids) {
      await this.#index.remove(id);
      await this.#log.record("turn", id, "removed", { reason });
    }
    await db.deleteFrom("turns").where(dialect.among("id", ids)).execute();
    return ids;
  }
}
