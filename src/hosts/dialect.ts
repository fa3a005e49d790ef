// How a host speaks in its hooks, and what it tells its model by itself.
import type { HookEventType } from "../model/conversation.ts";
import type { Environment } from "../providers/system/environment.ts";
import { withoutMachineText } from "../text/machine-text.ts";
import { type Fields, fieldsOf, stringOf } from "../util/json.ts";
import type { ToolCall } from "./tool-calls.ts";

export interface HookDialect {
  /** By the host's name for the event. Undefined for an occasion that Tenax has no use for. */
  events: Record<string, (payload: Fields) => HookEventType | undefined | Promise<HookEventType>>;
  /** The most that the host passes on whole. */
  mostBytes: number;
  /** Set when text given at a session's start does harm, and has to wait for the first prompt. */
  contextWithPrompt?: true;
  /** The instruction files that the host reads, given the folders from the working one up. They need not exist. */
  instructionFiles(env: Environment, folders: string[], transcript: string | null): string[];
}

export const prompted = ({ prompt }: Fields): HookEventType => ({
  type: "prompt",
  text: withoutMachineText(stringOf(prompt)),
});

export function callOf({ tool_name, tool_input }: Fields): ToolCall {
  return { name: stringOf(tool_name), input: fieldsOf(tool_input) };
}

/** Claude Code's events, which Codex and our OpenCode plugin have taken over. */
export const COMMON_EVENTS: HookDialect["events"] = {
  SessionStart: ({ source }) => ({ type: source === "compact" ? "compacted" : "start" }),
  UserPromptSubmit: prompted,
  Stop: ({ last_assistant_message }) => ({ type: "stop", reply: stringOf(last_assistant_message) }),
  PreCompact: () => ({ type: "compacting" }),
  SessionEnd: () => ({ type: "end" }),
};
