// Entries form a tree. All branches are read, in the order that they were written: what was abandoned was still said.
import { join } from "node:path";
import type { TranscriptEvent } from "../../model/conversation.ts";
import { filesBelow } from "../../providers/system/folders.ts";
import { type Fields, fieldsOf, recordsOf, stringOf, textsOf } from "../../util/json.ts";
import type { TranscriptReader } from "../adapter.ts";
import { eventsOf, messageEvents, type ToolCall } from "../shared/tool-calls.ts";
import {
  describeRows,
  OpenCalls,
  type RowFormat,
  type RowParser,
  readRows,
  rowsOf,
} from "../shared/transcript-files.ts";
import { callOf, piFolder, resultOf } from "./adapter.ts";

/** `isWanted` says which entries count. */
export function parserOf(isWanted: (entry: Fields) => boolean): RowParser {
  const calls = new OpenCalls<ToolCall>();
  const take = (entry: Fields, offset: number): TranscriptEvent[] => {
    if (entry.type !== "message" || !isWanted(entry)) return [];
    const [message, ref] = [fieldsOf(entry.message), stringOf(entry.id)];
    if (message.role === "toolResult") {
      const call = calls.close(stringOf(message.toolCallId));
      return call ? eventsOf(call, resultOf(call, message)) : [];
    }
    if (message.role === "user") {
      calls.abandon();
      // A skill and attached files are put before what was typed.
      const typed = textsOf(message.content).join("\n\n");
      return messageEvents("user", typed.replace(/^(?:<(skill|file) name="[^"]*"[^>]*>.*?<\/\1>\s*)+/s, ""), ref);
    }
    if (message.role !== "assistant") return [];
    for (const { type, id, name, arguments: input } of recordsOf(message.content))
      if (type === "toolCall") calls.open(stringOf(id), callOf(name, input), offset);
    return messageEvents("assistant", message.content, ref);
  };
  return { take, heldFrom: () => calls.heldFrom() };
}

/** A fork starts with a copy of its parent's entries, which are older than its header. */
const rowsSince = (forkedAt: string): RowFormat => ({
  parser: () => parserOf(({ timestamp }) => stringOf(timestamp) >= forkedAt),
  headerOf: ({ type, id, cwd }) => (type === "session" && id ? { key: stringOf(id), cwd: stringOf(cwd) } : undefined),
});

async function timeOfFork(path: string): Promise<string> {
  for await (const { fields } of rowsOf(path, 0)) return fields.parentSession ? stringOf(fields.timestamp) : "";
  return "";
}

export const transcripts: TranscriptReader = {
  files: (env) =>
    env.PI_CODING_AGENT_SESSION_DIR
      ? filesBelow(env.PI_CODING_AGENT_SESSION_DIR, 0, /\.jsonl$/)
      : filesBelow(join(piFolder(env), "sessions"), 1, /\.jsonl$/),
  describe: (path) => describeRows("pi", rowsSince(""), path),
  async *read({ path }, watermark) {
    yield* readRows(rowsSince(await timeOfFork(path)), path, watermark);
  },
};
