import { modelFlag, rowsOf } from "../launcher.ts";
import type { Worker } from "../worker.ts";
import { Completion, Failure, Message } from "./launcher.ts";

const PERMISSIONS = {
  edit: ["-s", "workspace-write"],
  all: ["--dangerously-bypass-approvals-and-sandbox"],
};

export const codexWorker: Worker = {
  program: "codex",
  reportsDollars: false,

  start: ({ access, model }) => ({ args: ["exec", "--json", ...PERMISSIONS[access], ...modelFlag(model)] }),

  follow(line) {
    const [[message], [failure], [end]] = [
      rowsOf([line], Message),
      rowsOf([line], Failure),
      rowsOf([line], Completion),
    ];
    if (message) return { text: message.item.text };
    if (failure) return { error: failure.error.message };
    return end && { spent: { inputTokens: end.usage.input_tokens, outputTokens: end.usage.output_tokens } };
  },
};
