// Starts and stops the HTTP server, with its scheduled jobs.
import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { setImmediate, setTimeout } from "node:timers/promises";
import { getRequestListener } from "@hono/node-server";
import type { Engine, OpenEngine } from "../../engine/core/engine.ts";
import type { OpenOptions } from "../../engine/core/open.ts";
import { settle } from "../../engine/core/pending-vectors.ts";
import { upkeep } from "../../engine/maintenance/upkeep/upkeep.ts";
import { quote, TenaxError } from "../../model/errors.ts";
import { openEngine } from "../../operations/invoke.ts";
import { DAY_MS, toIso } from "../../text/dates.ts";
import { within } from "../../util/async.ts";
import { firstSignal } from "../../util/signals.ts";
import { announce, withdraw } from "./announcements.ts";
import { type AppServices, createApp } from "./app.ts";
import { faultOf, type Log, logTo } from "./log.ts";
import { Metrics } from "./metrics.ts";
import { type ServeOptions, type ServeSettings, settingsOf } from "./settings.ts";
import { randomKey } from "./sign-ins.ts";

const MOST_ROUNDS = 1024;
const MINUTE_MS = 60_000;
/** Under the ten seconds that container runtimes allow. */
const GRACE_MS = 8000;
const MODEL_WAIT_MS = 10_000;

/**
 * Node accepts one connection for each turn of its loop. Were each turn to do a request's work too, a burst would stay
 * in the kernel's queue, out of reach of every limit and ahead of everyone else. The function that this returns
 * resolves once the waiting connections are in.
 */
export function arrivalsAt(server: Server): () => Promise<void> {
  let hasArrival = false;
  let admitting: Promise<void> | undefined;
  server.on("connection", () => {
    hasArrival = true;
  });
  const admit = async (): Promise<void> => {
    for (let round = 0; hasArrival && round < MOST_ROUNDS; round++) {
      hasArrival = false;
      // The first callback may run in the current turn of the event loop.
      await setImmediate();
      await setImmediate();
    }
  };
  return () => {
    admitting ??= admit().finally(() => {
      admitting = undefined;
    });
    return admitting;
  };
}

// Background work. The database decides which of its servers does each round.

interface Job {
  name: string;
  /** 0 is never. */
  minutes: number;
  run(engine: Engine): Promise<unknown>;
}

function jobsOf({ settings }: AppServices): Job[] {
  const pruneReceipts = ({ store, clock }: Engine): Promise<void> =>
    store.accounts.receipts.prune(toIso(clock().getTime() - DAY_MS));
  return [
    { name: "receipts", minutes: 60, run: pruneReceipts },
    { name: "vectors", minutes: 1, run: settle },
    { name: "upkeep", minutes: settings.upkeepMinutes, run: (engine) => upkeep(engine, {}) },
  ];
}

export async function runDueJobs(services: AppServices): Promise<void> {
  const { engine, log, metrics, stopping } = services;
  for (const { name: job, minutes, run } of jobsOf(services)) {
    if (minutes === 0 || stopping.aborted) continue;
    const [now, start] = [engine.clock().getTime(), performance.now()];
    try {
      if (!(await engine.store.accounts.claimJob(job, toIso(now), toIso(now + minutes * MINUTE_MS)))) continue;
      const result = await run(engine);
      metrics.jobs.inc({ job, outcome: "done" });
      if (result) log("info", "job", { job, ms: Math.round(performance.now() - start), result });
    } catch (error) {
      // Shutting down cuts a job short, which loses nothing: each commits as it goes.
      if (stopping.aborted) return;
      metrics.jobs.inc({ job, outcome: "failed" });
      log("error", "job", { job, ...faultOf(error) });
    }
  }
}

async function runSchedule(services: AppServices): Promise<void> {
  while (await setTimeout(MINUTE_MS, true, { signal: services.stopping }).catch(() => false))
    await runDueJobs(services);
}

const LIMITS_OF_SOCKETS = {
  // A context header may hold three paths, escaped.
  maxHeaderSize: 64 * 1024,
  headersTimeout: 20_000,
  requestTimeout: 120_000,
  connectionsCheckingInterval: 5000,
  // Longer than load balancers keep a connection idle, or they would reuse one that is just closing.
  keepAliveTimeout: 65_000,
};

