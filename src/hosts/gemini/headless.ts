import * as z from "zod/mini";
import type { AgentMode, Headless, ModelMode } from "../adapter.ts";
import { counter, matchingRows, modelFlag } from "../shared/cli-output.ts";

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

const asModel: ModelMode = {
  start: async ({ model, instructionsFile }) => ({
    args: ["-e", "none", "--allowed-mcp-server-names", "none", "-o", "json", ...modelFlag(model), "-p", "Answer now."],
    // The scratch folder's settings count only if it is trusted. This trusts it for one run, and saves nothing.
    env: { GEMINI_CLI_TRUST_WORKSPACE: "true", GEMINI_SYSTEM_MD: instructionsFile },
    files: { ".gemini/settings.json": JSON.stringify(SETTINGS) },
  }),

  read(stdout) {
    const [{ response, error, stats } = {}] = matchingRows([stdout.slice(stdout.search(/^\{/m))], Result);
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

const Row = z.union([
  z.object({ type: z.literal("message"), role: z.literal("assistant"), content: z.string() }),
  z.object({ type: z.literal("tool_use") }),
  z.object({
    type: z.literal("result"),
    error: z.optional(z.object({ message: z.string() })),
    stats: z.optional(z.object({ total_tokens: counter(), input_tokens: counter() })),
  }),
]);

const MODES = { edit: "auto_edit", all: "yolo" };

const asAgent: AgentMode = {
  reportsDollars: false,

  // --skip-trust holds for one run, and leaves out the folder's own hooks, which an agent could have written.
  start: ({ access, model, commands = [] }) => ({
    args: [
      ...["--skip-trust", "--approval-mode", MODES[access], "-o", "stream-json", ...modelFlag(model)],
      ...(access === "edit" ? commands.map((command) => `--allowed-tools=run_shell_command(${command})`) : []),
    ],
  }),

  read(line, { text }) {
    const [row] = matchingRows([line], Row);
    // A message comes in pieces, and a tool call ends it.
    if (row?.type !== "result") return row && { text: row.type === "message" ? text + row.content : "" };
    const { error, stats } = row;
    // Its own count of the output leaves the thinking out.
    const spent = stats && { inputTokens: stats.input_tokens, outputTokens: stats.total_tokens - stats.input_tokens };
    return { error: error?.message, spent };
  },
};

export const headless: Headless = { model: asModel, agent: asAgent };
