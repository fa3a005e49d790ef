// pi has no command hooks. Its events come from Tenax's extension, in integrations/pi.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Environment, userHome } from "../../providers/system/environment.ts";
import { type Fields, fieldsOf, textsOf } from "../../util/json.ts";
import type { HookProtocol, HostAdapter } from "../adapter.ts";
import { claudeProtocol, SESSION_EVENTS } from "../shared/claude-protocol.ts";
import { type ToolCall, type ToolResult, toolCalls, toolEvent } from "../shared/tool-calls.ts";

export const piFolder = (env: Environment): string => env.PI_CODING_AGENT_DIR || join(userHome(env), ".pi", "agent");

/** In each folder pi reads only the first of these that exists. */
const INSTRUCTION_NAMES = ["AGENTS.override.md", "AGENTS.md", "CLAUDE.md"];

/** With those of OpenClaw, which has pi's messages. */
export const callOf = toolCalls({
  bash: "shell",
  powershell: "shell",
  exec: "shell",
  read: "read",
  edit: "edit",
  write: "edit",
  apply_patch: "patch",
});

/** A command that ended without an exit code was refused, timed out or runs in the background. */
export function resultOf({ kind }: ToolCall, { content, isError, details }: Fields): ToolResult | undefined {
  const output = textsOf(content).join("\n");
  if (kind !== "shell") return { failed: isError === true, output };
  const { status = "completed", exitCode } = fieldsOf(details);
  const ending = output.search(/^\(?Command exited with code \d+\)?$/m);
  if (ending >= 0 && (isError || exitCode)) return { failed: true, output: output.slice(0, ending) };
  return isError || exitCode || status !== "completed" ? undefined : { failed: false, output };
}

export const hooks: HookProtocol = {
  ...claudeProtocol({
    ...SESSION_EVENTS,
    PostToolUse({ tool_name, tool_input, tool_response }) {
      const call = callOf(tool_name, tool_input);
      return toolEvent(call, resultOf(call, fieldsOf(tool_response)));
    },
  }),
  maxBytes: 200_000,
};

export const pi = {
  program: "pi",
  folder: piFolder,
  hooks,
  instructionFiles: (env, folders) =>
    [piFolder(env), ...folders].flatMap(
      (folder) => INSTRUCTION_NAMES.map((name) => join(folder, name)).find(existsSync) ?? [],
    ),
  setup: async () => (await import("./setup.ts")).setup,
  transcripts: async () => (await import("./transcript.ts")).transcripts,
} satisfies HostAdapter;
