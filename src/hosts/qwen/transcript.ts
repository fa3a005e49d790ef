import { join } from "node:path";
import type { TranscriptEvent } from "../../model/conversation.ts";
import { filesBelow } from "../../providers/system/folders.ts";
import { type Fields, fieldsOf, recordsOf, stringOf } from "../../util/json.ts";
import type { TranscriptReader } from "../adapter.ts";
import { eventsOf, messageEvents, type ToolCall } from "../shared/tool-calls.ts";
import { describeRows, OpenCalls, type RowFormat, type RowParser, readRows } from "../shared/transcript-files.ts";
import { callOf, qwenFolder, resultOf } from "./adapter.ts";

/** A user's row of any other subtype is a notice, or a scheduled prompt. */
function isTyped({ subtype, provenance = "real_user" }: Fields): boolean {
  return provenance === "real_user" && (subtype === undefined || subtype === "mid_turn_user_message");
}

function parser(): RowParser {
  const calls = new OpenCalls<ToolCall>();
  const outcomeOf = ({ functionResponse }: Fields): TranscriptEvent[] => {
    const { id, response } = fieldsOf(functionResponse);
    const [call, { output, error }] = [calls.close(stringOf(id)), fieldsOf(response)];
    return call ? eventsOf(call, resultOf(call, stringOf(error ?? output), error !== undefined)) : [];
  };
  const take = (row: Fields, offset: number): TranscriptEvent[] => {
    const [parts, ref] = [recordsOf(fieldsOf(row.message).parts), stringOf(row.uuid)];
    if (row.type === "tool_result") return parts.flatMap(outcomeOf);
    if (row.type === "user" && isTyped(row)) {
      if (!row.subtype) calls.abandon();
      // The later parts are attached files, and what hooks added.
      return messageEvents("user", fieldsOf(row.systemPayload).displayText ?? parts.slice(0, 1), ref);
    }
    if (row.type !== "assistant") return [];
    for (const { id, name, args } of parts.map(({ functionCall }) => fieldsOf(functionCall)))
      if (id) calls.open(stringOf(id), callOf(name, args), offset);
    const spoken = parts.filter(({ thought }) => !thought);
    return messageEvents("assistant", spoken, ref);
  };
  return { take, heldFrom: () => calls.heldFrom() };
}

const rows: RowFormat = {
  parser,
  folderOf: ({ cwd }) => stringOf(cwd),
  headerOf: ({ sessionId, message, cwd, gitBranch, isSidechain }) =>
    sessionId && fieldsOf(message).parts
      ? { key: stringOf(sessionId), cwd: stringOf(cwd), branch: stringOf(gitBranch), delegated: isSidechain === true }
      : undefined,
};

export const transcripts: TranscriptReader = {
  files: (env) => filesBelow(join(env.QWEN_RUNTIME_DIR || qwenFolder(env), "projects"), 2, /^[0-9a-f-]+\.jsonl$/),
  describe: (path) => describeRows("qwen", rows, path),
  read: ({ path }, watermark) => readRows(rows, path, watermark),
};
