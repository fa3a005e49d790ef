// Streams a namespace's changes as server-sent events.
import { setTimeout } from "node:timers/promises";
import type { Handler } from "hono";
import { type SSEStreamingApi, streamSSE } from "hono/streaming";
import { erases, type Followed, Withdrawals } from "../../engine/admin/withdrawals.ts";
import { engineFor } from "../../engine/core/callers.ts";
import type { Engine } from "../../engine/core/engine.ts";
import { allNamespaces, existingNamespace } from "../../engine/core/namespaces.ts";
import type { ChangeList, Reset } from "../../model/change.ts";
import { TenaxError } from "../../model/errors.ts";
import type { Tenax } from "../../operations/client.ts";
import { problemOf, statusOf } from "../../operations/http/errors.ts";
import type { Caller, Native } from "../../operations/http/request.ts";
import type { AppServices } from "./app.ts";
import { type Identify, tenaxFor } from "./callers.ts";
import { faultOf } from "./log.ts";
import { places } from "./throttle.ts";

/** A cursor lists every namespace, and has to fit in a header. */
const MOST_NAMESPACES = 500;
const PAGE = 200;
const PLACE = /^([0-9a-f-]{36}):(\d{1,9})$/;
const POLL_MS = 500;
const KEEP_ALIVE_MS = 15_000;
const MOST_STREAMS = 256;
export const MOST_STREAMS_EACH = 32;

/** A caller, for running operations and for counting in the store. */
interface Reader {
  tenax: Tenax;
  engine: Engine;
}

export interface Page {
  changes: (ChangeList["changes"][number] & { namespace: string })[];
  /** Resumes after the page. */
  cursor: string;
}

function placesIn(cursor: string): Map<string, number> {
  const places = cursor === "start" ? [] : cursor.split(",").map((place) => PLACE.exec(place));
  if (places.includes(null))
    throw new TenaxError("invalid_input", 'The place to resume from is neither an event\'s id nor "start".');
  return new Map(places.map((place) => [place?.[1] as string, Number(place?.[2])]));
}

/** A caller's position in the change logs. These are read from the database, so any server reports every write. */
class Feed {
  readonly #server: Engine;
  readonly #only: string | undefined;
  /** For each namespace, the last change that the caller was told of. */
  #told = new Map<string, number>();
  /** The last change read in each namespace, including those hidden from the caller. */
  readonly #looked = new Map<string, number>();
  /** Where the log stood when a namespace came into reach. The caller never held what was erased before. */
  readonly #reachedAt = new Map<string, number>();
  /** Where the log stood when the caller's records were last counted, so that a backlog's pages share one count. */
  readonly #countedAt = new Map<string, number>();
  readonly #withdrawals = new Withdrawals();

  private constructor(server: Engine, only: string | undefined) {
    this.#server = server;
    this.#only = only;
  }

  /** Without a cursor it starts from now. */
  static async open(server: Engine, { tenax, engine }: Reader, namespace?: string, cursor?: string): Promise<Feed> {
    const feed = new Feed(server, namespace === undefined ? undefined : (await tenax.showNamespace({ namespace })).id);
    const given = cursor === undefined ? undefined : placesIn(cursor);
    const followed = await feed.#followed(engine);
    feed.#withdrawals.amongNamespaces(followed);
    for (const { id } of followed) {
      const place = given ? given.get(id) : await feed.#headOf(id);
      if (place !== undefined) feed.#told.set(id, place);
      await feed.#withdrawals.amongRecords(engine, id);
    }
    return feed;
  }

