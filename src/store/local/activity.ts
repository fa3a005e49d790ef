// What the hooks did, and when the user had them paused.
import { type Kysely, type SelectQueryBuilder, sql } from "kysely";
import type { HostName } from "../../model/conversation.ts";
import type { HostActivity, Injection, InjectionTotals, Pause } from "../../model/hooks.ts";

export const ACTIVITY_SCHEMA = [
  `create table hosts (
    host text primary key, fired_at text, event text, captured_at text, turns integer, memories integer, error text)`,
  `create table injections (
    id integer primary key, at text not null, host text not null, key text not null, namespace text not null,
    event text not null, tokens integer not null, memories text not null, text text not null)`,
  "create table pauses (since text primary key, until text)",
  "create table chores (name text primary key, done_at text not null)",
];

/** A row for each injection, and each prompt that got none. It has no text, so it outlasts the injections. */
export const HOOK_COUNTS_SCHEMA = [
  "alter table injections add column occasion text",
  `create table hook_counts (
    at text not null, namespace text not null, prompts integer not null, injections integer not null,
    tokens integer not null, memories integer not null, rules integer not null, passages integer not null)`,
  "create index hook_counts_by_time on hook_counts (at)",
];

const INJECTIONS_KEPT = 200;
const COUNTS_KEPT_MS = 7 * 86_400_000;
const SUMMED = ["injections", "tokens", "memories", "rules", "passages", "prompts"] as const;
/** Skipped items share the table of chores, which holds the latest time for each name. */
const SKIPPED = "skipped:";

type HookCount = Pick<Injection, "at" | "namespace"> & Record<(typeof SUMMED)[number], number>;

interface Tables {
  hookCounts: HookCount;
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
    const { at, namespace, occasion, tokens, memories } = injection;
    const given = (wanted?: string): number => memories.filter(({ type }) => type === wanted).length;
    const kinds = { memories: given(), rules: given("rule"), passages: given("turn") };
    await this.#count({ at, namespace, tokens, ...kinds, injections: 1, prompts: Number(occasion === "prompt") });
  }

  notePromptWithNothing(at: string, namespace: string): Promise<void> {
    return this.#count({ at, namespace, prompts: 1, injections: 0, tokens: 0, memories: 0, rules: 0, passages: 0 });
  }

  async #count(count: HookCount): Promise<void> {
    await this.#db.insertInto("hookCounts").values(count).execute();
    const oldest = new Date(Date.parse(count.at) - COUNTS_KEPT_MS).toISOString();
    await this.#db.deleteFrom("hookCounts").where("at", "<", oldest).execute();
  }

  #counts(namespace: string | undefined): SelectQueryBuilder<Tables, "hookCounts", object> {
    const all = this.#db.selectFrom("hookCounts");
    return namespace ? all.where("namespace", "=", namespace) : all;
  }

  totalsSince(since: string, namespace: string | undefined): Promise<InjectionTotals> {
    return this.#counts(namespace)
      .where("at", ">=", since)
      .select(SUMMED.map((column) => sql<number>`coalesce(sum(${sql.ref(column)}), 0)`.as(column)))
      .select(sql<number>`count(*) filter (where injections = 0)`.as("promptsWithNothing"))
      .executeTakeFirstOrThrow();
  }

  async lastCountedInjection(namespace: string | undefined): Promise<string | undefined> {
    const latest = this.#counts(namespace).select("at").where("injections", ">", 0).orderBy("at", "desc").limit(1);
    return (await latest.executeTakeFirst())?.at;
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
