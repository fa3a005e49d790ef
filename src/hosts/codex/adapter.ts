import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { HookEventType } from "../../model/conversation.ts";
import { type Environment, userHome } from "../../providers/system/environment.ts";
import { reportsError } from "../../text/commands.ts";
import { type Fields, stringOf } from "../../util/json.ts";
import type { HostAdapter } from "../adapter.ts";
import { claudeProtocol, SESSION_EVENTS } from "../shared/claude-protocol.ts";
import { eventsOf, readsOf, toolCalls, toolEvent } from "../shared/tool-calls.ts";

export const codexFolder = (env: Environment): string => env.CODEX_HOME || join(userHome(env), ".codex");

/** Hooks call the shell "Bash". Its name in a rollout depends on the client's version. */
export const callOf = toolCalls({
  bash: "shell",
  shell: "shell",
  shell_command: "shell",
  exec_command: "shell",
  apply_patch: "patch",
  update_plan: "todos",
});

async function toolUsed(payload: Fields): Promise<HookEventType> {
  const [call, output] = [callOf(payload.tool_name, payload.tool_input), stringOf(payload.tool_response)];
  if (call.kind !== "shell") return toolEvent(call, { failed: /^Exit code: [1-9]/.test(output), output });
  const { recordOfCall } = await import("./transcript.ts");
  const recorded = await recordOfCall(stringOf(payload.transcript_path), stringOf(payload.tool_use_id));
  // Without the exit code the output may still show a failure, but never that the command passed.
  const events = recorded?.events ?? (reportsError(output) ? eventsOf(call, { failed: true, output }) : []);
  return { type: "tool", events, reads: readsOf({ ...call, input: { ...call.input, workdir: recorded?.folder } }) };
}

function instructionFiles(env: Environment, folders: string[]): string[] {
  const [own, settings] = [codexFolder(env), join(codexFolder(env), "config.toml")];
  // Its built-in memory is off by default, and the files stay when it is switched off again.
  const hasMemory =
    existsSync(settings) && /^\s*(?:features\.)?memories\s*=\s*true\b/m.test(readFileSync(settings, "utf8"));
  return [
    ...[own, ...folders].flatMap((folder) => [join(folder, "AGENTS.md"), join(folder, "AGENTS.override.md")]),
    ...(hasMemory ? [join(own, "memories", "memory_summary.md")] : []),
  ];
}

export const codex = {
  program: "codex",
  folder: codexFolder,
  hooks: { ...claudeProtocol({ ...SESSION_EVENTS, PostToolUse: toolUsed }), maxBytes: 10_000 },
  instructionFiles,
  setup: async () => (await import("./setup.ts")).setup,
  transcripts: async () => (await import("./transcript.ts")).transcripts,
  headless: async () => (await import("./headless.ts")).headless,
} satisfies HostAdapter;
