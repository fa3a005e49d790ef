import { setImmediate } from "node:timers/promises";
import type { Author } from "../../model/change.ts";
import { messageOf } from "../../model/errors.ts";
import type { Embedder } from "../../providers/models/embedding/embedder.ts";
import type { Embedding, IndexReader, PendingText } from "../../store/search-index.ts";
import type { Store } from "../../store/store.ts";
import { within } from "../../util/async.ts";
import type { Caches } from "./caches.ts";
import { CircuitBreaker, type Vectors } from "./circuit-breaker.ts";

const BATCH = 32;
/** How long a search waits for missing vectors before it answers with those it has. */
const CATCH_UP_MS = 1500;
/** How long a hook waits for an endpoint. */
const DEADLINE_MS = 350;

export interface EmbeddingsOptions {
  store: Store;
  embedder: Embedder | undefined;
  caches: Caches;
  /** Who writes the vectors; undefined for a caller that may not write. */
  author: (() => Author) | undefined;
  /** How long a call waits for the model's first answer, which may need a download. Default: until it comes. */
  modelWaitMs: number | undefined;
  /** Whether the namespace's records must not reach the model. */
  isKeptBack(namespaceId: string): Promise<boolean>;
  notify(message: string): void;
}

interface Asker {
  principal: string;
  hasDeadline?: true;
}

/** Vectors are a bonus: when the model is away, work goes on without them and they are filled in later. */
export class Embeddings {
  readonly embedder: Embedder | undefined;
  readonly caches: Caches;
  readonly #options: EmbeddingsOptions;
  readonly #breaker: CircuitBreaker | undefined;
  /** For each namespace, the entry key up to which every vector is there, or was refused. */
  readonly #filledThrough = new Map<string, number>();
  readonly #filling = new Map<string, Promise<void>>();
  /** Requests that a caller gave up on. While there is one, nobody else waits for the endpoint. */
  #overdue = 0;
  #closed = false;

  constructor(options: EmbeddingsOptions) {
    this.embedder = options.embedder;
    this.caches = options.caches;
    this.#options = options;
    this.#breaker = options.embedder && new CircuitBreaker(options.embedder, options.notify);
  }

  /** Why the last attempt failed, if it did. */
  get failure(): string | undefined {
    return this.#breaker?.failure ?? (this.#overdue > 0 ? `${this.embedder?.model} is slow to answer` : undefined);
  }

  /** Whether the model would answer at once. */
  get isWarm(): boolean {
    return this.#breaker?.isWarm ?? false;
  }

