// A home for one command, which shares nothing with the user's own and does not outlive the command.
import { mkdtempSync, realpathSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { OpenOptions } from "../engine/core/open.ts";
import { loadConfig } from "../providers/config.ts";
import { DEFAULT_MODEL, localModelNamed, MINI_LM } from "../providers/models/embedding/default-model.ts";
import { missingFiles } from "../providers/models/embedding/model-files.ts";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

export type Isolated = OpenOptions & { home: string; modelDir: string };

/** Keeps only the local model from the user's settings: no server, database, endpoint or agent's folder. */
async function isolatedIn(home: string): Promise<Isolated> {
  const { embedder, embedding, modelDir, env } = await loadConfig({}, process.env);
  return {
    home,
    modelDir,
    embedder: embedder === "none" || embedder === "wasm" ? embedder : "local",
    embedding: { model: localModelNamed(embedding?.model).id },
    env: { HOME: home, USERPROFILE: home, HF_ENDPOINT: env.HF_ENDPOINT, HF_HUB_OFFLINE: env.HF_HUB_OFFLINE },
  };
}

/** A demo is often the first command. It is in English, and so need not wait for the large model. */
export function withModelAtHand(isolated: Isolated): Isolated {
  const isThere = missingFiles({ model: DEFAULT_MODEL, modelDir: isolated.modelDir, modelHub: undefined }).length === 0;
  return isThere ? isolated : { ...isolated, embedding: { model: MINI_LM.id } };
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
