import * as z from "zod/mini";
import { teamOf } from "../../engine/core/team.ts";
import { locateWorkingProject } from "../../engine/core/working-folder.ts";
import { messageOf, TenaxError } from "../../model/errors.ts";
import * as field from "../../model/fields.ts";
import { openEngine } from "../../operations/invoke.ts";
import { type Config, keyVariablesOf } from "../../providers/config.ts";
import { baseOf } from "../../providers/server/client.ts";
import { launch, pollFor } from "../../providers/system/background.ts";
import { openInBrowser } from "../../providers/system/browser.ts";
import { isLocked } from "../../providers/system/lock.ts";
import { hasMoreVariables, identityOf } from "../daemon/protocol.ts";
import { type Announcement, announcements, databaseOf, isGenuine, withdraw } from "../http/announcements.ts";
import { dashboardFile, writePrivate } from "../http/private-files.ts";

/** One above the default port of `tenax serve`, so that both can run. */
export const USUAL_PORT = 7438;
/** Held by the server that `tenax ui` started. */
export const LOCK = "dashboard/server.lock";
const PAGE = "open.html";
/** A large store may be migrated first. */
const START_MS = 120_000;
const STOP_MS = 15_000;

export const UiOptions = z.object({
  port: z.optional(field.count(0, 65_535)),
  idleMinutes: z._default(z.number().check(z.minimum(0), z.maximum(525_600)), 120),
});
export type UiOptions = z.output<typeof UiOptions>;

/**
 * Except on Windows, other users can read a program's arguments, so the browser opens a private page that redirects.
 */
export function openLink(home: string, link: string): Promise<boolean> {
  if (process.platform === "win32") return openInBrowser(link);
  const head = `<meta charset="utf-8"><meta http-equiv="refresh" content="0;url=${link}"><title>Tenax</title>`;
  writePrivate(home, PAGE, `<!doctype html>${head}<a href="${link}">Open the Tenax dashboard</a>\n`);
  return openInBrowser(dashboardFile(home, PAGE));
}

/** The dashboard of the team's server that keeps this folder's memory, if one does. */
export async function teamDashboard({ servers }: Config): Promise<string | undefined> {
  if (servers.length === 0) return undefined;
  const engine = await openEngine({ readOnly: true, embedder: "none" });
  try {
    const team = await teamOf(engine);
    if (!team) return undefined;
    // The server cannot show what capture has only put in the replica.
    const { contact } = await import("../../engine/sync/team/contact.ts");
    const failure = await contact(engine, team, { pull: [], isBrief: true });
    if (failure) engine.notify(`${messageOf(failure)} \`tenax ui --local\` shows what waits on this machine.`);
    const fragment = (await locateWorkingProject(engine, false))
      ? `#${new URLSearchParams({ project: team.namespace })}`
      : "";
    return `${baseOf(team.url).href.replace(/\/$/, "")}/dashboard/${fragment}`;
  } finally {
    await engine.close();
  }
}

/** Returns whether one was running. It never stops a server that `tenax serve` started. */
export async function stopOwnServer(home: string): Promise<boolean> {
  const wasRunning = isLocked(home, LOCK);
  const hasStopped = await pollFor(() => {
    if (!isLocked(home, LOCK)) return true;
    // Looked up on every try, since a server that is starting has not announced itself yet.
    for (const { pid, isOwn } of announcements(home)) if (isOwn) withdraw(home, pid);
    return false;
  }, STOP_MS);
  if (!hasStopped)
    throw new TenaxError("invalid_state", "The dashboard's server is busy, and stops once it is done. Try again then.");
  return wasRunning;
}

/** Whether a server started from here would have all the credentials that this one has, and more. */
function lacksCredentials({ variables = [] }: Announcement, config: Config): boolean {
  const wanted = [...keyVariablesOf(config), ...(config.servers.length > 0 ? ["TENAX_TOKEN"] : [])];
  const held = Object.fromEntries(wanted.map((name) => [name, variables.includes(name)]));
  return hasMoreVariables(config.env, { variables: held });
}

function suits(server: Announcement, config: Config, { port }: UiOptions): boolean {
  const isOutdated = server.isOwn && (server.identity !== identityOf(config.home) || lacksCredentials(server, config));
  return !isOutdated && server.database === databaseOf(config) && (!port || server.url.endsWith(`:${port}`));
}

export async function findServer(config: Config, options: UiOptions): Promise<Announcement | undefined> {
  for (const server of announcements(config.home))
    if (suits(server, config, options) && (await isGenuine(server))) return server;
  return undefined;
}

function startServer(config: Config, { port, idleMinutes }: UiOptions) {
  const flags = ["--idle-minutes", String(idleMinutes), ...(port === undefined ? [] : ["--port", String(port)])];
  const child = launch(config, ["ui", "--background", ...flags], { stderr: "pipe" });
  const state = { said: "", exitCode: undefined as number | undefined };
  child.stderr?.setEncoding("utf8").on("data", (text) => (state.said += text));
  child.on("error", ({ message }) => Object.assign(state, { said: message, exitCode: 1 }));
  child.on("close", (code) => (state.exitCode ??= code ?? 1));
  const letGo = (): void => {
    child.stderr?.destroy();
    child.unref();
  };
  return { state, letGo };
}

export async function ensureServer(config: Config, options: UiOptions): Promise<Announcement & { started: boolean }> {
  let launched: ReturnType<typeof startServer> | undefined;
  const findOrStart = async (): Promise<Announcement | undefined> => {
    const found = await findServer(config, options);
    if (found) return found;
    if (launched?.state.exitCode) {
      const why = launched.state.said.replace(/^tenax: /gm, "").trim();
      throw new TenaxError("invalid_state", `The dashboard's server did not start. ${why}`);
    }
    if (announcements(config.home).some((other) => other.isOwn && !suits(other, config, options)))
      await stopOwnServer(config.home);
    // While the lock is held, another server is starting or stopping.
    if ((!launched || launched.state.exitCode === 0) && !isLocked(config.home, LOCK))
      launched = startServer(config, options);
    return undefined;
  };
  const server = await pollFor(findOrStart, START_MS).finally(() => launched?.letGo());
  if (server) return { ...server, started: launched !== undefined };
  throw new TenaxError(
    "invalid_state",
    "The dashboard's server does not answer. Run `tenax ui --stop`, and try again.",
  );
}
