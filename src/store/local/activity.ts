// What the hooks did, and when the user had them paused.
import type { Kysely } from "kysely";
import type { HostName } from "../../model/conversation.ts";
import type { HostActivity, Injection, Pause } from "../../model/hooks.ts";

export const ACTIVITY_SCHEMA = [
  `create table hosts (
    host text primary key, fired_at text, event text, captured_at text, turns integer, memories integer, error text)`,
  `create table injections (
    id integer primary key, at text not null, host text not null, key text not null, namespace text not null,
    event text not null, tokens integer not null, memories text not null, text text not null)`,
  "create table pauses (since text primary key, until text)",
  "create table chores (name text primary key, done_at text not null)",
];

const INJECTIONS_KEPT = 200;
/** Skipped items share the table of chores, which holds the latest time for each name. */
const SKIPPED = "skipped:";

interface Tables {
  hosts: HostActivity;
  injections: Omit<Injection, "memories"> & { id?: number; memories: string };
  pauses: Pause;
  chores: { name: string; doneAt: string };
}

export class Activity {
  readonly #db: Kysely<Tables>;

  constructor(db: Kysely<Tables>) {
    this.#db = db;
  }

  hosts(): Promise<HostActivity[]> {
    return this.#db.selectFrom("hosts").selectAll().execute();
  }

  async noteHost(host: HostName, news: Partial<Omit<HostActivity, "host">>): Promise<void> {
    await this.#db
      .insertInto("hosts")
      .values({ host, ...news })
      .onConflict((conflict) => conflict.column("host").doUpdateSet(news))
      .execute();
  }

  async noteInjection(injection: Injection): Promise<void> {
    const { id = 0 } = await this.#db
      .insertInto("injections")
      .values({ ...injection, memories: JSON.stringify(injection.memories) })
      .returning("id")
      .executeTakeFirstOrThrow();
    await this.#db
      .deleteFrom("injections")
      .where("id", "<=", id - INJECTIONS_KEPT)
      .execute();
  }

  /** The latest first. */
  async injections(namespace: string | undefined, limit: number): Promise<Injection[]> {
    const all = this.#db.selectFrom("injections").selectAll().orderBy("id", "desc").limit(limit);
    const rows = await (namespace ? all.where("namespace", "=", namespace) : all).execute();
    return rows.map(({ id, ...row }) => ({ ...row, memories: JSON.parse(row.memories) }));
  }

  noteSkip(description: string, at: string): Promise<void> {
    return this.noteDone(SKIPPED + description, at);
  }

  /** Each kind once, the latest first. */
  async skipsSince(since: string): Promise<{ description: string; at: string }[]> {
    const skips = this.#db.selectFrom("chores").selectAll().where("name", "like", `${SKIPPED}%`);
    const rows = await skips.where("doneAt", ">=", since).orderBy("doneAt", "desc").execute();
    return rows.map(({ name, doneAt }) => ({ description: name.slice(SKIPPED.length), at: doneAt }));
  }

  /** Every past pause is kept, since what was said during one is never captured. */
  pauses(): Promise<Pause[]> {
    return this.#db.selectFrom("pauses").selectAll().execute();
  }

  async putPause(pause: Pause): Promise<void> {
    await this.#db.replaceInto("pauses").values(pause).execute();
  }

  async lastDone(chore: string): Promise<string | undefined> {
    return (await this.#db.selectFrom("chores").select("doneAt").where("name", "=", chore).executeTakeFirst())?.doneAt;
  }

  async noteDone(chore: string, doneAt: string): Promise<void> {
    await this.#db.replaceInto("chores").values({ name: chore, doneAt }).execute();
  }
}
