import { once } from "node:events";
import { setImmediate } from "node:timers/promises";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Tenax } from "../../operations/library.ts";
import { forAgent } from "./agent-tools.ts";
import { CORE_TOOLS } from "./core-tools.ts";
import { createServer } from "./definition.ts";
import { TOOLS } from "./tools.ts";

const TOOL_SETS = { all: TOOLS, core: CORE_TOOLS };
export type ToolSet = keyof typeof TOOL_SETS;

/** Resolves when the client hangs up and its calls are done. */
export async function serve(openMemory: (cwd: string) => Promise<Tenax>, tools: ToolSet): Promise<void> {
  // Opened on demand, so that a broken store is reported to the agent, and one that was repaired works without a restart.
  const opened = new Map<string, Promise<Tenax>>();
  const open = (cwd = process.cwd()): Promise<Tenax> => {
    const opening = opened.get(cwd) ?? openMemory(cwd);
    opened.set(cwd, opening);
    opening.catch(() => opened.delete(cwd));
    return opening;
  };
  let calls: Promise<unknown> = Promise.resolve();
  const track = (call: Promise<unknown>): void => {
    calls = Promise.all([calls, call]).then(() => {});
  };

  const handle = serveStdio(() => createServer({ open: (cwd) => open(cwd).then(forAgent), track }, TOOL_SETS[tools]));
  await once(process.stdin, "end");
  await setImmediate();
  await calls;
  await setImmediate();
  await handle.close();
}
