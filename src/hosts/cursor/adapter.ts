// Cursor's editor and CLI. They are captured from their hooks, which say more than their transcripts do.
import { join } from "node:path";
import type { HookEventType } from "../../model/conversation.ts";
import { type Environment, userHome } from "../../providers/system/environment.ts";
import { filesBelow } from "../../providers/system/folders.ts";
import { type Fields, parseFields, stringOf, stringsIn } from "../../util/json.ts";
import type { HookProtocol, HostAdapter } from "../adapter.ts";
import { claudeProtocol, decodePrompt } from "../shared/claude-protocol.ts";
import { toolCalls, toolEvent } from "../shared/tool-calls.ts";

export const cursorFolder = (env: Environment): string => join(userHome(env), ".cursor");

export const callOf = toolCalls({ shell: "shell", read: "read", write: "edit", strreplace: "edit" });

/** A command that runs in the background has no exit code. */
function toolSucceeded({ tool_name, tool_input, tool_output }: Fields): HookEventType {
  const [call, { exitCode, ...printed }] = [callOf(tool_name, tool_input), parseFields(tool_output) ?? {}];
  const hasEnded = call.kind !== "shell" || typeof exitCode === "number";
  return toolEvent(call, hasEnded ? { failed: Boolean(exitCode), output: stringsIn(printed).join("\n") } : undefined);
}

/** The other kinds of failure are a timeout and a refusal. */
function toolFailed({
  tool_name,
  tool_input,
  error_message,
  failure_type = "error",
  is_interrupt,
}: Fields): HookEventType | undefined {
  if (is_interrupt || failure_type !== "error") return undefined;
  return toolEvent(callOf(tool_name, tool_input), { failed: true, output: stringOf(error_message) });
}

const protocol = claudeProtocol({
  sessionStart: () => ({ type: "start" }),
  beforeSubmitPrompt: decodePrompt,
  postToolUse: toolSucceeded,
  postToolUseFailure: toolFailed,
  afterAgentResponse: ({ text }) => ({ type: "stop", reply: stringOf(text) }),
  stop: () => ({ type: "stop", reply: "" }),
  preCompact: () => ({ type: "compacting" }),
  sessionEnd: () => ({ type: "end" }),
});

const hooks: HookProtocol = {
  decode: (payload) =>
    protocol.decode({
      ...payload,
      session_id: payload.conversation_id ?? payload.session_id,
      // On Windows a root is written as in a URI: /c:/code/shop.
      cwd: stringsIn(payload.workspace_roots)[0]?.replace(/^\/(?=[a-z]:)/i, ""),
      transcript_path: undefined,
    }),
  encode: ({ text }, { type }) =>
    text && JSON.stringify({ ...(type === "prompt" && { continue: true }), additional_context: text }),
  sentToClaudeHook: ({ cursor_version }) => cursor_version !== undefined,
  maxBytes: 10_000,
  replacesTranscript: true,
};

export const cursor = {
  program: "cursor",
  folder: cursorFolder,
  hooks,
  instructionFiles: (_, folders) =>
    folders.flatMap((folder) => [
      ...["AGENTS.md", "CLAUDE.md", ".cursorrules"].map((name) => join(folder, name)),
      ...filesBelow(join(folder, ".cursor", "rules"), 0, /\.mdc?$/),
    ]),
  setup: async () => (await import("./setup.ts")).setup,
  transcripts: async () => (await import("./transcript.ts")).transcripts,
} satisfies HostAdapter;
