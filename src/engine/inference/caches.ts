import type { Tuning } from "../../model/tuning.ts";
import type { QueryBuffer } from "../../store/query-buffer.ts";
import type { Store } from "../../store/store.ts";
import type { OwnedCache } from "./lru.ts";

export type Logged = Parameters<QueryBuffer["add"]>;

export interface CachedResult {
  at: number;
  /** As text, so that each caller gets a copy of their own. */
  json: string;
  /** The hits' memories, and how they had been used, which no change records. */
  memoryIds: string[];
  usage: string;
  logged: Logged[];
}

interface IdleStore {
  store: Store;
  inode: number | undefined;
  timer: ReturnType<typeof setTimeout>;
}

/** A process's caches. They start with its second query, so that a one-shot command neither loads nor fills them. */
export class Caches {
  /** Shows every change, also those that a caller may not see. */
  readonly store: Store;
  embeddings: OwnedCache<Float32Array> | undefined;
  results: OwnedCache<CachedResult> | undefined;
  /** The stores that index a repository's shared files, while they are kept open between calls. By path. */
  readonly idleStores = new Map<string, IdleStore>();
  readonly #tuning: Tuning["cache"];
  #starting: Promise<void> | undefined;
  #queries = 0;

  constructor(store: Store, tuning: Tuning["cache"]) {
    this.store = store;
    this.#tuning = tuning;
  }

  async noteQuery(): Promise<void> {
    if (++this.#queries > 1) await this.start();
  }

  async start(): Promise<void> {
    this.#starting ??= this.#load();
    await this.#starting;
    await this.catchUp();
  }

  /** A purged text is never served from here, but should not stay in memory either, whichever process purged it. */
  async catchUp(): Promise<void> {
    if (await this.store.erasure.catchUp()) for (const cache of [this.embeddings, this.results]) cache?.drop(undefined);
  }

  async closeIdleStores(): Promise<void> {
    const idle = [...this.idleStores.values()];
    this.idleStores.clear();
    for (const { timer } of idle) clearTimeout(timer);
    await Promise.all(idle.map(({ store }) => store.close()));
  }

  async #load(): Promise<void> {
    const { embeddingMegabytes, resultMegabytes } = this.#tuning;
    if (embeddingMegabytes + resultMegabytes === 0) return;
    const { OwnedCache } = await import("./lru.ts");
    if (embeddingMegabytes > 0) this.embeddings = new OwnedCache(embeddingMegabytes);
    if (resultMegabytes > 0) this.results = new OwnedCache(resultMegabytes);
  }
}
