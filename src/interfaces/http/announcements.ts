// How `tenax ui` finds a home's running servers, and checks that the process on a port is one of them.
import { createHash } from "node:crypto";
import { SIGN_IN_ROUTES } from "../../model/routes.ts";
import type { Config } from "../../providers/config.ts";
import { isRunning } from "../../providers/system/lock.ts";
import { identityOf } from "../daemon/protocol.ts";
import { dashboardFile, namesStarting, readPrivate, removePrivate, writePrivate } from "./private-files.ts";
import { isLoopback, withoutBrackets } from "./settings.ts";
import { proofOf, randomKey } from "./sign-ins.ts";

const PREFIX = "server-";
const PROOF_MS = 10_000;

export interface Announcement {
  pid: number;
  url: string;
  key: string;
  /** Started by `tenax ui`, which may therefore stop it. */
  isOwn: boolean;
  /** A fingerprint of the program and of the settings that it started with. */
  identity: string;
  database: string;
  /** The names of the variables that it started with. */
  variables?: string[];
}

const announcementName = (pid: number): string => `${PREFIX}${pid}.json`;
export const announcementFile = (home: string, pid: number): string => dashboardFile(home, announcementName(pid));

/** A fingerprint of where the environment says that the memory is: in a database, or on a team's server. */
export function databaseOf({ databaseUrl = "", env: { TENAX_URL, TENAX_TOKEN } }: Config): string {
  const team = TENAX_URL ? `${TENAX_URL} ${TENAX_TOKEN}` : "";
  return createHash("sha256")
    .update(databaseUrl + team)
    .digest("hex");
}

/** A server that does not listen on loopback is not announced, since a link would cross the network. */
export function announce(config: Config, bound: string, key: string, isOwn: boolean): void {
  const url = bound.replace("//0.0.0.0:", "//127.0.0.1:").replace("//[::]:", "//[::1]:");
  if (!isLoopback(withoutBrackets(new URL(url).hostname))) return;
  const { pid } = process;
  const variables = Object.keys(config.env).filter((name) => config.env[name]);
  const settings = { identity: identityOf(config.home), database: databaseOf(config), variables };
  const told: Announcement = { pid, url, key, isOwn, ...settings };
  writePrivate(config.home, announcementName(pid), JSON.stringify(told));
}

export function withdraw(home: string, pid = process.pid): void {
  removePrivate(home, announcementName(pid));
}

/** Servers that `tenax ui` started come first. Announcements of dead servers are deleted. */
export function announcements(home: string): Announcement[] {
  const found = namesStarting(home, PREFIX).flatMap((name): Announcement[] => {
    try {
      const told: Announcement = JSON.parse(readPrivate(home, name) ?? "");
      if (isRunning(told.pid)) return [told];
    } catch {
      // The file was just deleted, or was truncated by a power cut.
    }
    removePrivate(home, name);
    return [];
  });
  return found.sort((a, b) => Number(b.isOwn) - Number(a.isOwn));
}

/** A process id may have been used again, and a port taken by anyone. */
export async function isGenuine({ url, key }: Announcement): Promise<boolean> {
  const challenge = randomKey();
  try {
    const answer = await fetch(url + SIGN_IN_ROUTES.proof, {
      method: "POST",
      headers: { "Content-Type": "application/json", Connection: "close" },
      body: JSON.stringify({ challenge }),
      redirect: "error",
      signal: AbortSignal.timeout(PROOF_MS),
    });
    return (await answer.json()).proof === proofOf(key, challenge);
  } catch {
    return false;
  }
}
