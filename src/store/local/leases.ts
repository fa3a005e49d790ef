// Leases on background work, so that only one of this machine's processes does a job at a time.
import type { Kysely } from "kysely";
import { newId } from "../../model/ids.ts";
import { isRunning } from "../../providers/system/lock.ts";

/** The table is named for its first use. `namespace` holds the name of any job. */
export const LEASE_SCHEMA = [
  "create table note_leases (namespace text primary key, holder text not null, pid integer not null, until integer not null)",
];

/** A dead holder is noticed at once. This is for one that hangs, or whose process id was given to another program. */
const LEASE_MS = 60_000;

type Tables = { noteLeases: { namespace: string; holder: string; pid: number; until: number } };

export class Leases {
  readonly #db: Kysely<Tables>;

  constructor(db: Kysely<Tables>) {
    this.#db = db;
  }

  /** The work's result. Undefined, and the work is not done, when someone else holds the lease. */
  async tryHolding<Result>(job: string, work: () => Promise<Result>): Promise<Result | undefined> {
    const holder = newId();
    if (!(await this.#claim(job, holder))) return undefined;
    // A renewal that fails has several more tries before the lease runs out.
    const renewal = setInterval(() => this.#claim(job, holder).catch(() => false), LEASE_MS / 6).unref();
    try {
      return await work();
    } finally {
      clearInterval(renewal);
      await this.#db.deleteFrom("noteLeases").where("namespace", "=", job).where("holder", "=", holder).execute();
    }
  }

  /** Takes or renews the lease, unless another holder's is still in force. */
  #claim(job: string, holder: string): Promise<boolean> {
    return this.#db.transaction().execute(async (db) => {
      const other = await db.selectFrom("noteLeases").selectAll().where("namespace", "=", job).executeTakeFirst();
      if (other && other.holder !== holder && other.until > Date.now() && isRunning(other.pid)) return false;
      const lease = { namespace: job, holder, pid: process.pid, until: Date.now() + LEASE_MS };
      await db.replaceInto("noteLeases").values(lease).execute();
      return true;
    });
  }
}
