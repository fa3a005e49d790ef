import type { Author } from "../model/change.ts";
import type { LoggedQuery } from "../model/learning.ts";
import type { Load } from "../model/session.ts";
import { inTurn } from "../util/async.ts";
import { grouped } from "../util/collections.ts";
import type { Store, UsageWriter } from "./store.ts";

const WRITE_AFTER_MS = 1000;

type Entry = (usage: UsageWriter) => Promise<void>;

/** Holds logged queries and loads for a moment, so that a read never waits for the disk. */
export class QueryBuffer {
  readonly #store: Store;
  readonly #author: () => Author;
  #waiting: [namespaceId: string, entry: Entry][] = [];
  #writing: Promise<void> = Promise.resolve();
  #generation: Promise<number | undefined> | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(store: Store, author: () => Author) {
    this.#store = store;
    this.#author = author;
  }

  add(namespaceId: string, query: LoggedQuery, principal: string): void {
    this.#hold(namespaceId, (usage) => usage.logQuery(query, principal));
  }

  addLoad(namespaceId: string, load: Load): void {
    this.#hold(namespaceId, (usage) => usage.logLoad(load));
  }

  #hold(namespaceId: string, entry: Entry): void {
    this.#waiting.push([namespaceId, entry]);
    this.#generation ??= this.#store.tombstones.generation().catch(() => undefined);
    this.#timer ??= setTimeout(() => this.flush(), WRITE_AFTER_MS).unref();
  }

  /** Never rejects: the log is no reason to fail on a full or locked disk. */
  flush(): Promise<void> {
    clearTimeout(this.#timer);
    const [waiting, since] = [this.#waiting, this.#generation];
    [this.#timer, this.#waiting, this.#generation] = [undefined, [], undefined];
    for (const [namespaceId, entries] of grouped(waiting)) {
      const write = async (): Promise<void> => {
        const generation = await since;
        await this.#store.write(namespaceId, this.#author(), async ({ usage, tombstones }) => {
          // Another process may have purged what they ask about, while they waited here.
          if ((await tombstones.generation()) === generation) await inTurn(entries, (entry) => entry(usage));
        });
      };
      this.#writing = this.#writing.then(write).then(
        () => {},
        () => {},
      );
    }
    return this.#writing;
  }
}
