import * as z from "zod/mini";
import { counter, modelFlag, rowsOf } from "../launcher.ts";
import type { Worker } from "../worker.ts";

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

export const geminiWorker: Worker = {
  program: "gemini",
  reportsDollars: false,

  // --skip-trust holds for one run, and leaves out the folder's own hooks, which an agent could have written.
  start: ({ access, model, commands = [] }) => ({
    args: [
      ...["--skip-trust", "--approval-mode", MODES[access], "-o", "stream-json", ...modelFlag(model)],
      ...(access === "edit" ? commands.map((command) => `--allowed-tools=run_shell_command(${command})`) : []),
    ],
  }),

  follow(line, { text }) {
    const [row] = rowsOf([line], Row);
    // A message comes in pieces, and a tool call ends it.
    if (row?.type !== "result") return row && { text: row.type === "message" ? text + row.content : "" };
    const { error, stats } = row;
    // Its own count of the output leaves the thinking out.
    const spent = stats && { inputTokens: stats.input_tokens, outputTokens: stats.total_tokens - stats.input_tokens };
    return { error: error?.message, spent };
  },
};
