import { modelFlag, rowsOf } from "../launcher.ts";
import type { Leave, Worker } from "../worker.ts";
import { Failure, Step, Text } from "./launcher.ts";

/** Left to itself OpenCode runs any command. The last rule that matches counts. */
function permissions({ commands = [] }: Leave): object {
  return { bash: { "*": "deny", ...Object.fromEntries(commands.map((command) => [`${command} *`, "allow"])) } };
}

export const opencodeWorker: Worker = {
  program: "opencode",
  reportsDollars: true,
  reportsSteps: true,

  start(leave) {
    const args = ["run", "--format", "json", ...modelFlag(leave.model)];
    if (leave.access === "all") return { args: [...args, "--auto"] };
    return { args, env: { OPENCODE_PERMISSION: JSON.stringify(permissions(leave)) } };
  },

  follow(line, { spent: { inputTokens, outputTokens, dollars = 0 } = { inputTokens: 0, outputTokens: 0 } }) {
    const [[text], [failure], [step]] = [rowsOf([line], Text), rowsOf([line], Failure), rowsOf([line], Step)];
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
