import * as z from "zod/mini";
import type { Tokens } from "../../model/llm.ts";
import type { AgentMode, AgentOptions, Headless, ModelMode } from "../adapter.ts";
import { counter, matchingRows, modelFlag } from "../shared/cli-output.ts";

const Usage = z.object({
  input_tokens: counter(),
  cache_creation_input_tokens: counter(),
  cache_read_input_tokens: counter(),
  output_tokens: counter(),
});
const Result = z.object({ result: z.string(), is_error: z.optional(z.boolean()), usage: z.optional(Usage) });

function tokensOf(usage: z.output<typeof Usage>): Tokens {
  const inputTokens = usage.input_tokens + usage.cache_creation_input_tokens + usage.cache_read_input_tokens;
  return { inputTokens, outputTokens: usage.output_tokens };
}

const asModel: ModelMode = {
  // --bare would lose a subscription's login, and --json-schema works by offering a tool.
  start: async ({ model, instructionsFile }) => ({
    args: [
      ...["-p", "--safe-mode", "--tools", "", "--strict-mcp-config", "--no-session-persistence"],
      ...["--system-prompt-file", instructionsFile, ...modelFlag(model)],
      // The only format that the user's "verbose" setting leaves as it is.
      ...["--output-format", "stream-json", "--verbose"],
    ],
    // The daemon may have been started from inside a session.
    env: { CLAUDECODE: undefined, CLAUDE_CODE_MAX_RETRIES: "0" },
  }),

  read(stdout) {
    const row = matchingRows(stdout.split("\n"), Result).at(-1);
    if (!row) return undefined;
    const { result, usage } = row;
    return {
      ...(row.is_error ? { error: result } : { text: result }),
      ...(usage && tokensOf(usage)),
    };
  },
};

const AgentResult = z.object({
  type: z.literal("result"),
  subtype: z.string(),
  is_error: z.boolean(),
  result: z.optional(z.string()),
  total_cost_usd: z.number(),
  usage: Usage,
});

function permissions({ access, commands = [] }: AgentOptions): string[] {
  if (access === "all") return ["--dangerously-skip-permissions"];
  const allowed = ["mcp__tenax", "mcp__plugin_tenax_tenax", ...commands.map((command) => `Bash(${command}:*)`)];
  return ["--permission-mode", "acceptEdits", "--allowedTools", ...allowed];
}

const asAgent: AgentMode = {
  reportsDollars: true,

  start: (options) => ({
    args: [
      ...["-p", ...permissions(options), "--output-format", "stream-json", "--verbose", ...modelFlag(options.model)],
      ...(options.budget === undefined ? [] : ["--max-budget-usd", String(options.budget)]),
    ],
    // It refuses to start inside another session.
    env: { CLAUDECODE: undefined },
  }),

  read(line) {
    const [row] = matchingRows([line], AgentResult);
    if (!row) return undefined;
    const spent = { ...tokensOf(row.usage), dollars: row.total_cost_usd };
    return row.is_error ? { spent, error: row.result ?? row.subtype } : { spent, text: row.result ?? "" };
  },
};

export const headless: Headless = { model: asModel, agent: asAgent };