  get cursor(): string {
    return Array.from(this.#told, ([id, number]) => `${id}:${number}`).join(",") || "start";
  }

  /** At most one page from each namespace, and a reset wherever what the caller has read may no longer be shown. */
  async *news({ tenax, engine }: Reader): AsyncGenerator<Page | Reset> {
    const followed = await this.#followed(engine);
    const lost = this.#withdrawals.amongNamespaces(followed);
    if (lost) yield lost;
    for (const { id } of followed) if (!this.#told.has(id)) this.#reachedAt.set(id, await this.#headOf(id));
    this.#told = new Map(followed.map(({ id }) => [id, this.#told.get(id) ?? 0]));
    for (const { id, name } of followed) {
      const [after = 0, head] = [this.#told.get(id), await this.#headOf(id)];
      // Only an optimisation: everything that is sent is read with the caller's own rights.
      if (head <= (this.#looked.get(id) ?? after)) continue;
      const hidden = this.#countedAt.get(id) !== head && (await this.#withdrawals.amongRecords(engine, id));
      this.#countedAt.set(id, head);
      const { changes, next } = await tenax.listChanges({ namespace: id, after, limit: PAGE }).catch((error) => {
        // It went out of reach after it was listed, which the next poll reports.
        if (statusOf(error) !== 404) throw error;
        return { changes: [], next: after };
      });
      this.#told.set(id, changes.at(-1)?.number ?? after);
      this.#looked.set(id, next ?? head);
      if (changes.length > 0)
        yield { changes: changes.map((change) => ({ namespace: name, ...change })), cursor: this.cursor };
      const erased = changes.filter((change) => change.number > (this.#reachedAt.get(id) ?? 0) && erases(change));
      if (erased.length > 0) yield { reason: "erased", ids: [...new Set(erased.map(({ recordId }) => recordId))] };
      // A lowered grant hides the team's memories too, and was reported as what it is.
      else if (hidden && !lost) yield hidden;
    }
  }

  async #followed(caller: Engine): Promise<Followed[]> {
    if (this.#only) return [await existingNamespace(caller, this.#only)];
    const namespaces = await allNamespaces(caller);
    if (namespaces.length <= MOST_NAMESPACES) return namespaces;
    throw new TenaxError("limit_exceeded", `One stream follows at most ${MOST_NAMESPACES} namespaces. Name one.`);
  }

  async #headOf(namespaceId: string): Promise<number> {
    return (await this.#server.store.read(namespaceId).changes.last())?.number ?? 0;
  }
}

/** True if there was anything to send. */
async function sendNews(stream: SSEStreamingApi, feed: Feed, reader: Reader): Promise<boolean> {
  let hasSent = false;
  for await (const news of feed.news(reader)) {
    if ("reason" in news) {
      await stream.writeSSE({ event: "reset", data: JSON.stringify(news) });
      continue;
    }
    // One write for the page, since each costs more than its event. Only the last has an id.
    const events = news.changes.map((change) => `event: change\ndata: ${JSON.stringify(change)}\n`);
    await stream.write(`${events.join("\n")}id: ${news.cursor}\n\n`);
    hasSent = true;
  }
  return hasSent;
}

async function follow(
  stream: SSEStreamingApi,
  feed: Feed,
  caller: () => Promise<Reader>,
  stopping: AbortSignal,
): Promise<void> {
  await stream.writeSSE({ event: "ready", data: "{}", id: feed.cursor });
  let keptAliveAt = performance.now();
  while (!stream.aborted && !stopping.aborted) {
    const hasSent = await caller()
      .then((reader) => sendNews(stream, feed, reader))
      .catch((error) => {
        // The stream stays open while the database is unavailable.
        if (statusOf(error) !== 503) throw error;
      });
    if (performance.now() - keptAliveAt > KEEP_ALIVE_MS) {
      await stream.write(":\n\n");
      keptAliveAt = performance.now();
    }
    if (!hasSent) await setTimeout(POLL_MS);
  }
}

export function events({ engine, tasks, log, metrics, stopping }: AppServices, identify: Identify): Handler<Native> {
  const takePlace = places("event streams", MOST_STREAMS_EACH, MOST_STREAMS);
  const readerFor = (caller: Caller): Reader => ({
    tenax: tenaxFor(tasks, caller),
    engine: engineFor(engine, caller.identity, caller.context),
  });

  return async (c) => {
    const { identity, context } = c.var.caller;
    const cursor = c.req.header("Last-Event-ID") || c.req.query("after");
    const feed = await Feed.open(engine, readerFor(c.var.caller), c.req.query("namespace"), cursor);
    // Nobody would ever read this stream, or cancel it.
    if (c.req.method === "HEAD") return c.body(null, 200, { "Content-Type": "text/event-stream" });
    const leave = takePlace(identity.principal);
    // The token is checked again each time the log is polled.
    const caller = async (): Promise<Reader> => readerFor({ identity: await identify(c), context });
    c.header("X-Accel-Buffering", "no");
    metrics.streams.inc();
    return streamSSE(c, async (stream) => {
      // A client that hung up while the feed was opened will never read, and the first write would wait for it.
      const { signal } = c.req.raw;
      if (signal.aborted) stream.abort();
      else signal.addEventListener("abort", () => stream.abort());
      try {
        await follow(stream, feed, caller, stopping);
      } catch (error) {
        if (statusOf(error) === 500) log("error", "events", faultOf(error));
        await stream.writeSSE({ event: "error", data: JSON.stringify(problemOf(error)) });
      } finally {
        leave();
        metrics.streams.dec();
      }
    });
  };
}
