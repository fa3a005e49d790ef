import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { HookEventType, TranscriptEvent } from "../../model/conversation.ts";
import { type Environment, userHome } from "../../providers/system/environment.ts";
import { absolute, filesBelow } from "../../providers/system/folders.ts";
import { type Fields, fieldsOf, parseFields, stringOf } from "../../util/json.ts";
import type { HostAdapter } from "../adapter.ts";
import { claudeProtocol, SESSION_EVENTS } from "../shared/claude-protocol.ts";
import { type ToolCall, toolCalls, toolEvent } from "../shared/tool-calls.ts";

export const claudeFolder = (env: Environment): string => env.CLAUDE_CONFIG_DIR || join(userHome(env), ".claude");

export const callOf = toolCalls({
  bash: "shell",
  powershell: "shell",
  read: "read",
  edit: "edit",
  multiedit: "edit",
  write: "edit",
  notebookedit: "edit",
  todowrite: "todos",
});

/** The task list's tools. `response` is the structured result, which holds a new task's id. */
export function taskEvents({ name, input }: ToolCall, response: unknown): TranscriptEvent[] {
  const id = stringOf(
    name === "TaskCreate" ? fieldsOf(fieldsOf(response).task).id : name === "TaskUpdate" && input.taskId,
  );
  const isOpen = input.status === undefined ? undefined : input.status === "pending" || input.status === "in_progress";
  return id ? [{ kind: "task", id, subject: stringOf(input.subject) || undefined, isOpen }] : [];
}

/** A command that was moved to the background, by the agent, the user or its time limit, has no outcome yet. */
export function isUnfinished({ input }: ToolCall, response: unknown): boolean {
  return Boolean(input.run_in_background || fieldsOf(response).backgroundTaskId);
}

function toolSucceeded({ tool_name, tool_input, tool_response }: Fields): HookEventType | undefined {
  const [call, { stdout, stderr, interrupted }] = [callOf(tool_name, tool_input), fieldsOf(tool_response)];
  if (interrupted || isUnfinished(call, tool_response)) return undefined;
  if (!call.kind) return { type: "tool", events: taskEvents(call, tool_response) };
  return toolEvent(call, { failed: false, output: `${stringOf(stdout)}\n${stringOf(stderr)}` });
}

function toolFailed({ tool_name, tool_input, error, is_interrupt }: Fields): HookEventType | undefined {
  return is_interrupt ? undefined : toolEvent(callOf(tool_name, tool_input), { failed: true, output: stringOf(error) });
}

/** Where Claude Code keeps its built-in memory of the project: beside the transcripts, unless a setting moves it. */
function memoryFolder(env: Environment, folders: string[], transcript: string | null): string | undefined {
  const strongestFirst = [
    ...folders.flatMap((folder) =>
      ["settings.local.json", "settings.json"].map((name) => join(folder, ".claude", name)),
    ),
    join(claudeFolder(env), "settings.json"),
  ];
  for (const path of strongestFirst.filter(existsSync)) {
    const moved = stringOf(parseFields(readFileSync(path, "utf8"))?.autoMemoryDirectory);
    if (moved)
      return absolute(
        moved.replace(/^~(?=[\\/])/, () => userHome(env)),
        dirname(path),
      );
  }
  return transcript ? join(dirname(transcript), "memory") : undefined;
}

/** AGENTS.md is read only in a project that has no CLAUDE.md. */
function instructionFiles(env: Environment, folders: string[], transcript: string | null): string[] {
  const claude = claudeFolder(env);
  const names = ["CLAUDE.md", "CLAUDE.local.md", join(".claude", "CLAUDE.md")];
  const own = folders.flatMap((folder) => names.map((name) => join(folder, name))).filter(existsSync);
  const isInProject = (path: string): boolean => dirname(path) !== claude;
  const memory = memoryFolder(env, folders, transcript);
  return [
    join(claude, "CLAUDE.md"),
    ...(own.some(isInProject) ? own : folders.map((folder) => join(folder, "AGENTS.md"))),
    ...[claude, ...folders.map((folder) => join(folder, ".claude"))].flatMap((folder) =>
      filesBelow(join(folder, "rules"), 0, /\.md$/),
    ),
    ...(memory ? [join(memory, "MEMORY.md")] : []),
  ];
}

export const claudeCode = {
  program: "claude",
  folder: claudeFolder,
  hooks: {
    ...claudeProtocol({ ...SESSION_EVENTS, PostToolUse: toolSucceeded, PostToolUseFailure: toolFailed }),
    maxBytes: 10_000,
  },
  instructionFiles,
  setup: async () => (await import("./setup.ts")).setup,
  transcripts: async () => (await import("./transcript.ts")).transcripts,
  headless: async () => (await import("./headless.ts")).headless,
} satisfies HostAdapter;
