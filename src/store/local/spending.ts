// What the LLM cost, and what it did.
import { type Kysely, sql } from "kysely";
import type { LlmAction, LlmUsage, Purpose, Tokens, UsageGroup } from "../../model/llm.ts";
import { LLM_JOBS_SCHEMA, LlmJobs } from "./llm-jobs.ts";

export const SPENDING_SCHEMA = [
  ...LLM_JOBS_SCHEMA,
  `create table llm_calls (
    id integer primary key, at text not null, day text not null, model text not null, purpose text not null,
    input_tokens integer not null, output_tokens integer not null, ended_at text, error text)`,
  "create index llm_calls_by_day on llm_calls (day)",
  `create table llm_actions (
    id integer primary key, namespace_id text not null, at text not null, model text not null, purpose text not null,
    action text not null, record text, reason text not null)`,
];

export interface Call extends Tokens {
  at: string;
  /** On the user's calendar. */
  day: string;
  model: string;
  purpose: Purpose;
}

export interface Ending {
  endedAt: string;
  error: string | null;
}

interface Tables {
  llmCalls: Call & { id?: number; endedAt?: string; error?: string | null };
  llmActions: LlmAction & { id?: number; namespaceId: string };
}

async function spentOn(db: Kysely<Tables>, day: string): Promise<number> {
  const tokens = sql<number>`coalesce(sum(input_tokens + output_tokens), 0)`.as("tokens");
  return (await db.selectFrom("llmCalls").select(tokens).where("day", "=", day).executeTakeFirstOrThrow()).tokens;
}

export class Spending {
  readonly jobs: LlmJobs;
  readonly #db: Kysely<Tables>;

  constructor(db: Kysely<Tables>) {
    this.#db = db;
    this.jobs = new LlmJobs(db as never);
  }

  spentOn(day: string): Promise<number> {
    return spentOn(this.#db, day);
  }

  /**
   * Reserves the most that a call may cost before it is made, so neither a crash nor a second process passes the cap.
   */
  reserve(call: Call, cap: number): Promise<number | undefined> {
    return this.#db.transaction().execute(async (db) => {
      if ((await spentOn(db, call.day)) + call.inputTokens + call.outputTokens > cap) return undefined;
      return (await db.insertInto("llmCalls").values(call).returning("id").executeTakeFirstOrThrow()).id;
    });
  }

  async settle(id: number, outcome: Tokens & Ending): Promise<void> {
    await this.#db.updateTable("llmCalls").set(outcome).where("id", "=", id).execute();
  }

  /** The failures since the model's last good answer, the latest first. */
  async failureStreak(model: string, most: number): Promise<Ending[]> {
    const latest = await this.#db
      .selectFrom("llmCalls")
      .select(["model", "endedAt", "error"])
      .where("endedAt", "is not", null)
      .orderBy("id", "desc")
      .limit(most)
      .execute();
    const end = latest.findIndex((call) => call.error === null || call.model !== model);
    return latest.slice(0, end < 0 ? most : end) as Ending[];
  }

  totals(since: string, groups: readonly UsageGroup[]): Promise<LlmUsage["totals"]> {
    return this.#db
      .selectFrom("llmCalls")
      .select(groups)
      .select(({ fn }) => [
        fn.countAll<number>().as("calls"),
        fn.count<number>("error").as("failures"),
        fn.sum<number>("inputTokens").as("inputTokens"),
        fn.sum<number>("outputTokens").as("outputTokens"),
      ])
      .where("at", ">=", since)
      .groupBy(groups)
      .orderBy(sql.join(groups.map((group) => sql.ref(group))))
      .execute();
  }

  /** The latest first. */
  failures(since: string, limit: number): Promise<LlmUsage["failures"]> {
    return this.#db
      .selectFrom("llmCalls")
      .select(["at", "model", "purpose", "error"])
      .where("error", "is not", null)
      .where("at", ">=", since)
      .orderBy("id", "desc")
      .limit(limit)
      .$narrowType<{ error: string }>()
      .execute();
  }

  async noteAction(namespaceId: string, action: LlmAction): Promise<void> {
    await this.#db
      .insertInto("llmActions")
      .values({ ...action, namespaceId })
      .execute();
  }

  /** The latest first. */
  actions(since: string, limit: number): Promise<LlmAction[]> {
    return this.#db
      .selectFrom("llmActions")
      .select(["at", "model", "purpose", "action", "record", "reason"])
      .where("at", ">=", since)
      .orderBy("id", "desc")
      .limit(limit)
      .execute();
  }
}
