// Restores a backup, and purges again whatever was purged after it was made. A private copy of it is migrated and
// purged, and then takes the store's place.

import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Author } from "../../../model/change.ts";
import { TenaxError } from "../../../model/errors.ts";
import { GLOBAL, type Namespace } from "../../../model/namespace.ts";
import type { Restoration, RestoreBackupInput } from "../../../model/repair.ts";
import { withPartial } from "../../../providers/files/write.ts";
import { localStatePath, storePath } from "../../../providers/system/environment.ts";
import { absolute } from "../../../providers/system/folders.ts";
import { backUp, backupName, type Contents } from "../../../store/sqlite/copies.ts";
import { openLocalState } from "../../../store/sqlite/local-state-file.ts";
import { openSqliteStore } from "../../../store/sqlite/open.ts";
import { type Purges, purgesIn } from "../../../store/sqlite/purged-since.ts";
import {
  carryOver,
  isUnreadable,
  refill,
  requireRestorable,
  soundContents,
  stage,
  swap,
} from "../../../store/sqlite/restore.ts";
import type { NamespaceWriter, Store } from "../../../store/store.ts";
import { requireOperator } from "../../core/callers.ts";
import { authorOf, type Engine } from "../../core/engine.ts";
import { backupFolder } from "../../maintenance/backup-catalogue.ts";
import type { Findings, PurgeTarget } from "../../maintenance/erase/memories.ts";
import { PurgeProgress, sweepNamespace } from "../../maintenance/erase/sweep.ts";
import { proseOf } from "../../write/purged.ts";

export interface Doomed {
  namespace: Namespace;
  isAlive: boolean;
  memories: Set<string>;
  turns: Set<string>;
  sessions: Set<string>;
}

const sizeOf = ({ memories, turns, sessions }: Doomed): number => memories.size + turns.size + sessions.size;

async function doomedIn(writer: NamespaceWriter, namespace: Namespace, { isAlive, among }: Purges): Promise<Doomed> {
  const eraser = await writer.eraser();
  const doomed: Doomed = { namespace, isAlive, memories: new Set(), turns: new Set(), sessions: new Set() };
  const note = (table: "memories" | "turns" | "sessions", suspects: Parameters<Purges["among"]>[1]): void => {
    for (const id of among(table, suspects)) doomed[table].add(id);
  };
  for await (const page of eraser.memories())
    note(
      "memories",
      page.map(({ memory }) => ({ id: memory.id, texts: [memory.content] })),
    );
  for await (const page of eraser.turns())
    note(
      "turns",
      page.map(({ id, content }) => ({ id, texts: [content] })),
    );
  for await (const page of eraser.sessions())
    note(
      "sessions",
      page.map((session) => ({ id: session.id, texts: proseOf(session) })),
    );
  return doomed;
}

/** Reads the store, and throws if that is too damaged. Nothing is changed yet. */
export async function findPurged(
  backup: Store,
  files: { live: string; staged: string },
  author: Author,
): Promise<Doomed[]> {
  const found: Doomed[] = [];
  for (const namespace of await backup.catalogue.all()) {
    const purges = purgesIn(files.live, files.staged, namespace);
    if (purges) found.push(await backup.write(namespace.id, author, (writer) => doomedIn(writer, namespace, purges)));
  }
  return found.filter((doomed) => sizeOf(doomed) > 0);
}

/** Returns how many records were purged. */
async function purgeAgain(backup: Store, found: Doomed[], author: Author): Promise<number> {
  const sweep = (namespace: Namespace, aim: Omit<PurgeTarget, "mayPurge">, elsewhere?: Findings): Promise<Findings> =>
    backup.write(namespace.id, author, (writer) =>
      sweepNamespace(writer, namespace, { ...aim, mayPurge: () => true }, new PurgeProgress(), elsewhere),
    );
  for (const { namespace, isAlive, memories, turns, sessions } of found) {
    const aim = { picks: ({ id }: { id: string }) => memories.has(id) };
    const findings = await sweep(namespace, aim);
    // Projects link to global memories, and quote them.
    for (const other of namespace.name === GLOBAL && findings.doomed.length > 0 ? await backup.catalogue.all() : [])
      if (other.id !== namespace.id && other.owner === namespace.owner) await sweep(other, aim, findings);
    for (const session of isAlive ? sessions : []) await sweep(namespace, { session, picks: () => false });
    await backup.write(namespace.id, author, async (writer) => {
      const eraser = await writer.eraser();
      const left: string[] = [];
      for await (const page of eraser.turns()) left.push(...page.flatMap(({ id }) => (turns.has(id) ? id : [])));
      await eraser.removeTurns(left);
      for (const id of sessions) {
        const session = await writer.sessions.byId(id);
        if (session) await eraser.removeSession(session);
      }
      // It was purged whole, rather than deleted after a purge of some of it.
      if (!isAlive && (await writer.memories.count({})) === 0) await writer.namespace.remove();
    });
  }
  return found.reduce((sum, doomed) => sum + sizeOf(doomed), 0);
}

