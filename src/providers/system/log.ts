import { appendFileSync, existsSync, mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const LARGEST_LOG = 256 * 1024;
const LONGEST_MESSAGE = 500;

export const logFile = (home: string): string => join(home, "tenax.log");

/** The log of processes that have no terminal. It never throws, and is never given a user's text. */
export function log(home: string, source: string, message: string): void {
  try {
    const path = logFile(home);
    mkdirSync(home, { recursive: true, mode: 0o700 });
    if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > LARGEST_LOG) renameSync(path, `${path}.1`);
    const line = `${source}: ${message}`.slice(0, LONGEST_MESSAGE).replace(/\s+/g, " ");
    appendFileSync(path, `${new Date().toISOString()} ${line}\n`, { mode: 0o600 });
  } catch {
    // A failure to log cannot be reported anywhere.
  }
}

/** An error's message can quote what was being handled. */
export function dropLogLines(home: string, which: (line: string) => boolean): void {
  for (const path of [logFile(home), `${logFile(home)}.1`].filter(existsSync)) {
    const lines = readFileSync(path, "utf8").split("\n");
    const left = lines.filter((line) => !which(line));
    if (left.length < lines.length) writeFileSync(path, left.join("\n"));
  }
}
