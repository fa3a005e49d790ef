// Indexes a worktree's shared files in a small store of their own. They never enter the user's store, so a file cannot
// change a memory there, is never synced or exported, and each worktree follows its own branch.
import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Change } from "../../../model/change.ts";
import { fingerprint, newNamespaceId } from "../../../model/ids.ts";
import { REPOSITORY } from "../../../model/memory.ts";
import type { Namespace, NamespaceState } from "../../../model/namespace.ts";
import { scanSharedFolder } from "../../../providers/files/shared-folder.ts";
import { sharedCacheFolder, storePath } from "../../../providers/system/environment.ts";
import type { Store } from "../../../store/store.ts";
import { embedIn } from "../../core/embed.ts";
import { authorOf, type Engine } from "../../core/engine.ts";
import { openEngineWith } from "../../core/open.ts";

/** Some file systems count time in steps this long, so a second save within one may leave the stamp as it was. */
const COARSEST_TICK_MS = 2000;
/** A cache that nothing has opened for so long may be that of a removed worktree. */
const KEPT_MS = 30 * 86_400_000;
/** Closing a store costs more than a search, so it stays open this long after a call, and is closed between calls. */
const IDLE_MS = 10_000;
/** How long a call works on missing vectors. The next one goes on from there. */
const EMBEDDING_MS = { hook: 150, other: 1500 };
const EMBEDDED_AT_ONCE = 4;
/** After more changes to the user's own memories, every file is compared with them again. */
const FOLLOWED_CHANGES = 100;

/** What the cache was last brought in line with. */
export interface CacheState extends NamespaceState {
  /** Null while the files must be read again. */
  stamp?: string | null;
  /** The user's own memories, which hide the files that repeat them. */
  ownStamp?: string;
  /** The store's count of purges. */
  generation?: number;
  /** Of the memories that are given. Cached search results are keyed by it. */
  digest?: string;
  problems?: string[];
}

export interface Cache {
  store: Store;
  namespace: Namespace & { state: CacheState };
  /** The call is done with it. */
  release(): void;
}

/** The files of one worktree, and the project that they are for. */
export interface Checkout {
  worktree: string;
  name: string;
  /** Undefined where the project's memories are not in this store. */
  own: Namespace | undefined;
}

const remove = (folder: string): void => rmSync(folder, { recursive: true, force: true });

function removeUnused(caches: string): void {
  for (const name of existsSync(caches) ? readdirSync(caches) : [])
    if (Date.now() - statSync(join(caches, name)).mtimeMs > KEPT_MS) remove(join(caches, name));
}

const inodeAt = (home: string): number | undefined => statSync(storePath(home), { throwIfNoEntry: false })?.ino;

/** A home with no settings and no model. Unless it `creates` a missing store, one in memory stands in. */
async function borrow(engine: Engine, home: string, creates: boolean): Promise<Pick<Cache, "store" | "release">> {
  const { idleStores } = engine.embeddings.caches;
  const close = (store: Store): void => void store.close().catch(() => {});
  const idle = idleStores.get(home);
  idleStores.delete(home);
  clearTimeout(idle?.timer);
  // A purge, or the user, may have deleted its file.
  const kept = idle && idle.inode === inodeAt(home) ? idle.store : undefined;
  if (idle && !kept) await idle.store.close();
  const options = { home, env: {}, embedder: "none" } as const;
  const store = kept ?? (await openEngineWith(engine.invoke, options, { upgrade: "bare", creates })).store;
  const inode = inodeAt(home);
  const release = (): void => {
    if (idleStores.has(home)) close(store);
    else {
      const timer = setTimeout(() => idleStores.delete(home) && close(store), IDLE_MS).unref();
      idleStores.set(home, { store, inode, timer });
    }
  };
  return { store, release };
}

/** The stamp that the user's own memories have now, and those that have changed since `known`, if they are few. */
async function ownChanges(
  { store }: Engine,
  own: Namespace | undefined,
  known: string | undefined,
): Promise<{ ownStamp: string; changed?: string[] }> {
  const latest = async (limit: number): Promise<Change[]> =>
    own ? store.read(own.id).changes.latestOf("memory", limit) : [];
  const stampOf = (change?: Change): string => JSON.stringify([own?.id, change?.number, change?.at, store.viewer]);
  if (stampOf((await latest(1))[0]) === known) return { ownStamp: known, changed: [] };
  const changes = await latest(FOLLOWED_CHANGES);
  const count = changes.findIndex((change) => stampOf(change) === known);
  const changed = count < 0 ? undefined : changes.slice(0, count).map(({ recordId }) => recordId);
  return { ownStamp: stampOf(changes[0]), changed };
}

