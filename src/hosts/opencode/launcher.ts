import * as z from "zod/mini";
import { counter, type Launcher, modelFlag, rowsOf } from "../launcher.ts";

export const Text = z.object({ type: z.literal("text"), part: z.object({ text: z.string() }) });
export const Step = z.object({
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
export const Failure = z.object({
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

export const opencodeLauncher: Launcher = {
  program: "opencode",

  // With a title it makes no second call to think of one.
  launch: async ({ model }) => ({
    args: ["run", "--pure", "--agent", AGENT, "--title", "tenax", "--format", "json", ...modelFlag(model)],
    env: { OPENCODE_DB: ":memory:", OPENCODE_CONFIG_CONTENT: JSON.stringify(CONFIG) },
  }),

  read(stdout) {
    const lines = stdout.split("\n");
    const [failure] = rowsOf(lines, Failure);
    if (failure) return { error: failure.error.data?.message ?? failure.error.name };
    const text = rowsOf(lines, Text).at(-1)?.part.text;
    if (!text) return undefined;
    const steps = rowsOf(lines, Step).map(({ part }) => part.tokens);
    return {
      text,
      inputTokens: steps.reduce((sum, { input, cache }) => sum + input + cache.read + cache.write, 0),
      outputTokens: steps.reduce((sum, { output, reasoning }) => sum + output + reasoning, 0),
    };
  },
};
