import { join } from "node:path";
import type { TranscriptEvent } from "../../model/conversation.ts";
import { filesBelow } from "../../providers/system/folders.ts";
import { type Fields, fieldsOf, stringOf } from "../../util/json.ts";
import type { TranscriptReader } from "../adapter.ts";
import { eventsOf, messageEvents, type ToolCall } from "../shared/tool-calls.ts";
import { describeRows, OpenCalls, type RowFormat, type RowParser, readRows } from "../shared/transcript-files.ts";
import { callOf, copilotFolder, resultOf } from "./adapter.ts";

function parser(): RowParser {
  const calls = new OpenCalls<ToolCall>();
  const take = ({ type, id, agentId, data: unread }: Fields, offset: number): TranscriptEvent[] => {
    const data = fieldsOf(unread);
    // Sub-agents write to the same file.
    if (agentId || data.parentToolCallId) return [];
    switch (type) {
      case "user.message": {
        // A skill's text, a notice and another agent's message each name their source.
        const { source = "user", isAutopilotContinuation, delivery = "idle" } = data;
        if (source !== "user" || isAutopilotContinuation) return [];
        if (delivery === "idle") calls.abandon();
        return messageEvents("user", data.content, stringOf(id));
      }
      case "assistant.message":
        return messageEvents("assistant", data.content, stringOf(id));
      case "tool.execution_start":
        calls.open(stringOf(data.toolCallId), callOf(data.toolName, data.arguments), offset);
        return [];
      case "tool.execution_complete": {
        const call = calls.close(stringOf(data.toolCallId));
        return call && data.success ? eventsOf(call, resultOf(call, stringOf(fieldsOf(data.result).content))) : [];
      }
      // No hook fires after a compaction.
      case "session.compaction_complete":
        return data.success === false ? [] : [{ kind: "compaction" }];
      default:
        return [];
    }
  };
  return { take, heldFrom: () => calls.heldFrom() };
}

const rows: RowFormat = {
  parser,
  headerOf({ type, data }) {
    const { sessionId, context } = fieldsOf(data);
    const { cwd, branch } = fieldsOf(context);
    return type === "session.start" && sessionId
      ? { key: stringOf(sessionId), cwd: stringOf(cwd), branch: stringOf(branch) }
      : undefined;
  },
};

export const transcripts: TranscriptReader = {
  files: (env) => filesBelow(join(copilotFolder(env), "session-state"), 1, /^events\.jsonl$/),
  describe: (path) => describeRows("copilot", rows, path),
  read: ({ path }, watermark) => readRows(rows, path, watermark),
};
