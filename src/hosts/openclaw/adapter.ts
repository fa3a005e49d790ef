// OpenClaw's events come from Tenax's plugin, in integrations/openclaw. Its messages and tools are those of pi.
import { join } from "node:path";
import { type Environment, userHome } from "../../providers/system/environment.ts";
import type { HostAdapter } from "../adapter.ts";
import { hooks } from "../pi/adapter.ts";

export const openclawFolder = (env: Environment): string =>
  env.OPENCLAW_STATE_DIR || join(env.OPENCLAW_HOME || userHome(env), ".openclaw");

/** The last two are its built-in memory. */
const WORKSPACE_FILES = ["AGENTS.md", "SOUL.md", "IDENTITY.md", "USER.md", "MEMORY.md"];

export const openclaw = {
  program: "openclaw",
  folder: openclawFolder,
  hooks,
  instructionFiles: (_, [workspace]) => (workspace ? WORKSPACE_FILES.map((name) => join(workspace, name)) : []),
  setup: async () => (await import("./setup.ts")).setup,
  transcripts: async () => (await import("./transcript.ts")).transcripts,
} satisfies HostAdapter;
