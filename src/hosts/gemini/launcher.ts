import * as z from "zod/mini";
import { counter, type Launcher, modelFlag, rowsOf } from "../launcher.ts";

const Counts = z.object({ tokens: z.object({ prompt: counter(), candidates: counter(), thoughts: counter() }) });
const Result = z.object({
  response: z.optional(z.string()),
  error: z.optional(z.object({ message: z.string() })),
  stats: z.optional(z.object({ models: z.record(z.string(), Counts) })),
});

const SETTINGS = {
  hooksConfig: { enabled: false },
  tools: { core: [] },
  skills: { enabled: false },
  general: { maxAttempts: 1 },
};

export const geminiLauncher: Launcher = {
  program: "gemini",

  launch: async ({ model, instructionsFile }) => ({
    args: ["-e", "none", "--allowed-mcp-server-names", "none", "-o", "json", ...modelFlag(model), "-p", "Answer now."],
    // The scratch folder's settings count only if it is trusted. This trusts it for one run, and saves nothing.
    env: { GEMINI_CLI_TRUST_WORKSPACE: "true", GEMINI_SYSTEM_MD: instructionsFile },
    files: { ".gemini/settings.json": JSON.stringify(SETTINGS) },
  }),

  read(stdout) {
    const [{ response, error, stats } = {}] = rowsOf([stdout.slice(stdout.search(/^\{/m))], Result);
    if (error) return { error: error.message };
    if (response === undefined) return undefined;
    const counts = Object.values(stats?.models ?? {}).map(({ tokens }) => tokens);
    return {
      text: response,
      inputTokens: stats && counts.reduce((sum, { prompt }) => sum + prompt, 0),
      outputTokens: stats && counts.reduce((sum, { candidates, thoughts }) => sum + candidates + thoughts, 0),
    };
  },
};
