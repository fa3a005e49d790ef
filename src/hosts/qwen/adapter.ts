// Qwen Code has Claude Code's events, and the tools of Gemini CLI, from which it derives.
import { dirname, join } from "node:path";
import { type Environment, userHome } from "../../providers/system/environment.ts";
import { fieldsOf, stringOf, textsOf } from "../../util/json.ts";
import type { HostAdapter } from "../adapter.ts";
import { resultOf as resultInGemini } from "../gemini/adapter.ts";
import { claudeProtocol, decodePrompt, SESSION_EVENTS } from "../shared/claude-protocol.ts";
import { type ToolCall, type ToolResult, toolCalls, toolEvent } from "../shared/tool-calls.ts";

export const qwenFolder = (env: Environment): string => env.QWEN_HOME || join(userHome(env), ".qwen");

export const callOf = toolCalls({
  run_shell_command: "shell",
  read_file: "read",
  edit: "edit",
  write_file: "edit",
  notebook_edit: "edit",
  todo_write: "todos",
});

/** A command has no exit code when it was refused, timed out or runs in the background. */
export function resultOf({ kind }: ToolCall, output: string, failed: boolean): ToolResult | undefined {
  if (kind !== "shell") return { failed, output };
  return /^Exit Code: \d/m.test(output) ? resultInGemini(output) : undefined;
}

const protocol = claudeProtocol({
  ...SESSION_EVENTS,
  // It also fires after each tool, and for scheduled prompts. Only this field says that a person typed it.
  UserPromptSubmit: ({ submitted_prompt: prompt }) => (prompt ? decodePrompt({ prompt }) : undefined),
  PostToolUse({ tool_name, tool_input, tool_response }) {
    const call = callOf(tool_name, tool_input);
    return toolEvent(call, resultOf(call, textsOf(fieldsOf(tool_response).llmContent).join("\n"), false));
  },
  PostToolUseFailure({ tool_name, tool_input, error }) {
    const call = callOf(tool_name, tool_input);
    return toolEvent(call, resultOf(call, stringOf(error), true));
  },
});

export const qwen = {
  program: "qwen",
  folder: qwenFolder,
  hooks: { ...protocol, maxBytes: 10_000 },
  instructionFiles: (env, folders, transcript) => [
    ...[qwenFolder(env), ...folders].flatMap((folder) => [join(folder, "QWEN.md"), join(folder, "AGENTS.md")]),
    ...folders.map((folder) => join(folder, ".qwen", "QWEN.local.md")),
    // Its built-in memory, of the user and of the project.
    join(qwenFolder(env), "memories", "MEMORY.md"),
    ...(transcript ? [join(dirname(transcript), "..", "memory", "MEMORY.md")] : []),
  ],
  setup: async () => (await import("./setup.ts")).setup,
  transcripts: async () => (await import("./transcript.ts")).transcripts,
} satisfies HostAdapter;
