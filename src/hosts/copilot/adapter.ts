// GitHub Copilot CLI, and Copilot in VS Code, which reads the same file of hooks. Registered under Claude Code's names,
// events have nearly that protocol's fields.
import { join } from "node:path";
import type { HookEventType } from "../../model/conversation.ts";
import { type Environment, userHome } from "../../providers/system/environment.ts";
import { filesBelow } from "../../providers/system/folders.ts";
import { type Fields, fieldsOf, stringOf } from "../../util/json.ts";
import type { HookProtocol, HostAdapter } from "../adapter.ts";
import { claudeProtocol, SESSION_EVENTS } from "../shared/claude-protocol.ts";
import { type ToolCall, type ToolKind, type ToolResult, toolCalls, toolEvent } from "../shared/tool-calls.ts";

export const copilotFolder = (env: Environment): string => env.COPILOT_HOME || join(userHome(env), ".copilot");

/** The CLI's own names, which its transcripts have, and Claude Code's, which its hooks have. */
export const CLI_TOOLS: Record<string, ToolKind> = {
  bash: "shell",
  powershell: "shell",
  view: "read",
  read: "read",
  edit: "edit",
  create: "edit",
  write: "edit",
  apply_patch: "patch",
};

const namedCall = toolCalls({
  ...CLI_TOOLS,
  // VS Code's.
  read_file: "read",
  create_file: "edit",
  replace_string_in_file: "edit",
});

/** A patch is bare text, and in a hook its tool is called Edit. */
export function callOf(name: unknown, input: unknown): ToolCall {
  return stringOf(input).startsWith("*** Begin Patch") ? namedCall("apply_patch", { input }) : namedCall(name, input);
}

/** A command that fails is a tool that succeeded. Without the closing line it is still running. */
export function resultOf({ kind }: ToolCall, output: string): ToolResult | undefined {
  if (kind !== "shell") return { failed: false, output };
  const ending = [...output.matchAll(/^<[^<>\n]*\bwith exit code (-?\d+)>$/gm)].at(-1);
  return ending && { failed: ending[1] !== "0", output: output.slice(0, ending.index) };
}

function toolUsed({ tool_name, tool_input, tool_result }: Fields): HookEventType {
  const call = callOf(tool_name, tool_input);
  return toolEvent(call, resultOf(call, stringOf(fieldsOf(tool_result).text_result_for_llm)));
}

const protocol = claudeProtocol({ ...SESSION_EVENTS, PostToolUse: toolUsed });

const hooks: HookProtocol = {
  decode: (payload) =>
    protocol.decode({
      ...payload,
      // The CLI sends this one event without its name.
      hook_event_name: payload.hook_event_name ?? (payload.agentName && "SubagentStart"),
      // A sub-agent's events have its own id as the session's.
      session_id: payload.parent_agent_id ?? payload.session_id ?? payload.sessionId,
    }),
  // The CLI reads only the first key, and VS Code only the second.
  encode: ({ text }, { name }) =>
    text &&
    JSON.stringify({ additionalContext: text, hookSpecificOutput: { hookEventName: name, additionalContext: text } }),
  // Claude Code names a transcript of its own in every event.
  sentToClaudeHook: ({ timestamp, transcript_path: path }) =>
    timestamp !== undefined && (!path || /[\\/]events\.jsonl$|copilot-chat[\\/]/.test(stringOf(path))),
  maxBytes: 10_000,
};

export const copilot = {
  program: "copilot",
  folder: copilotFolder,
  hooks,
  instructionFiles: (env, folders) => [
    join(copilotFolder(env), "copilot-instructions.md"),
    ...folders.flatMap((folder) => filesBelow(join(folder, ".github", "instructions"), 0, /\.instructions\.md$/)),
    ...folders.flatMap((folder) =>
      [".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md"].map((name) => join(folder, name)),
    ),
  ],
  setup: async () => (await import("./setup.ts")).setup,
  transcripts: async () => (await import("./transcript.ts")).transcripts,
} satisfies HostAdapter;
