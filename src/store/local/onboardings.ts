// What `tenax init` has brought into each project on this machine.
import type { Kysely } from "kysely";
import type { Onboarding } from "../../model/onboarding.ts";

export const ONBOARDING_SCHEMA = ["create table onboardings (namespace text primary key, state text not null)"];

type Tables = { onboardings: { namespace: string; state: string } };

const BLANK: Onboarding = { root: null, memoryFolders: [], files: [], conversations: [], sessions: [], archived: {} };

async function read(db: Kysely<Tables>, namespace: string): Promise<Onboarding> {
  const row = await db.selectFrom("onboardings").select("state").where("namespace", "=", namespace).executeTakeFirst();
  return { ...BLANK, ...JSON.parse(row?.state ?? "{}") };
}

/** By the namespace's id. */
export class Onboardings {
  readonly #db: Kysely<Tables>;

  constructor(db: Kysely<Tables>) {
    this.#db = db;
  }

  of(namespace: string): Promise<Onboarding> {
    return read(this.#db, namespace);
  }

  /** A hook may sync while the command runs, so the change is made to what is stored now. */
  change(namespace: string, changes: (stored: Onboarding) => Partial<Onboarding>): Promise<Onboarding> {
    return this.#db.transaction().execute(async (db) => {
      const stored = await read(db, namespace);
      const changed = { ...stored, ...changes(stored) };
      await db
        .replaceInto("onboardings")
        .values({ namespace, state: JSON.stringify(changed) })
        .execute();
      return changed;
    });
  }
}
