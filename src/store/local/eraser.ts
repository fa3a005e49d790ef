// Takes purged text out of the local state.
import { type Kysely, sql } from "kysely";
import type { InjectionState, Progress, Recording } from "../../model/capture.ts";
import type { Step } from "../../model/conversation.ts";
import type { Injection } from "../../model/hooks.ts";
import { PURGED } from "../../text/quotes.ts";
import type { Wiping } from "../erasure.ts";
import { PAGE, paged } from "../sql/rows.ts";
import { wipeFile } from "../wipe-file.ts";

export interface ConversationState {
  key: string;
  given: InjectionState | null;
  progress: Progress | null;
}

type Told = Pick<Injection, "key" | "namespace" | "text" | "memories">;

interface Tables {
  conversations: { id: number; key: string; given: string | null; progress: string | null };
  steps: { id: number; conversation: number; step: string };
  injections: Omit<Told, "memories"> & { id: number; memories: string };
  outbox: { id: number; recording: string };
}

const BY_NAMESPACE = {
  namespace_id: ["llm_actions", "llm_jobs"],
  namespace: ["note_roots", "note_files", "note_lines", "note_removals", "onboardings"],
};

export class LocalStateEraser {
  readonly #db: Kysely<Tables>;
  readonly #deleteDamaged: () => void;

  constructor(db: Kysely<Tables>, deleteDamaged: () => void) {
    this.#db = db;
    this.#deleteDamaged = deleteDamaged;
  }

  async *#rows<Table extends keyof Tables>(db: Kysely<Tables>, table: Table): AsyncGenerator<Tables[Table]> {
    const pages = paged<Tables[Table]>(async (last) => {
      const later = sql<Tables[Table]>`select * from ${sql.table(table)} where id > ${last?.id ?? 0} order by id`;
      return (await sql<Tables[Table]>`${later} limit ${PAGE}`.execute(db)).rows;
    });
    for await (const page of pages) yield* page;
  }

  async conversations(): Promise<{ key: string; projects: string[] }[]> {
    const projects = sql<string>`(select json_group_array(value) from json_tree(progress) where key = 'project')`;
    const rows = await this.#db
      .selectFrom("conversations")
      .select(["key", projects.as("projects")])
      .execute();
    return rows.map(({ key, projects }) => ({ key, projects: JSON.parse(projects) }));
  }

  /** In one transaction, so that it overwrites nothing that a hook or capture has written since it was read. */
  rewriteConversations(
    edit: (followed: ConversationState) => ConversationState,
    drops: (key: string, step: Step) => boolean,
  ): Promise<void> {
    return this.#db.transaction().execute(async (db) => {
      const keys = new Map<number, string>();
      for await (const { id, key, ...row } of this.#rows(db, "conversations")) {
        keys.set(id, key);
        const left = edit({
          key,
          given: JSON.parse(row.given ?? "null"),
          progress: JSON.parse(row.progress ?? "null"),
        });
        const [given, progress] = [left.given, left.progress].map((part) => part && JSON.stringify(part));
        if (given !== row.given || progress !== row.progress)
          await db.updateTable("conversations").set({ given, progress }).where("id", "=", id).execute();
      }
      for await (const { id, conversation, step } of this.#rows(db, "steps"))
        if (drops(keys.get(conversation) ?? "", JSON.parse(step)))
          await db.deleteFrom("steps").where("id", "=", id).execute();
    });
  }

  async removeInjections(which: (injection: Told) => boolean): Promise<void> {
    for await (const { id, memories, ...told } of this.#rows(this.#db, "injections"))
      if (which({ ...told, memories: JSON.parse(memories) }))
        await this.#db.deleteFrom("injections").where("id", "=", id).execute();
  }

  async removeHookCounts(namespace: string): Promise<void> {
    await sql`delete from hook_counts where namespace = ${namespace}`.execute(this.#db);
  }

  /** Undefined removes the message. */
  async rewriteOutbox(edit: (recording: Recording) => Recording | undefined): Promise<void> {
    for await (const { id, recording } of this.#rows(this.#db, "outbox")) {
      const left = edit(JSON.parse(recording));
      const change = left ? this.#db.updateTable("outbox").set({ recording: JSON.stringify(left) }) : undefined;
      await (change?.where("id", "=", id) ?? this.#db.deleteFrom("outbox").where("id", "=", id)).execute();
    }
  }

  /** A failure's message may quote what was being handled. */
  async blankErrors(which: (error: string) => boolean): Promise<void> {
    for (const table of ["hosts", "llm_calls", "outbox"].map((name) => sql.table(name))) {
      const errors = await sql<{ error: string }>`select distinct error from ${table} where error is not null`.execute(
        this.#db,
      );
      for (const { error } of errors.rows.filter((row) => which(row.error)))
        await sql`update ${table} set error = ${PURGED} where error = ${error}`.execute(this.#db);
    }
  }

  /** An LLM's logged reasons may paraphrase the purged text, so all of them are removed. */
  async blankReasons(namespaceId: string): Promise<void> {
    await sql`update llm_actions set reason = ${PURGED} where namespace_id = ${namespaceId}`.execute(this.#db);
  }

  async removeNamespace(namespaceId: string): Promise<void> {
    for (const [column, tables] of Object.entries(BY_NAMESPACE))
      for (const table of tables)
        await sql`delete from ${sql.table(table)} where ${sql.ref(column)} = ${namespaceId}`.execute(this.#db);
  }

  /** A damaged file that was set aside cannot be searched for the text, so it goes whole. */
  wipe(): Promise<Wiping> {
    this.#deleteDamaged();
    return wipeFile(this.#db, "journal");
  }
}
