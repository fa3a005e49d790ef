// Starts Tenax's own background processes, the daemon and the dashboard's server, and waits for them to come and go.
// Each holds a lock in the home while it runs, so of several that are started at once, one stays.
import { type ChildProcess, spawn } from "node:child_process";
import { tmpdir } from "node:os";
import { setTimeout } from "node:timers/promises";
import { programPath } from "./assets.ts";
import type { Environment } from "./environment.ts";

const POLL_MS = 25;

interface Launch {
  nodeFlags?: readonly string[];
  stderr?: "pipe" | "ignore";
}

/** Runs `tenax ARGS` on the same home, detached from this process. */
export function launch(
  { home, modelDir, env }: { home: string; modelDir: string; env: Environment },
  args: readonly string[],
  { nodeFlags = [], stderr = "ignore" }: Launch = {},
): ChildProcess {
  return spawn(process.execPath, [...nodeFlags, programPath(), ...args], {
    // Not the project's folder, which Windows would refuse to delete while the process is in it.
    cwd: tmpdir(),
    env: { ...env, TENAX_HOME: home, TENAX_MODEL_DIR: modelDir },
    detached: true,
    stdio: ["ignore", "ignore", stderr],
    windowsHide: true,
  });
}

/** The first truthy result of `look`, or undefined once the time is up. */
export async function pollFor<Found>(
  look: () => Found | Promise<Found>,
  patienceMs: number,
): Promise<Found | undefined> {
  for (const deadline = Date.now() + patienceMs; ; await setTimeout(POLL_MS)) {
    const found = await look();
    if (found) return found;
    if (Date.now() > deadline) return undefined;
  }
}
