import { dirname, join } from "node:path";
import type { HookEvent } from "../../model/conversation.ts";
import { type Environment, userHome } from "../../providers/system/environment.ts";
import { fieldsOf, stringOf, textsOf } from "../../util/json.ts";
import type { HookAnswer, HostAdapter } from "../adapter.ts";
import { claudeProtocol, decodePrompt, type EventDecoders } from "../shared/claude-protocol.ts";
import { type ToolResult, toolCalls, toolEvent } from "../shared/tool-calls.ts";

export const geminiFolder = (env: Environment): string => join(env.GEMINI_CLI_HOME || userHome(env), ".gemini");

export const DELEGATING_TOOL = "invoke_agent";

export const callOf = toolCalls({
  run_shell_command: "shell",
  read_file: "read",
  replace: "edit",
  write_file: "edit",
  write_todos: "todos",
});

/** A failed command shows only as a line of its result. */
export function resultOf(text: string): ToolResult {
  const own = text.split("<hook_context>", 1)[0] ?? "";
  const output = own.replace(
    /<\/?untrusted_context>|^(?:Output|Stdout|Stderr): |^(?:Command|Directory|Signal|Background PIDs): .*|^Error: \(none\)/gm,
    "",
  );
  return { failed: /^Exit Code: [1-9]/m.test(own), output };
}

const EVENTS: EventDecoders = {
  SessionStart: () => ({ type: "start" }),
  BeforeAgent: decodePrompt,
  // There is no event for a sub-agent's start, but a tool starts it.
  BeforeTool: ({ tool_name, tool_input }) =>
    tool_name === DELEGATING_TOOL ? { type: "subagent", call: fieldsOf(tool_input) } : undefined,
  AfterTool({ tool_name, tool_input, tool_response }) {
    if (tool_name === DELEGATING_TOOL) return { type: "subagent-end" };
    const { llmContent, error } = fieldsOf(tool_response);
    const result = resultOf(textsOf(llmContent).join("\n"));
    return error && !result.failed ? undefined : toolEvent(callOf(tool_name, tool_input), result);
  },
  AfterAgent: ({ prompt_response }) => ({ type: "stop", reply: stringOf(prompt_response) }),
  // "auto" comes before every call of the model, whether or not it compresses.
  PreCompress: ({ trigger }) => (trigger === "manual" ? { type: "compacted" } : undefined),
  SessionEnd: () => ({ type: "end" }),
};

const protocol = claudeProtocol(EVENTS);

/** BeforeTool cannot add context, but can replace the tool's input, which holds the sub-agent's prompt. */
function encode(answer: HookAnswer, event: HookEvent): string {
  if (event.type !== "subagent" || !answer.text) return protocol.encode(answer, event);
  const tool_input = { ...event.call, prompt: `${stringOf(event.call?.prompt)}\n\n${answer.text}` };
  return JSON.stringify({ hookSpecificOutput: { hookEventName: event.name, tool_input } });
}

export const gemini = {
  program: "gemini",
  folder: geminiFolder,
  hooks: {
    decode: protocol.decode,
    encode,
    maxBytes: 200_000,
    // Run headless, it puts text from SessionStart into the prompt, and drops that whole prompt on a resume.
    contextWithPrompt: true,
  },
  instructionFiles: (env, folders, transcript) => [
    ...[geminiFolder(env), ...folders].map((folder) => join(folder, "GEMINI.md")),
    // Its built-in memory of the project lies beside the folder of chats.
    ...(transcript ? [join(dirname(transcript), "..", "memory", "MEMORY.md")] : []),
  ],
  setup: async () => (await import("./setup.ts")).setup,
  transcripts: async () => (await import("./transcript.ts")).transcripts,
  headless: async () => (await import("./headless.ts")).headless,
} satisfies HostAdapter;
