// A home for one command, which shares nothing with the user's own and does not outlive the command.
import { mkdtempSync, realpathSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { OpenOptions } from "../engine/core/open.ts";
import { loadConfig } from "../providers/config.ts";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

export type Isolated = OpenOptions & { home: string };

/** Of the user's own settings only the model on this machine: no server, database, endpoint or agent's folder. */
async function isolatedIn(home: string): Promise<Isolated> {
  const { embedder, modelDir, env } = await loadConfig({}, process.env);
  return {
    home,
    modelDir,
    embedder: embedder === "none" || embedder === "wasm" ? embedder : "local",
    env: { HOME: home, USERPROFILE: home, HF_ENDPOINT: env.HF_ENDPOINT, HF_HUB_OFFLINE: env.HF_HUB_OFFLINE },
  };
}

/**
 * Ctrl-C does not end the process meanwhile. It aborts the signal, and the work must then end.
 * A failure after that comes of being cut short, and gives undefined.
 */
export async function inTemporaryHome<Result>(
  prefix: string,
  work: (options: Isolated, signal: AbortSignal) => Promise<Result>,
): Promise<Result | undefined> {
  const stop = new AbortController();
  const abort = (): void => stop.abort();
  for (const signal of SIGNALS) process.on(signal, abort);
  const home = realpathSync(mkdtempSync(join(tmpdir(), prefix)));
  try {
    return await work(await isolatedIn(home), stop.signal);
  } catch (error) {
    if (stop.signal.aborted) return undefined;
    throw error;
  } finally {
    await rm(home, { recursive: true, force: true, maxRetries: 5 });
    for (const signal of SIGNALS) process.off(signal, abort);
  }
}
