import * as z from "zod/mini";
import type { AgentMode, AgentOptions, Headless, ModelMode } from "../adapter.ts";
import { counter, matchingRows, modelFlag } from "../shared/cli-output.ts";

const Text = z.object({ type: z.literal("text"), part: z.object({ text: z.string() }) });
const Step = z.object({
  part: z.object({
    cost: counter(),
    tokens: z.object({
      input: counter(),
      output: counter(),
      reasoning: counter(),
      cache: z.object({ read: counter(), write: counter() }),
    }),
  }),
});
const Failure = z.object({
  error: z.object({ name: z.string(), data: z.optional(z.object({ message: z.optional(z.string()) })) }),
});

const AGENT = "tenax-curator";

/** An agent of its own, since one of the user's may have permissions that beat the general ones. */
const CONFIG = {
  share: "disabled",
  snapshot: false,
  mcp: { tenax: { enabled: false } },
  permission: { "*": "deny" },
  agent: { [AGENT]: { mode: "primary", prompt: "{file:./instructions.md}", permission: { "*": "deny" } } },
};

const asModel: ModelMode = {
  // With a title it makes no second call to think of one.
  start: async ({ model }) => ({
    args: ["run", "--pure", "--agent", AGENT, "--title", "tenax", "--format", "json", ...modelFlag(model)],
    env: { OPENCODE_DB: ":memory:", OPENCODE_CONFIG_CONTENT: JSON.stringify(CONFIG) },
  }),

  read(stdout) {
    const lines = stdout.split("\n");
    const [failure] = matchingRows(lines, Failure);
    if (failure) return { error: failure.error.data?.message ?? failure.error.name };
    const text = matchingRows(lines, Text).at(-1)?.part.text;
    if (!text) return undefined;
    const steps = matchingRows(lines, Step).map(({ part }) => part.tokens);
    return {
      text,
      inputTokens: steps.reduce((sum, { input, cache }) => sum + input + cache.read + cache.write, 0),
      outputTokens: steps.reduce((sum, { output, reasoning }) => sum + output + reasoning, 0),
    };
  },
};

/** Left to itself OpenCode runs any command. The last rule that matches counts. */
function permissions({ commands = [] }: AgentOptions): object {
  return { bash: { "*": "deny", ...Object.fromEntries(commands.map((command) => [`${command} *`, "allow"])) } };
}

const asAgent: AgentMode = {
  reportsDollars: true,
  reportsSteps: true,

  start(options) {
    const args = ["run", "--format", "json", ...modelFlag(options.model)];
    if (options.access === "all") return { args: [...args, "--auto"] };
    return { args, env: { OPENCODE_PERMISSION: JSON.stringify(permissions(options)) } };
  },

  read(line, { spent: { inputTokens, outputTokens, dollars = 0 } = { inputTokens: 0, outputTokens: 0 } }) {
    const [[text], [failure], [step]] = [
      matchingRows([line], Text),
      matchingRows([line], Failure),
      matchingRows([line], Step),
    ];
    if (text) return { text: text.part.text };
    if (failure) return { error: failure.error.data?.message ?? failure.error.name };
    if (!step) return undefined;
    const { input, output, reasoning, cache } = step.part.tokens;
    return {
      spent: {
        inputTokens: inputTokens + input + cache.read + cache.write,
        outputTokens: outputTokens + output + reasoning,
        // It gives 0 for a model whose price it does not know.
        dollars: dollars + step.part.cost || undefined,
      },
    };
  },
};

export const headless: Headless = { model: asModel, agent: asAgent };
