// What waits for the LLM. A row outlives its work: it holds a session's watermark, or that a conflict was judged.
import { type Kysely, sql } from "kysely";

/** `holder` and `held_until` are no longer used. */
export const LLM_JOBS_SCHEMA = [
  `create table llm_jobs (
    namespace_id text not null, subject text not null, purpose text not null, position integer not null default 0,
    requests integer not null, requested_at text not null, not_before text not null default '',
    failures integer not null default 0, tries integer not null, revivals integer not null default 0,
    holder text, held_until text not null default '', primary key (namespace_id, subject))`,
  "create index llm_jobs_waiting on llm_jobs (requested_at) where requests > 0",
];

const TRIES = 3;

export interface JobKey {
  namespaceId: string;
  /** A session's id, or a conflict's. */
  subject: string;
  purpose: "curation" | "conflict";
}

export interface Job extends JobKey {
  /** The first turn that the model has not read. */
  position: number;
  /** How often it was asked for since it was last finished. */
  requests: number;
  requestedAt: string;
  notBefore: string;
  /** In a row. */
  failures: number;
  /** At 0 it is parked, until there is more to read or the model answers another job. */
  tries: number;
  /** How often it was woken because the model answered something else. */
  revivals: number;
}

export interface Progress {
  position: number;
  finished: boolean;
  notBefore?: string;
}

type Tables = { llmJobs: Job };

/** A literal, since SQLite cannot match a parameter to the partial index. */
const isWaiting = () => sql<boolean>`requests > 0`;

export class LlmJobs {
  readonly #db: Kysely<Tables>;

  constructor(db: Kysely<Tables>) {
    this.#db = db;
  }

  #insert(key: JobKey, requestedAt: string, requests: number) {
    return this.#db.insertInto("llmJobs").values({ ...key, requestedAt, requests, tries: TRIES } as Job);
  }

  /** There is more to read. That also earns a parked job one more try. */
  async request(key: JobKey, requestedAt: string): Promise<void> {
    const again = { requestedAt, requests: sql<number>`requests + 1`, tries: sql<number>`max(tries, 1)` };
    await this.#insert(key, requestedAt, 1)
      .onConflict((conflict) => conflict.columns(["namespaceId", "subject"]).doUpdateSet(again))
      .execute();
  }

  /** Does nothing for a subject that is known. */
  async addOnce(key: JobKey, at: string, state: "waiting" | "finished"): Promise<void> {
    await this.#insert(key, at, state === "waiting" ? 1 : 0)
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  }

  #due(now: string, evenResting: boolean) {
    const waiting = this.#db.selectFrom("llmJobs").selectAll().where(isWaiting());
    return evenResting ? waiting : waiting.where("notBefore", "<=", now).where("tries", ">", 0);
  }

  /** Today's work comes before a backfill's, and a job that fails blocks no other. */
  due(now: string, evenResting: boolean): Promise<JobKey[]> {
    return this.#due(now, evenResting).orderBy("failures").orderBy("requestedAt", "desc").execute();
  }

  /** The job as it is now, if it is still due. */
  ifDue({ namespaceId, subject }: JobKey, now: string, evenResting: boolean): Promise<Job | undefined> {
    return this.#due(now, evenResting)
      .where((row) => row.and({ namespaceId, subject }))
      .executeTakeFirst();
  }

  /** Changes nothing if another process has moved the job on, as it may once a lease has run out. */
  #update({ namespaceId, subject, position, requests }: Job) {
    return this.#db
      .updateTable("llmJobs")
      .where((row) => row.and({ namespaceId, subject, position }))
      .where("requests", ">=", requests);
  }

  /** A request that came while the job ran stays. */
  async advance(job: Job, { position, finished, notBefore = job.notBefore }: Progress): Promise<void> {
    const requests = sql<number>`requests - ${finished ? job.requests : 0}`;
    await this.#update(job).set({ position, requests, notBefore, failures: 0, revivals: 0, tries: TRIES }).execute();
  }

  async fail(job: Job): Promise<void> {
    await this.#update(job)
      .set({ failures: job.failures + 1, tries: Math.max(0, job.tries - 1), revivals: job.revivals })
      .execute();
  }

  async reviveParked(): Promise<void> {
    await this.#db
      .updateTable("llmJobs")
      .set({ tries: 1, revivals: sql<number>`revivals + 1` })
      .where(isWaiting())
      .where("tries", "=", 0)
      .execute();
  }

  async waiting(): Promise<number> {
    const counted = this.#db.selectFrom("llmJobs").select(({ fn }) => fn.countAll<number>().as("count"));
    return (await counted.where(isWaiting()).executeTakeFirstOrThrow()).count;
  }
}
