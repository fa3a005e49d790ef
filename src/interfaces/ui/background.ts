// The server that `tenax ui` starts. It ends by itself: when idle, when outdated, or once its announcement is gone.
import { existsSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import type { Config } from "../../providers/config.ts";
import { launch, pollFor } from "../../providers/system/background.ts";
import { releaseLock, takeLock } from "../../providers/system/lock.ts";
import { log as logToFile } from "../../providers/system/log.ts";
import { stopSignal } from "../../util/signals.ts";
import { identityOf } from "../daemon/protocol.ts";
import { announce, announcementFile, withdraw } from "../http/announcements.ts";
import type { Log } from "../http/log.ts";
import { makeFolder, readPrivate, writePrivate } from "../http/private-files.ts";
import { type RunningServer, startServer } from "../http/server.ts";
import { settingsOf } from "../http/settings.ts";
import { signOutAll } from "../http/sign-ins.ts";
import { LOCK, type UiOptions, USUAL_PORT } from "./control.ts";

const POLL_MS = 500;
const LOCK_WAIT_MS = 125;

/** This server runs no upkeep, so that viewing the dashboard changes nothing. A second worker keeps pages quick. */
const listenOn = (port: number, log: Log): Promise<RunningServer> =>
  startServer(settingsOf({ port, upkeepMinutes: 0, workers: 2 }), log);

/** Reuses the last port if it can, since an installed web app and its sign-in are tied to the origin. */
async function listenSteadily(home: string, log: Log): Promise<RunningServer> {
  const last = Number(readPrivate(home, "port"));
  try {
    return await listenOn(last > 0 && last <= 65_535 ? last : USUAL_PORT, log);
  } catch (error) {
    if (((error as Error).cause as NodeJS.ErrnoException | undefined)?.syscall !== "listen") throw error;
    // Whatever holds the port can read what a browser has stored for it.
    signOutAll(home);
    return listenOn(0, log);
  }
}

/** Returns its settings if they became outdated while a page was open, which then needs a successor. */
async function serveWhileWanted(home: string, { port, idleMinutes }: UiOptions): Promise<Config | undefined> {
  const identity = identityOf(home);
  let usedAt = Date.now();
  const log: Log = (level, event, fields) => {
    if (event === "request") usedAt = Date.now();
    if (level === "error") logToFile(home, `dashboard ${event}`, JSON.stringify(fields));
  };
  const { url, services, close } = await (port === undefined ? listenSteadily(home, log) : listenOn(port, log));
  const stopping = stopSignal();
  const isViewed = async (): Promise<boolean> =>
    (await services.metrics.streams.get()).values.some(({ value }) => value > 0);
  const isWanted = async (): Promise<boolean> => {
    if (await isViewed()) usedAt = Date.now();
    const isIdle = idleMinutes > 0 && Date.now() - usedAt > idleMinutes * 60_000;
    const isAnnounced = existsSync(announcementFile(home, process.pid));
    return isAnnounced && !stopping.aborted && !isIdle;
  };
  try {
    writePrivate(home, "port", new URL(url).port);
    announce(services.engine.config, url, services.linkKey, true);
    usedAt = Date.now();
    for (; await isWanted(); await setTimeout(POLL_MS))
      if (identityOf(home) !== identity) return (await isViewed()) ? services.engine.config : undefined;
    return undefined;
  } finally {
    withdraw(home);
    await close();
  }
}

/** If several are started at once, all but one exit. */
export async function serveInBackground(home: string, options: UiOptions): Promise<void> {
  makeFolder(home);
  // `isLocked` takes the lock for a moment, so one failure does not mean that another server runs.
  const lock = await pollFor(() => takeLock(home, LOCK), LOCK_WAIT_MS);
  const outdated = lock && (await serveWhileWanted(home, options).finally(() => releaseLock(lock)));
  if (!outdated) return;
  const successor = launch(outdated, ["ui", "--background", "--idle-minutes", String(options.idleMinutes)]);
  successor.on("error", ({ message }) => logToFile(home, "dashboard restart", message)).unref();
}
