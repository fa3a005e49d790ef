// Each host conversation: what was injected, how far it was captured, and whether capture is due.
import { type Kysely, sql } from "kysely";
import type { InjectionState, Occasion, Progress } from "../../model/capture.ts";
import type { ConversationKey, HostName, Step } from "../../model/conversation.ts";

/** `worker` and `leased_until` are no longer used. */
export const CONVERSATION_SCHEMA = [
  `create table conversations (
    id integer primary key, host text not null, key text not null, cwd text not null, namespace text, transcript text,
    repository text, destination text not null, live integer not null, seen_at text not null, given text, progress text,
    due_at text, occasion text, ticket integer not null default 0, failures integer not null default 0,
    worker integer, leased_until text, unique (host, key))`,
  "create index conversations_due on conversations (due_at) where due_at is not null",
  "create index conversations_live on conversations (live) where live = 1",
  "create table steps (id integer primary key autoincrement, conversation integer not null, step text not null)",
  "create index steps_by_conversation on steps (conversation, id)",
];

const STEPS_KEPT = 500;

export interface Conversation extends ConversationKey {
  id: number;
  /** Where it began, which decides its project. */
  cwd: string;
  /** The main worktree of that folder. */
  repository: string | null;
  /** Set when that is not the project of `cwd`. */
  namespace: string | null;
  /** The store that its environment chose. Only a process whose own agrees may capture it. */
  destination: string;
  transcript: string | null;
  /** Its hooks have fired, and it has not ended since. */
  live: boolean;
  seenAt: string;
  given: InjectionState | null;
  progress: Progress | null;
  /** When capture is due, and why. */
  dueAt: string | null;
  occasion: Occasion | null;
  /** Rises with each request for capture, so that one made during a run is not lost. */
  ticket: number;
  failures: number;
}

type Row = Omit<Conversation, "live" | "given" | "progress"> & {
  live: number;
  given: string | null;
  progress: string | null;
};

interface Tables {
  conversations: Row;
  steps: { id?: number; conversation: number; step: string };
}

export type Sighting = Pick<
  Conversation,
  "host" | "key" | "cwd" | "repository" | "transcript" | "namespace" | "destination" | "seenAt"
> & {
  live?: true;
};

function toConversation(row: Row): Conversation {
  return {
    ...row,
    live: row.live === 1,
    given: JSON.parse(row.given ?? "null"),
    progress: JSON.parse(row.progress ?? "null"),
  };
}

export class Conversations {
  readonly #db: Kysely<Tables>;

  constructor(db: Kysely<Tables>) {
    this.#db = db;
  }

  #rows() {
    return this.#db.selectFrom("conversations").selectAll();
  }

  #update(id: number) {
    return this.#db.updateTable("conversations").where("id", "=", id);
  }

  async byKey(host: HostName, key: string): Promise<Conversation | undefined> {
    return (await this.#rows().where("host", "=", host).where("key", "=", key).execute()).map(toConversation)[0];
  }

  /** Adds it, or brings it up to date. It keeps its first folder and project, unless it `moves`. */
  async sight({ live, ...sighting }: Sighting, moves = false): Promise<Conversation> {
    const { transcript, seenAt, cwd, repository, namespace, destination } = sighting;
    const news = {
      transcript: transcript ?? undefined,
      ...(moves && { cwd, repository, namespace, destination }),
      ...(live && { live: 1, seenAt }),
    };
    const row = await this.#db
      .insertInto("conversations")
      .values({ ...sighting, live: Number(live ?? false) } as Row)
      .onConflict((conflict) => conflict.columns(["host", "key"]).doUpdateSet({ ...news, key: sighting.key }))
      .returningAll()
      .executeTakeFirstOrThrow();
    return toConversation(row);
  }

  async live(): Promise<Conversation[]> {
    return (await this.#rows().where("live", "=", sql.lit(1)).execute()).map(toConversation);
  }

  /** Two hooks of one conversation can run at once, so the change is made to what is stored now. */
  changeInjectionState(
    id: number,
    change: (injected: InjectionState | null) => InjectionState,
  ): Promise<InjectionState> {
    return this.#db.transaction().execute(async (db) => {
      const row = await db.selectFrom("conversations").select("given").where("id", "=", id).executeTakeFirstOrThrow();
      const injected = change(JSON.parse(row.given ?? "null"));
      await db
        .updateTable("conversations")
        .set({ given: JSON.stringify(injected) })
        .where("id", "=", id)
        .execute();
      return injected;
    });
  }

  async putProgress(id: number, progress: Progress | null): Promise<void> {
    await this.#update(id)
      .set({ progress: JSON.stringify(progress) })
      .execute();
  }

  /** A "look" never replaces a request that is already queued. */
  async queue(id: number, occasion: Occasion, dueAt: string): Promise<void> {
    const isOver = occasion === "end" || occasion === "silence";
    await this.#update(id)
      .set((eb) => ({ dueAt, occasion, ticket: eb("ticket", "+", 1), ...(isOver && { live: 0 }) }))
      .$if(occasion === "look", (update) => update.where("dueAt", "is", null))
      .execute();
  }

  async queued(): Promise<Conversation[]> {
    return (await this.#rows().where("dueAt", "is not", null).orderBy("dueAt").execute()).map(toConversation);
  }

  /** With `retryAt` the run failed. A request that came in meanwhile stays queued either way. */
  async finishRun({ id, ticket }: Conversation, failures: number, retryAt: string | null): Promise<void> {
    await this.#update(id).set({ dueAt: retryAt }).where("ticket", "=", ticket).execute();
    await this.#update(id).set({ failures }).execute();
  }

  /** What the hooks have seen. It stands in for a transcript that lags or is missing. */
  async spool(conversation: number, steps: readonly Step[]): Promise<void> {
    if (steps.length === 0) return;
    const rows = steps.map((step) => ({ conversation, step: JSON.stringify(step) }));
    await this.#db.insertInto("steps").values(rows).execute();
  }

  async spooled(conversation: number): Promise<{ steps: Step[]; through: number }> {
    const own = this.#db.selectFrom("steps").selectAll().where("conversation", "=", conversation);
    const rows = (await own.orderBy("id", "desc").limit(STEPS_KEPT).execute()).reverse();
    return { steps: rows.map(({ step }) => JSON.parse(step)), through: rows.at(-1)?.id ?? 0 };
  }

  async unspool(conversation: number, through: number): Promise<void> {
    await this.#db.deleteFrom("steps").where("conversation", "=", conversation).where("id", "<=", through).execute();
  }
}
