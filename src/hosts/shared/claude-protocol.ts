// The hook protocol that Claude Code introduced, for the hosts that have adopted it.
import type { HookEventType } from "../../model/conversation.ts";
import { TenaxError } from "../../model/errors.ts";
import { withoutMachineText } from "../../text/machine-text.ts";
import { type Fields, stringOf } from "../../util/json.ts";
import type { HookProtocol } from "../adapter.ts";

/** By the host's name for the event. A decoder returns undefined for a case that Tenax does not use. */
export type EventDecoders = Record<
  string,
  (payload: Fields) => HookEventType | undefined | Promise<HookEventType | undefined>
>;

export const decodePrompt = ({ prompt }: Fields): HookEventType => ({
  type: "prompt",
  text: withoutMachineText(stringOf(prompt)),
});

/** A session's events under Claude Code's names. The results of tools differ from host to host. */
export const SESSION_EVENTS: EventDecoders = {
  SessionStart: ({ source }) => ({ type: source === "compact" ? "compacted" : "start" }),
  UserPromptSubmit: decodePrompt,
  Stop: ({ last_assistant_message }) => ({ type: "stop", reply: stringOf(last_assistant_message) }),
  SubagentStart: () => ({ type: "subagent" }),
  PreCompact: () => ({ type: "compacting" }),
  SessionEnd: () => ({ type: "end" }),
};

export function claudeProtocol(decoders: EventDecoders): Pick<HookProtocol, "decode" | "encode"> {
  return {
    async decode(payload) {
      const [name, key] = [stringOf(payload.hook_event_name), stringOf(payload.session_id)];
      if (!name || !key)
        throw new TenaxError("invalid_input", "The input is not a JSON object with hook_event_name and session_id.");
      const event = Object.hasOwn(decoders, name) ? await decoders[name]?.(payload) : undefined;
      const [cwd, transcript] = [stringOf(payload.cwd), stringOf(payload.transcript_path)];
      return event && { ...event, name, key, subagent: stringOf(payload.agent_id) || undefined, cwd, transcript };
    },

    // Codex drops an answer that has any key but these.
    encode({ text, notice }, { name }) {
      const answer = {
        ...(text && { hookSpecificOutput: { hookEventName: name, additionalContext: text } }),
        ...(notice && { systemMessage: `Tenax: ${notice}` }),
      };
      return text || notice ? JSON.stringify(answer) : "";
    },
  };
}
