import * as z from "zod/mini";
import { modelFlag, rowsOf } from "../launcher.ts";
import type { Leave, Worker } from "../worker.ts";
import { tokensOf, Usage } from "./launcher.ts";

const Result = z.object({
  type: z.literal("result"),
  subtype: z.string(),
  is_error: z.boolean(),
  result: z.optional(z.string()),
  total_cost_usd: z.number(),
  usage: Usage,
});

function permissions({ access, commands = [] }: Leave): string[] {
  if (access === "all") return ["--dangerously-skip-permissions"];
  const allowed = ["mcp__tenax", "mcp__plugin_tenax_tenax", ...commands.map((command) => `Bash(${command}:*)`)];
  return ["--permission-mode", "acceptEdits", "--allowedTools", ...allowed];
}

export const claudeWorker: Worker = {
  program: "claude",
  reportsDollars: true,

  start: (leave) => ({
    args: [
      ...["-p", ...permissions(leave), "--output-format", "stream-json", "--verbose", ...modelFlag(leave.model)],
      ...(leave.budget === undefined ? [] : ["--max-budget-usd", String(leave.budget)]),
    ],
    // It refuses to start inside another session.
    env: { CLAUDECODE: undefined },
  }),

  follow(line) {
    const [row] = rowsOf([line], Result);
    if (!row) return undefined;
    const spent = { ...tokensOf(row.usage), dollars: row.total_cost_usd };
    return row.is_error ? { spent, error: row.result ?? row.subtype } : { spent, text: row.result ?? "" };
  },
};