/** All that a restore needs, since the store may not open. */
export type RestoreContext = Pick<Engine, "config" | "cwd" | "clock" | "notify" | "principal" | "rights"> & {
  /** Called before the store's file is replaced, which needs everyone to have closed it. */
  makeWay?(): Promise<unknown>;
};

function examineBackup(path: string, store: string): Contents {
  const [given, own] = [path, store].map((each) => (existsSync(each) ? statSync(each, { bigint: true }) : undefined));
  if (!given?.isFile())
    throw new TenaxError("not_found", `There is no file ${path}. \`tenax backup --list\` shows the backups.`);
  if (own && own.ino === given.ino && own.dev === given.dev)
    throw new TenaxError("invalid_input", `${path} is the store itself. \`tenax backup --list\` shows the backups.`);
  return requireRestorable(path);
}

/** It names memories that the backup may lack, and their notes would then never be read again. */
async function forgetNotes({ config, notify }: RestoreContext): Promise<void> {
  const path = localStatePath(config.home);
  if (!existsSync(path)) return;
  const localState = await openLocalState(path, { notify });
  await localState.notes.reset().finally(() => localState.close());
}

/** Carries revocations, seals and purges over to the backup, and returns how many of its records were purged. */
async function bringLevel(context: RestoreContext, live: string, staged: string): Promise<number> {
  const [backup, author] = [await openSqliteStore(staged), authorOf(context)];
  try {
    const found = await findPurged(backup, { live, staged }, author).catch((error) => {
      if (!isUnreadable(error)) throw error;
    });
    const purged = await purgeAgain(backup, found ?? [], author);
    // The keyword index keeps deleted terms until it is rebuilt.
    if (purged > 0) await backup.erasure.wipe();
    const lost = [...new Set([...(found ? [] : ["purges"]), ...carryOver(live, staged)])];
    if (lost.length > 0)
      context.notify(
        `The old store's ${lost.join(", ")} could not be read. Any that are later than the backup have to be made again.`,
      );
    return purged;
  } finally {
    await backup.close();
  }
}

async function replace(
  context: RestoreContext,
  store: string,
  staged: string,
  isSound: boolean,
): Promise<Pick<Restoration, "kept" | "purged">> {
  const kept = join(backupFolder(context), backupName(context.clock(), isSound ? "before-restore" : "set-aside"));
  let purged = 0;
  const prepare = async (): Promise<void> => {
    if (existsSync(store)) purged = await bringLevel(context, store, staged);
  };
  if (!isSound) {
    await context.makeWay?.();
    return { kept: (await swap(store, staged, kept, prepare)) ? kept : null, purged };
  }
  // Brings an older one up to the format of the staged copy.
  await (await openSqliteStore(store)).close();
  await refill(store, staged, authorOf(context), async () => {
    await backUp(store, kept);
    await prepare();
  });
  return { kept, purged };
}

export async function restoreBackup(context: RestoreContext, input: RestoreBackupInput): Promise<Restoration> {
  requireOperator(context);
  const { home, databaseUrl } = context.config;
  if (databaseUrl) {
    const advice = "Point the database URL at an empty database, and run `tenax import` on the backup.";
    throw new TenaxError("invalid_state", `Only a SQLite store is restored in place. ${advice}`);
  }
  const [path, store] = [absolute(input.path, context.cwd), storePath(home)];
  const backup = examineBackup(path, store);
  const replaced = soundContents(store) ?? null;
  const preview = { path, dryRun: input.dryRun ?? false, backup, replaced, kept: null, purged: 0 };
  if (input.dryRun) return preview;

  // Before, in case of a kill, and after, in case of a sync in between. Local state that is damaged too must not stop
  // it.
  const resetLocalState = () => forgetNotes(context).catch((error) => context.notify(error.message));
  await resetLocalState();
  const outcome = await withPartial(home, async (staged) => {
    await stage(path, staged);
    return replace(context, store, staged, replaced !== null);
  });
  await resetLocalState();
  return { ...preview, ...outcome };
}