async function namespaceIn(store: Store, now: string): Promise<Namespace> {
  const [known] = await store.catalogue.all();
  const blank = { name: REPOSITORY, owner: REPOSITORY, description: null, stack: [], sealed: false, state: {} };
  return known ?? store.catalogue.create({ ...blank, id: newNamespaceId(), createdAt: now, updatedAt: now }, undefined);
}

/** When nothing has changed this reads no file, and writes nothing. */
async function upToDate(engine: Engine, checkout: Checkout, home: string, creates: boolean): Promise<Cache> {
  const { store, release } = await borrow(engine, home, creates);
  try {
    const scan = scanSharedFolder(checkout.worktree);
    const isRecent = scan.entries.some(({ modified }) => Math.abs(Date.now() - +modified) < COARSEST_TICK_MS);
    const stamp = fingerprint([...scan.entries.map((entry) => entry.stamp), ...scan.problems].join("\n"));
    const generation = await engine.store.tombstones.generation();
    const cache: Cache = { store, release, namespace: await namespaceIn(store, engine.clock().toISOString()) };
    const { state } = cache.namespace;
    const { ownStamp, changed } = await ownChanges(engine, checkout.own, state.ownStamp);
    const isSame = state.stamp === stamp && state.generation === generation;
    if (!isSame || state.ownStamp !== ownStamp) {
      const { refresh, concernsFiles } = await import("./refresh.ts");
      if (isSame && changed && !(await concernsFiles(engine, checkout, cache, changed))) {
        const news: CacheState = { ownStamp };
        await store.write(cache.namespace.id, authorOf(engine), ({ namespace }) => namespace.remember(news));
      } else {
        const stamps = { stamp: isRecent ? null : stamp, ownStamp, generation };
        cache.namespace.state = await refresh(engine, checkout, cache, isSame ? undefined : scan, stamps);
      }
    }
    return { ...cache, namespace: { ...cache.namespace, name: checkout.name } };
  } catch (error) {
    await store.close();
    throw error;
  }
}

/** The caller releases it. It is kept on disk only where the home exists, and may be written to. */
export async function openCache(engine: Engine, checkout: Checkout): Promise<Cache> {
  const caches = sharedCacheFolder(engine.config.home);
  // In hex, since some file systems ignore letter case.
  const folder = join(caches, Buffer.from(fingerprint(checkout.worktree), "base64url").toString("hex"));
  if ((!engine.readOnly || engine.fillsCaches) && existsSync(engine.config.home)) {
    try {
      if (!existsSync(folder)) removeUnused(caches);
      return await upToDate(engine, checkout, folder, true);
    } catch (error) {
      // It is damaged, or of another version, or the disk is full. The files are the truth, so nothing is lost.
      if (existsSync(folder) && (error as { code?: string }).code !== "store_locked") remove(folder);
    }
  }
  return upToDate(engine, checkout, `${folder}-in-memory`, false);
}

export async function fillVectors(engine: Engine, own: Namespace | undefined, cache: Cache): Promise<void> {
  const [{ embeddings, hasDeadline }, { store, namespace }] = [engine, cache];
  const model = embeddings.embedder?.model;
  if (!model || (hasDeadline && !embeddings.isWarm)) return;
  for (let until = Infinity; Date.now() < until; ) {
    const { pending } = await store.read(namespace.id).index.unembedded(model, 0, EMBEDDED_AT_ONCE);
    const texts = pending.map(({ text }) => text);
    const embedded = texts.length > 0 ? await embedIn(engine, own, texts) : [];
    const vectors = pending.flatMap(({ key }, index) => (embedded[index] ? { key, ...embedded[index] } : []));
    if (vectors.length === 0) return;
    await store.write(namespace.id, authorOf(engine), ({ index }) => index.addVectors(vectors));
    // Counted from here, since the first batch waits for the model to load.
    until = Math.min(until, Date.now() + EMBEDDING_MS[hasDeadline ? "hook" : "other"]);
  }
}
