import type { Author, Change, ChangeAction, ChangeReason, RecordType } from "../../model/change.ts";
import type { ChangeReader } from "../store.ts";
import type { Scope } from "./dialect.ts";

export class SqlChanges implements ChangeReader {
  protected readonly scope: Scope;

  constructor(scope: Scope) {
    this.scope = scope;
  }

  protected rows() {
    return this.scope.db
      .selectFrom("changes")
      .select(["number", "batch", "at", "principal", "agent", "recordType", "recordId", "action", "reason"])
      .where("namespaceId", "=", this.scope.namespaceId);
  }

  after(number: number, limit: number): Promise<Change[]> {
    return this.rows().where("number", ">", number).orderBy("number").limit(limit).execute();
  }

  last(): Promise<Change | undefined> {
    return this.rows().orderBy("number", "desc").limit(1).executeTakeFirst();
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
  async record(
    recordType: RecordType,
    recordId: string,
    action: ChangeAction,
    reason: ChangeReason = "requested",
  ): Promise<number> {
    const { db, namespaceId } = this.scope;
    this.#batch ??= ((await this.last())?.number ?? 0) + 1;
    const number = this.#batch + this.#written++;
    await db
      .insertInto("changes")
      .values({ namespaceId, number, batch: this.#batch, ...this.author, recordType, recordId, action, reason })
      .execute();
    return number;
  }
}
