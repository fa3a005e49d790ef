import type { Author, Cause, Change, ChangeAction, RecordType } from "../../model/change.ts";
import type { ChangeReader } from "../store.ts";
import type { Scope } from "./dialect.ts";
import { insertAll, Repository } from "./rows.ts";
import { namesNothingHidden, survivesPurge, viewed } from "./visibility.ts";

export class SqlChanges extends Repository implements ChangeReader {
  protected rows() {
    const rows = this.scope.db
      .selectFrom("changes")
      .select(["number", "batch", "at", "principal", "agent", "recordType", "recordId", "action", "reason", "undoes"])
      .where("namespaceId", "=", this.scope.namespaceId);
    return viewed(
      this.scope,
      viewed(this.scope, rows, survivesPurge, "changes"),
      namesNothingHidden(["changes.recordId"], "memories", "turns", "sessions", "links", "conflicts"),
    );
  }

  after(number: number, limit: number, since = ""): Promise<Change[]> {
    return this.rows().where("number", ">", number).where("at", ">=", since).orderBy("number").limit(limit).execute();
  }

  before(number: number, limit: number): Promise<Change[]> {
    return this.rows().where("number", "<", number).orderBy("number", "desc").limit(limit).execute();
  }

  latestOf(recordType: RecordType, limit: number, actions?: readonly ChangeAction[]): Promise<Change[]> {
    const all = this.rows().where("recordType", "=", recordType);
    return (actions ? all.where("action", "in", actions) : all).orderBy("number", "desc").limit(limit).execute();
  }

  last(): Promise<Change | undefined> {
    return this.rows().orderBy("number", "desc").limit(1).executeTakeFirst();
  }

  of(recordId: string): Promise<Change[]> {
    return this.rows().where("recordId", "=", recordId).orderBy("number").execute();
  }
}

/** The log as one transaction writes it. The namespace's lock makes the numbering safe. */
export class ChangeLog extends SqlChanges {
  readonly author: Author;
  #batch: number | undefined;
  #written = 0;

  constructor(scope: Scope, author: Author) {
    super(scope);
    this.author = author;
  }

  /** Returns the change's number. */
  async record(recordType: RecordType, recordId: string, action: ChangeAction, cause?: Cause): Promise<number> {
    return this.recordAll(recordType, [recordId], action, cause);
  }

  /** Returns the last change's number. */
  async recordAll(
    recordType: RecordType,
    recordIds: readonly string[],
    action: ChangeAction,
    { reason, undoes }: Cause = { reason: "requested" },
  ): Promise<number> {
    const { db, namespaceId } = this.scope;
    this.#batch ??= ((await new SqlChanges({ ...this.scope, viewer: undefined }).last())?.number ?? 0) + 1;
    const first = this.#batch + this.#written;
    this.#written += recordIds.length;
    const shared = {
      namespaceId,
      batch: this.#batch,
      ...this.author,
      recordType,
      action,
      reason,
      undoes: undoes ?? null,
    };
    await insertAll(
      db,
      "changes",
      recordIds.map((recordId, index) => ({ ...shared, recordId, number: first + index })),
    );
    return first + recordIds.length - 1;
  }
}