export interface RunningServer {
  url: string;
  services: AppServices;
  /** Takes no more requests, answers those under way, and closes the store. */
  close(): Promise<void>;
}

/** A server never forwards to another server and has no current project, whatever this machine's settings say. */
export async function openServerEngine(options: OpenOptions, log: Log): Promise<OpenEngine> {
  const env = { ...(options.env ?? process.env), TENAX_URL: undefined, TENAX_NAMESPACE: undefined };
  const onNotice = (message: string): void => log("warn", "notice", { message });
  const engine = await openEngine({ modelWaitMs: MODEL_WAIT_MS, onNotice, ...options, env });
  return engine.with({ config: { ...engine.config, servers: [], namespace: undefined } });
}

async function listen(server: Server, { host, port }: ServeSettings): Promise<string> {
  await once(server.listen({ host, port, backlog: 4096 }), "listening").catch((cause: NodeJS.ErrnoException) => {
    const why = cause.code === "EADDRINUSE" ? "it is in use" : cause.code;
    const message = `Cannot listen on port ${port} of ${quote(host)}: ${why}. Choose another --port or --host.`;
    throw new TenaxError("invalid_state", message, { cause });
  });
  const bound = server.address() as AddressInfo;
  return `http://${bound.family === "IPv6" ? `[${bound.address}]` : bound.address}:${bound.port}`;
}

/** The app never sees a request whose target or Host makes no URL. */
function malformed(): Response {
  return Response.json({ code: "invalid_input", error: "The request's URL or Host is malformed." }, { status: 400 });
}

export async function startServer(
  settings: ServeSettings,
  log: Log,
  options: OpenOptions = {},
): Promise<RunningServer> {
  const engine = await openServerEngine(options, log);
  const stop = new AbortController();
  const services: AppServices = {
    engine,
    settings,
    log,
    metrics: new Metrics(),
    linkKey: randomKey(),
    stopping: stop.signal,
  };
  const answer = getRequestListener(createApp(services).fetch, {
    errorHandler: malformed,
    overrideGlobalObjects: false,
  });
  // A request's work continues after its client disconnects, so counting open sockets is not enough.
  const underWay = new Set<Promise<void>>();
  const server = createServer(LIMITS_OF_SOCKETS);
  const afterArrivals = arrivalsAt(server);
  server.on("request", (request, response) => {
    if (stop.signal.aborted) response.setHeader("Connection", "close");
    response.once("close", () => stop.signal.aborted && server.closeIdleConnections());
    const answering = afterArrivals()
      .then(() => answer(request, response))
      .finally(() => underWay.delete(answering));
    underWay.add(answering);
  });
  const url = await listen(server, settings).catch(async (error) => {
    await engine.close();
    throw error;
  });
  server.on("error", (error: NodeJS.ErrnoException) => log("error", "socket", { errorCode: error.code }));
  void engine.embeddings.embed(["Load the model before the first request needs it."]);
  const schedule = runSchedule(services);

  const shutDown = async (): Promise<void> => {
    stop.abort();
    const drained = once(server.close(), "close").then(() => Promise.allSettled(underWay));
    await within(GRACE_MS, Promise.all([drained, schedule]));
    server.closeAllConnections();
    await engine.close();
  };
  let closing: Promise<void> | undefined;
  const close = (): Promise<void> => {
    closing ??= shutDown();
    return closing;
  };
  return { url, services, close };
}

/** Resolves when a signal has stopped the server. */
export async function runServer(options: ServeOptions, onListening: (url: string) => void): Promise<void> {
  const [settings, log] = [settingsOf(options), logTo(process.stderr)];
  const { url, services, close } = await startServer(settings, log);
  const signalled = firstSignal();
  services.metrics.includeProcess();
  log("info", "listening", { url, authentication: settings.principal === undefined });
  const { config } = services.engine;
  // If the home is read-only, as in some containers, only `tenax ui`'s link is lost.
  const ifWritable = (write: () => void): void => {
    try {
      write();
    } catch (error) {
      log("warn", "announcement", faultOf(error));
    }
  };
  ifWritable(() => announce(config, url, services.linkKey, false));
  onListening(url);
  log("info", "stopping", { signal: await signalled });
  ifWritable(() => withdraw(config.home));
  await close();
  log("info", "stopped");
}
