import * as z from "zod/mini";
import type { Tokens } from "../../model/llm.ts";
import { counter, type Launcher, modelFlag, rowsOf } from "../launcher.ts";

export const Usage = z.object({
  input_tokens: counter(),
  cache_creation_input_tokens: counter(),
  cache_read_input_tokens: counter(),
  output_tokens: counter(),
});
const Result = z.object({ result: z.string(), is_error: z.optional(z.boolean()), usage: z.optional(Usage) });

export function tokensOf(usage: z.output<typeof Usage>): Tokens {
  const inputTokens = usage.input_tokens + usage.cache_creation_input_tokens + usage.cache_read_input_tokens;
  return { inputTokens, outputTokens: usage.output_tokens };
}

export const claudeLauncher: Launcher = {
  program: "claude",

  // --bare would lose a subscription's login, and --json-schema works by offering a tool.
  launch: async ({ model, instructionsFile }) => ({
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
    const row = rowsOf(stdout.split("\n"), Result).at(-1);
    if (!row) return undefined;
    const { result, usage } = row;
    return {
      ...(row.is_error ? { error: result } : { text: result }),
      ...(usage && tokensOf(usage)),
    };
  },
};
