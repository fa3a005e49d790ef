// Syncs a folder of notes under a lease, and recovers from a sync that was cut short.
import { existsSync, realpathSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { TenaxError } from "../../../model/errors.ts";
import { fingerprint } from "../../../model/ids.ts";
import type { Memory } from "../../../model/memory.ts";
import { NOTES, type NoteLine, type NotesSync, type SyncNotesInput } from "../../../model/notes.ts";
import { isMarkdown, type Scan } from "../../../providers/files/notes.ts";
import { absolute } from "../../../providers/system/folders.ts";
import type { NoteFile } from "../../../store/local/notes.ts";
import { isPaused } from "../../core/automation.ts";
import type { Engine } from "../../core/engine.ts";
import { target } from "../../core/namespaces.ts";
import { apply } from "./apply.ts";
import { allNoted } from "./memories.ts";
import { changedFiles, covers, destinationOf, type Job, type Revision, scanRoot, survey } from "./survey.ts";

const RETRY_MS = 40;
/** Some file systems count time in steps this long, so a second save within one may leave the stamp as it was. */
const COARSEST_TICK_MS = 2000;

/** For each wording that came from a note, its memory: the active one, else the last to change. */
function byMark(memories: Memory[]): Map<string, Memory> {
  const keyOf = ({ status, updatedAt }: Memory): string => Number(status === "active") + updatedAt;
  const inOrder = memories.toSorted((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
  return new Map(
    inOrder.flatMap((memory) =>
      [memory, ...memory.sources]
        .filter(({ agent }) => agent === NOTES)
        .map(({ content }) => [fingerprint(content), memory] as const),
    ),
  );
}

/** Records as lines the memories that changed since then and that it does not know. Returns all that changed. */
async function recover(job: Job, since = ""): Promise<Memory[]> {
  const { ledger } = job;
  const changed = (await allNoted(job)).filter(({ updatedAt }) => updatedAt >= since);
  const files = new Map<string, NoteLine[]>();
  for (const [mark, { id: memory, metadata }] of byMark(changed)) {
    const removal = await ledger.removal(mark);
    if (removal?.memory === memory || (await ledger.lines({ mark, memory })).length > 0) continue;
    const file = metadata.noteFile;
    if (typeof file === "string" && covers(job, file)) {
      if (!files.has(file)) files.set(file, await ledger.lines({ file }));
      files.get(file)?.push({ file, mark, bareMark: mark, memory });
    } else if (!removal) {
      // It is not this folder's to archive, but the folder may have been moved here.
      await ledger.putRemoval({ mark, memory, archived: 0 });
    }
  }
  await ledger.putFiles([...files].map(([file, lines]) => ({ file, stamp: "", lines })));
  return changed;
}

function recordOf({ file, state, lines }: Revision, readAt: number): NoteFile {
  const isRecent = state && Math.abs(readAt - state.modified.getTime()) < COARSEST_TICK_MS;
  return { file, stamp: isRecent ? "" : state?.stamp, lines: lines as NoteLine[] };
}

function seenIn({ files, unreadable }: Scan): Partial<NotesSync> {
  return { files: files.size, problems: [...new Set(unreadable.values())] };
}

/** Most looks find nothing to do, and those write nothing, not even a lease. */
async function atRest(job: Job): Promise<Partial<NotesSync> | undefined> {
  const [scan, known] = [await scanRoot(job), await job.ledger.root(job.root)];
  if (!scan) return { state: "missing" };
  const isLevel = known ? known.identity === scan.identity && !known.unfinishedSince : scan.files.size === 0;
  return isLevel && (!known || (await changedFiles(job, scan)).length === 0) ? seenIn(scan) : undefined;
}

async function syncRoot(job: Job): Promise<Partial<NotesSync>> {
  const { engine, ledger, root } = job;
  const known = await ledger.root(root);
  const since = known?.unfinishedSince ?? undefined;
  const recovered = !known || since ? await recover(job, since) : [];
  const readAt = Date.now();
  const found = await survey(job);
  if (!found) return { state: "missing" };
  const { identity, revisions } = found;
  if (revisions.length === 0 && !since && known?.identity === identity) return seenIn(found);

  await ledger.putRoot(root, { identity, unfinishedSince: since ?? engine.clock().toISOString() });
  const counts = await apply(job, revisions, since ? recovered : []);
  await ledger.putFiles(revisions.map((revision) => recordOf(revision, readAt)));
  await ledger.putRoot(root, { identity, unfinishedSince: null });
  return { ...seenIn(found), ...counts };
}

/** One sync at a time for each namespace on this machine, whichever process runs it. */
async function syncInTurn(job: Job): Promise<Partial<NotesSync>> {
  const { leases } = await job.engine.localState();
  for (; ; await sleep(RETRY_MS)) {
    const outcome = await leases.tryHolding(`notes ${job.namespace.id}`, () => syncRoot(job));
    if (outcome) return outcome;
  }
}

export async function syncJob(job: Job): Promise<Partial<NotesSync>> {
  return (await atRest(job)) ?? syncInTurn(job);
}

export async function syncNotes(caller: Engine, { path, namespace: name }: SyncNotesInput): Promise<NotesSync> {
  const given = absolute(path, caller.cwd);
  const root = existsSync(given) ? realpathSync.native(given) : given;
  const stats = statSync(root, { throwIfNoEntry: false });
  if (stats && !stats.isDirectory() && !isMarkdown(root)) {
    throw new TenaxError(
      "invalid_input",
      `${given} is not a Markdown file. Give a folder, or a file that ends in .md.`,
    );
  }
  const engine = caller.with({ cwd: stats?.isDirectory() ? root : dirname(root) });
  const nothing = { files: 0, added: 0, superseded: 0, archived: 0, restored: 0, problems: [] };
  if (!stats || (await isPaused(engine))) {
    return { namespace: (await target(engine, name)).name, state: stats ? "paused" : "missing", ...nothing };
  }
  const namespace = await destinationOf(engine, name);
  const job = { engine, namespace, ledger: (await engine.localState()).notes.of(namespace.id), root };
  return { namespace: namespace.name, state: "synced", ...nothing, ...(await syncJob(job)) };
}
