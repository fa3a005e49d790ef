// What is particular to this machine: how far each transcript was read, what waits, what hooks did, what a model cost.
// It is apart from the store, which a team may share, and whose lock a hook must never wait for.
import { type Kysely, sql } from "kysely";
import { TenaxError } from "../../model/errors.ts";
import { ACTIVITY_SCHEMA, Activity, HOOK_COUNTS_SCHEMA } from "./activity.ts";
import { CONVERSATION_SCHEMA, Conversations } from "./conversations.ts";
import type { LocalStateEraser } from "./eraser.ts";
import { LEASE_SCHEMA, Leases } from "./leases.ts";
import { NOTES_SCHEMA, Notes } from "./notes.ts";
import { ONBOARDING_SCHEMA, Onboardings } from "./onboardings.ts";
import { OUTBOX_SCHEMA, Outbox } from "./outbox.ts";
import { SPENDING_SCHEMA, Spending } from "./spending.ts";

/** Append only, as the store's migrations are. */
const MIGRATIONS = [
  [...CONVERSATION_SCHEMA, ...ACTIVITY_SCHEMA, ...SPENDING_SCHEMA, ...NOTES_SCHEMA, ...LEASE_SCHEMA, ...OUTBOX_SCHEMA],
  ONBOARDING_SCHEMA,
  HOOK_COUNTS_SCHEMA,
];

export interface LocalState {
  readonly conversations: Conversations;
  readonly activity: Activity;
  readonly spending: Spending;
  readonly notes: Notes;
  readonly onboardings: Onboardings;
  readonly leases: Leases;
  readonly outbox: Outbox;
  eraser(): Promise<LocalStateEraser>;
  /** Reads all of the file, and starts a new one if it is corrupt. */
  verify(): Promise<void>;
  close(): Promise<void>;
}

type Untyped = Kysely<Record<never, never>>;

async function versionOf(db: Untyped): Promise<number> {
  const { rows } = await sql<{ userVersion: number }>`pragma user_version`.execute(db);
  const version = rows[0]?.userVersion ?? 0;
  if (version <= MIGRATIONS.length) return version;
  throw new TenaxError("store_too_new", "The journal is from a newer Tenax. Upgrade Tenax. It was not changed.");
}

async function migrate(db: Untyped): Promise<void> {
  await sql`pragma journal_mode = wal`.execute(db);
  await db.transaction().execute(async (transaction) => {
    const missing = MIGRATIONS.slice(await versionOf(transaction)).flat();
    for (const statement of [...missing, `pragma user_version = ${MIGRATIONS.length}`])
      await sql.raw(statement).execute(transaction);
  });
}

export async function prepareLocalState(db: Untyped): Promise<void> {
  if ((await versionOf(db)) < MIGRATIONS.length) await migrate(db);
  // A power cut may lose the last few writes. That only makes Tenax read a transcript's end again.
  await sql`pragma synchronous = normal`.execute(db);
  // A hook never closes the local state, and the next one has to read all of the log that it left.
  await sql`pragma wal_autocheckpoint = 100`.execute(db);
}

export function localStateOver(db: Untyped, verify: LocalState["verify"], deleteDamaged: () => void): LocalState {
  return {
    conversations: new Conversations(db as never),
    activity: new Activity(db as never),
    spending: new Spending(db as never),
    notes: new Notes(db as never),
    onboardings: new Onboardings(db as never),
    leases: new Leases(db as never),
    outbox: new Outbox(db as never),
    eraser: async () => new (await import("./eraser.ts")).LocalStateEraser(db as never, deleteDamaged),
    verify,
    close: () => db.destroy(),
  };
}
