// What capture has read for a team's server, until the server acknowledges it.
import type { Kysely } from "kysely";
import type { Recording } from "../../model/capture.ts";

export const OUTBOX_SCHEMA = [
  `create table outbox (
    id integer primary key autoincrement, cwd text not null, repository text, destination text not null,
    due_at text not null, error text, recording text not null)`,
];

export interface OutboxMessage {
  id: number;
  cwd: string;
  repository: string | null;
  destination: string;
  dueAt: string;
  /** Why the last attempt failed. */
  error: string | null;
}

interface Tables {
  outbox: Omit<OutboxMessage, "id"> & { id?: number; recording: string };
}

export class Outbox {
  readonly #db: Kysely<Tables>;

  constructor(db: Kysely<Tables>) {
    this.#db = db;
  }

  async add(message: Omit<OutboxMessage, "id" | "error">, recording: Recording): Promise<void> {
    await this.#db
      .insertInto("outbox")
      .values({ ...message, error: null, recording: JSON.stringify(recording) })
      .execute();
  }

  /** The oldest first. */
  waiting(): Promise<OutboxMessage[]> {
    return this.#db
      .selectFrom("outbox")
      .select(["id", "cwd", "repository", "destination", "dueAt", "error"])
      .orderBy("id")
      .$castTo<OutboxMessage>()
      .execute();
  }

  /** Undefined when another process has delivered it. */
  async contentsOf(id: number): Promise<Recording | undefined> {
    const row = await this.#db.selectFrom("outbox").select("recording").where("id", "=", id).executeTakeFirst();
    return row && JSON.parse(row.recording);
  }

  async postpone(id: number, dueAt: string, error: string): Promise<void> {
    await this.#db.updateTable("outbox").set({ dueAt, error }).where("id", "=", id).execute();
  }

  async remove(id: number): Promise<void> {
    await this.#db.deleteFrom("outbox").where("id", "=", id).execute();
  }
}
