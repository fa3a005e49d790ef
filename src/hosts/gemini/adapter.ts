import { join } from "node:path";
import { type Environment, userHome } from "../../providers/system/environment.ts";
import { fieldsOf, stringOf, textsOf } from "../../util/json.ts";
import type { HostAdapter } from "../adapter.ts";
import { claudeProtocol, decodePrompt, type EventDecoders } from "../shared/claude-protocol.ts";
import { eventsOf, type ToolResult, toolCalls } from "../shared/tool-calls.ts";

export const geminiFolder = (env: Environment): string => join(env.GEMINI_CLI_HOME || userHome(env), ".gemini");

export const callOf = toolCalls({
  run_shell_command: "shell",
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
  AfterTool({ tool_name, tool_input, tool_response }) {
    const { llmContent, error } = fieldsOf(tool_response);
    const result = resultOf(textsOf(llmContent).join("\n"));
    return error && !result.failed
      ? undefined
      : { type: "tool", events: eventsOf(callOf(tool_name, tool_input), result) };
  },
  AfterAgent: ({ prompt_response }) => ({ type: "stop", reply: stringOf(prompt_response) }),
  // "auto" comes before every call of the model, whether or not it compresses.
  PreCompress: ({ trigger }) => (trigger === "manual" ? { type: "compacted" } : undefined),
  SessionEnd: () => ({ type: "end" }),
};

export const gemini = {
  program: "gemini",
  folder: geminiFolder,
  hooks: {
    ...claudeProtocol(EVENTS),
    maxBytes: 200_000,
    // Run headless, it puts text from SessionStart into the prompt, and drops that whole prompt on a resume.
    contextWithPrompt: true,
  },
  instructionFiles: (env, folders) => [geminiFolder(env), ...folders].map((folder) => join(folder, "GEMINI.md")),
  setup: async () => (await import("./setup.ts")).setup,
  transcripts: async () => (await import("./transcript.ts")).transcripts,
  headless: async () => (await import("./headless.ts")).headless,
} satisfies HostAdapter;
