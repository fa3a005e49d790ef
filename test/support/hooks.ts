import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { respond } from "../../src/interfaces/daemon/respond.ts";
import { hookTable } from "../../src/operations/definitions/hook-table.ts";
import { dispatcherFor } from "../../src/operations/dispatcher.ts";
import { openEngine } from "../../src/operations/invoke.ts";
import { open, repository, temporaryFolder } from "./helpers.ts";

export const contextIn = (output: string) => (output && JSON.parse(output).hookSpecificOutput?.additionalContext) || "";

export const failed = (command: string, error: string) => ({
  tool_name: "Bash",
  tool_input: { command },
  error: `Exit code 1\n${error}`,
});

/** Hooks answered in this process, beside the library on the same home. */
export async function hooked(config: object = {}, databaseUrl?: string) {
  const [cwd, home, userHome] = [repository(), temporaryFolder(), temporaryFolder()];
  writeFileSync(join(home, "config.jsonc"), JSON.stringify(config));
  const time = { ahead: 0 };
  const options = {
    cwd,
    home,
    databaseUrl,
    env: { HOME: userHome },
    embedder: "none" as const,
    clock: () => new Date(Date.now() + time.ahead),
  };
  const engine = await openEngine(options);
  onTestFinished(engine.close);
  // As without the daemon, so that a call of an operation that a hook does not load fails here too.
  const alone = { ...engine, invoke: dispatcherFor(hookTable) };
  const agent =
    (host: string, key: string, more = {}) =>
    async (event: string, fields = {}, deadline = Date.now() + 20_000) => {
      const payload = JSON.stringify({ hook_event_name: event, session_id: key, cwd, ...more, ...fields });
      return contextIn((await respond(alone, { host, payload, cwd, env: {}, deadline })).output);
    };
  return { cwd, engine, userHome, time, agent, tenax: await open(options) };
}