  /**
   * A text has no vector when the model is away or refuses it. Without an asker, which `embedIn` gives once it has
   * checked where the texts come from, a remote model is only got ready and is sent none of them.
   */
  async embed(texts: readonly string[], asker?: Asker): Promise<(Embedding | undefined)[] | undefined> {
    if (!this.embedder) return undefined;
    const { model, remote, waitMs } = this.embedder;
    const isWarmUp = !asker && (remote || (waitMs !== undefined && !texts.some(Boolean)));
    if (isWarmUp || texts.length === 0) return this.isWarm ? undefined : this.#ask([], asker).then(() => undefined);

    const cache = asker && this.caches.embeddings;
    const vectors = await Promise.all(texts.map((text) => asker && cache?.get(asker.principal, [model, text])));
    const missing = [...texts.entries()].filter(([index]) => !vectors[index]);
    for (let start = 0; start < missing.length; start += BATCH) {
      const batch = missing.slice(start, start + BATCH);
      const answer = await this.#ask(
        batch.map(([, text]) => text),
        asker,
      );
      if (!answer) break;
      for (const [position, [index]] of batch.entries()) vectors[index] = answer[position];
    }
    return vectors.map((vector) => vector && { model, vector });
  }

  /** Starts on the namespace's missing vectors. A failure leaves them for the next call. */
  fillInBackground(namespaceId: string): Promise<void> {
    return this.#fill(namespaceId).catch((error) =>
      this.#options.notify(`Vectors were not saved: ${messageOf(error)}`),
    );
  }

  async catchUp(namespaceIds: readonly string[]): Promise<void> {
    const idle = namespaceIds.filter((id) => !this.#filling.has(id));
    await within(CATCH_UP_MS, Promise.all(idle.map((id) => this.fillInBackground(id))));
  }

  /** Resolves when the namespaces lack no vector, or the model turns out to be away. */
  async settle(namespaceIds: readonly string[]): Promise<void> {
    for (const id of namespaceIds) {
      // A run that is under way may have taken its last look before the latest write.
      await this.#filling.get(id)?.catch(() => {});
      await this.#fill(id);
    }
  }

  /** Lets the next call try a model that has failed. */
  resume(): void {
    this.#breaker?.resume();
  }

  /** Fills in up to `limit` of the vectors that this view of the index lacks, refused ones too, and says how many. */
  async fillAmong(
    namespaceId: string,
    index: IndexReader,
    limit: number,
    onBatch?: (filled: number) => void,
  ): Promise<number> {
    await this.#filling.get(namespaceId)?.catch(() => {});
    let [after, filled] = [0, 0];
    while (this.embedder && filled < limit) {
      const { pending, through } = await index.unembedded(this.embedder.model, after, Math.min(BATCH, limit - filled));
      const added = through === after ? undefined : await this.#add(namespaceId, pending);
      if (added === undefined) break;
      [after, filled] = [through, filled + added];
      onBatch?.(filled);
    }
    return filled;
  }

  /** Whether no vector is still to come, so that a search will give the same until a record changes. */
  async isComplete(namespaceId: string): Promise<boolean> {
    if (!this.embedder) return true;
    const after = this.#filledThrough.get(namespaceId) ?? 0;
    const { index } = this.#options.store.read(namespaceId);
    const { pending, through } = await index.unembedded(this.embedder.model, after, 1);
    if (pending.length === 0) this.#filledThrough.set(namespaceId, through);
    return pending.length === 0;
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#breaker?.close();
    await Promise.allSettled(this.#filling.values());
  }

  /** An answer that comes too late still goes into the cache. */
  async #ask(texts: readonly string[], asker: Asker | undefined): Promise<Vectors | undefined> {
    if (!this.#breaker || !this.embedder || this.#overdue > 0) return undefined;
    const { model, waitMs, remote } = this.embedder;
    const work = this.#breaker.attempt(texts).then((vectors) => {
      for (const [index, vector] of vectors?.entries() ?? [])
        if (asker && vector)
          this.caches.embeddings?.set(asker.principal, [model, texts[index]], vector, vector.byteLength);
      return { vectors };
    });
    if (asker?.hasDeadline && (remote || waitMs !== undefined))
      return (await within(Math.min(waitMs ?? DEADLINE_MS, DEADLINE_MS), work))?.vectors;
    const answer = await within(waitMs ?? (this.isWarm ? undefined : this.#options.modelWaitMs), work);
    if (!answer && waitMs !== undefined) {
      if (this.#overdue++ === 0)
        this.#options.notify(`Keyword search only: ${this.failure}. Vectors are filled in later.`);
      void work.then(() => this.#overdue--);
    }
    return answer?.vectors;
  }

  #fill(namespaceId: string): Promise<void> {
    const run =
      this.#filling.get(namespaceId) ?? this.#run(namespaceId).finally(() => this.#filling.delete(namespaceId));
    this.#filling.set(namespaceId, run);
    return run;
  }

  async #run(namespaceId: string): Promise<void> {
    const { store, author, embedder } = this.#options;
    while (embedder && author && !this.#closed) {
      const after = this.#filledThrough.get(namespaceId) ?? 0;
      const { pending, through } = await store.read(namespaceId).index.unembedded(embedder.model, after, BATCH);
      if (through === after || (await this.#add(namespaceId, pending)) === undefined) return;
      this.#filledThrough.set(namespaceId, through);
    }
  }

  /** How many got their vector; undefined when none can just now. */
  async #add(namespaceId: string, pending: readonly PendingText[]): Promise<number | undefined> {
    const { store, author, embedder, isKeptBack } = this.#options;
    if (pending.length === 0) return 0;
    // For each batch, since a project may be sealed while its vectors are being filled in.
    if (!embedder || !author || (await isKeptBack(namespaceId))) return undefined;
    const answer = await this.#breaker?.attempt(pending.map(({ text }) => text));
    if (!answer) return undefined;
    const vectors = pending.flatMap(({ key }, index) => {
      const vector = answer[index];
      return vector ? { key, model: embedder.model, vector } : [];
    });
    await store.write(namespaceId, author(), ({ index }) => index.addVectors(vectors));
    await setImmediate();
    return vectors.length;
  }
}
