import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { TranscriptEvent } from "../../model/conversation.ts";
import { filesBelow } from "../../providers/system/folders.ts";
import { type Fields, fieldsOf, parseFields, stringOf, textsOf } from "../../util/json.ts";
import type { TranscriptReader } from "../adapter.ts";
import { editByDiff, eventsOf, messageEvents, type ToolCall } from "../shared/tool-calls.ts";
import {
  describeRows,
  OpenCalls,
  type RowFormat,
  type RowParser,
  readRows,
  rowsOf,
} from "../shared/transcript-files.ts";
import { callOf, codexFolder } from "./adapter.ts";

/** Codex can be set to compress those that are over a week old. */
const ROLLOUT = /^rollout-.*\.jsonl(?:\.zst)?$/;
const RECENT_BYTES = 512 * 1024;

/** The IDE extension puts the open tabs before what was typed. */
function typed(content: unknown): string {
  return textsOf(content)
    .join("\n\n")
    .replace(/^# Context from my IDE setup:.*?## My request for Codex:/s, "");
}

function eventsOfItem(item: Fields): TranscriptEvent[] {
  const { type, id, content, status, exit_code: exit } = item;
  if (type === "UserMessage") return messageEvents("user", typed(content), stringOf(id));
  if (type === "AgentMessage") return messageEvents("assistant", content, stringOf(id));
  if (type === "CommandExecution" && typeof exit === "number" && status !== "declined")
    return eventsOf(callOf("shell", item), { failed: exit !== 0, output: stringOf(item.aggregated_output) });
  if (type !== "FileChange" || status !== "completed") return [];
  return Object.entries(fieldsOf(item.changes)).map(([path, change]) =>
    editByDiff(path, stringOf(fieldsOf(change).unified_diff)),
  );
}

/** Older clients tell of a command only in its output: as JSON, or in a line of text. */
function eventsOfOutput(call: ToolCall, given: unknown): TranscriptEvent[] {
  const text = textsOf(given).join("\n");
  const { output = text, metadata } = parseFields(text) ?? {};
  const exit = fieldsOf(metadata).exit_code ?? /^(?:Exit code:|Process exited with code) (\d+)/m.exec(text)?.[1];
  if (exit === undefined && call.kind !== "todos") return [];
  return eventsOf(call, {
    failed: Number(exit ?? 0) !== 0,
    output:
      stringOf(output)
        .split(/^Output:$/m)
        .at(-1) ?? "",
  });
}

function parser(): RowParser {
  const calls = new OpenCalls<ToolCall>();
  const eventsIn = (row: Fields, offset: number): TranscriptEvent[] => {
    // The first clients wrote their items without an envelope, and no events.
    const payload = fieldsOf(row.payload ?? row);
    const { type, role, call_id: callId } = payload;
    if (type === "item_completed") {
      calls.close(stringOf(fieldsOf(payload.item).id));
      return eventsOfItem(fieldsOf(payload.item));
    }
    if (type === "user_message") return messageEvents("user", typed(payload.message));
    if (type === "agent_message") return messageEvents("assistant", payload.message);
    if (type === "message" && !row.payload && (role === "user" || role === "assistant"))
      return messageEvents(role, payload.content);
    if (type === "function_call" || type === "custom_tool_call")
      calls.open(stringOf(callId), callOf(payload.name, parseFields(payload.arguments) ?? payload), offset);
    const call = /_call_output$/.test(stringOf(type)) ? calls.close(stringOf(callId)) : undefined;
    return call ? eventsOfOutput(call, payload.output) : [];
  };
  const take = (row: Fields, offset: number): TranscriptEvent[] => {
    const events = eventsIn(row, offset);
    if (events.some((event) => event.kind === "message" && event.role === "user")) calls.abandon();
    return events;
  };
  return { take, heldFrom: () => calls.heldFrom() };
}

const rows: RowFormat = {
  parser,
  folderOf: ({ type, payload }) => (type === "turn_context" ? stringOf(fieldsOf(payload).cwd) : ""),
  headerOf(row) {
    const isUnwrapped = "instructions" in row && "timestamp" in row;
    const { id, cwd, git, source } = fieldsOf(row.type === "session_meta" ? row.payload : isUnwrapped && row);
    const delegated = "subagent" in fieldsOf(source);
    return id
      ? { key: stringOf(id), cwd: stringOf(cwd), branch: stringOf(fieldsOf(git).branch), delegated }
      : undefined;
  },
};

/** Codex's hook gives neither a command's exit code nor its folder. The rollout has both, in one of its last rows. */
export async function recordOfCall(
  path: string,
  callId: string,
): Promise<{ events: TranscriptEvent[]; folder: string } | undefined> {
  if (!existsSync(path)) return undefined;
  for await (const { fields } of rowsOf(path, Math.max(0, statSync(path).size - RECENT_BYTES))) {
    const { type, item } = fieldsOf(fields.payload);
    if (type !== "item_completed" || fieldsOf(item).id !== callId) continue;
    const cwd = stringOf(fieldsOf(item).cwd);
    return { events: eventsOfItem(fieldsOf(item)), folder: cwd.startsWith("file:///") ? fileURLToPath(cwd) : cwd };
  }
  return undefined;
}

export const transcripts: TranscriptReader = {
  files(env) {
    const codex = codexFolder(env);
    return [
      ...filesBelow(join(codex, "sessions"), 3, ROLLOUT),
      ...filesBelow(join(codex, "archived_sessions"), 0, ROLLOUT),
    ];
  },
  describe: (path) => describeRows("codex", rows, path),
  read: ({ path }, watermark) => readRows(rows, path, watermark),
};
