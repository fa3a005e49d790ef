// A cache with a bound in bytes. Each entry belongs to one principal, and is counted for them.
import { createHash } from "node:crypto";
import { LRUCache } from "lru-cache";
import type { CacheCounts } from "../../model/embedding.ts";

/** The key, and the cache's own bookkeeping. */
const ENTRY_BYTES = 256;

type Counts = Omit<CacheCounts, "hitRate">;

interface Held<Value> {
  owner: string;
  value: Value;
  bytes: number;
}

const nothing = (): Counts => ({ hits: 0, misses: 0, evictions: 0, entries: 0, bytes: 0 });

export function totalOf(all: readonly Counts[]): CacheCounts {
  const total = nothing();
  for (const name of Object.keys(total) as (keyof Counts)[]) for (const each of all) total[name] += each[name];
  return { ...total, hitRate: total.hits / (total.hits + total.misses || 1) };
}

/** Shared between principals, a hit would tell one what another had asked. */
const keyOf = (owner: string, key: unknown): string =>
  createHash("sha256")
    .update(JSON.stringify([owner, key]))
    .digest("base64");

export class OwnedCache<Value> {
  readonly #entries: LRUCache<string, Held<Value>>;
  readonly #counts = new Map<string, Counts>();

  constructor(megabytes: number) {
    this.#entries = new LRUCache({
      maxSize: Math.ceil(megabytes * 2 ** 20),
      sizeCalculation: ({ bytes }) => bytes,
      onInsert: (held) => this.#weigh(held, 1),
      dispose: (held, _, reason) => {
        this.#weigh(held, -1);
        if (reason === "evict") this.#countsOf(held.owner).evictions++;
      },
    });
  }

  async get(owner: string, key: unknown, holds?: (value: Value) => Promise<boolean>): Promise<Value | undefined> {
    const value = this.#entries.get(keyOf(owner, key))?.value;
    const isHit = value !== undefined && (!holds || (await holds(value)));
    this.#countsOf(owner)[isHit ? "hits" : "misses"]++;
    return isHit ? value : undefined;
  }

  set(owner: string, key: unknown, value: Value, bytes: number): void {
    this.#entries.set(keyOf(owner, key), { owner, value, bytes: bytes + ENTRY_BYTES });
  }

  /** Without an owner, everyone's. With `hasExpired` only those entries, which then count as evictions. */
  drop(owner: string | undefined, hasExpired?: (value: Value) => boolean): number {
    const doomed = [...this.#entries.entries()].filter(
      ([, held]) => (owner === undefined || held.owner === owner) && (hasExpired?.(held.value) ?? true),
    );
    for (const [key, held] of doomed) {
      this.#entries.delete(key);
      if (hasExpired) this.#countsOf(held.owner).evictions++;
    }
    return doomed.length;
  }

  /** Without an owner, everyone's. */
  counts(owner: string | undefined): CacheCounts {
    return totalOf(owner === undefined ? [...this.#counts.values()] : [this.#countsOf(owner)]);
  }

  #weigh({ owner, bytes }: Held<Value>, sign: 1 | -1): void {
    const counts = this.#countsOf(owner);
    counts.entries += sign;
    counts.bytes += sign * bytes;
  }

  #countsOf(owner: string): Counts {
    const counts = this.#counts.get(owner) ?? nothing();
    this.#counts.set(owner, counts);
    return counts;
  }
}
