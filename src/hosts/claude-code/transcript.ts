import { basename, join } from "node:path";
import type { TranscriptEvent } from "../../model/conversation.ts";
import { filesBelow } from "../../providers/system/folders.ts";
import { type Fields, fieldsOf, recordsOf, stringOf, textsOf } from "../../util/json.ts";
import type { TranscriptReader } from "../adapter.ts";
import { eventsOf, messageEvents, rejected, type ToolCall } from "../shared/tool-calls.ts";
import { describeRows, OpenCalls, type RowFormat, type RowParser, readRows } from "../shared/transcript-files.ts";
import { callOf, claudeFolder, isUnfinished, taskEvents } from "./adapter.ts";

const REFUSAL = /^The user doesn't want to (?:proceed|take this action)/;
const REASON = /(?:reason for the rejection|the user said):\s*(.+)/s;
/** The first 2.0 clients gave the reason bare, where a command's output would be. One line, addressed to someone, is it. */
const BARE_REASON = /^(?!\S+: )(?=.*\b(?:please|wait|let's|instead|we|I)\b)(?!.*\b(?:error|failed|fatal)\b).{1,500}$/i;
/** The call never ran, or was cut short. */
const NOT_RUN = /^(?:<tool_use_error>|\[Request interrupted|Permission|PreToolUse|This command requires)/;

/** The questions that the agent put through a form, each with the answer that the user picked. */
function answersIn({ toolUseResult }: Fields, ref: string): TranscriptEvent[] {
  return Object.entries(fieldsOf(fieldsOf(toolUseResult).answers)).flatMap(([question, answer], index) => [
    ...messageEvents("assistant", question, `${ref}:question-${index}`),
    ...messageEvents("user", answer, `${ref}:answer-${index}`),
  ]);
}

function outcomeOf(call: ToolCall, result: Fields, row: Fields): TranscriptEvent[] {
  const [output, ref] = [textsOf(result.content).join("\n"), stringOf(result.tool_use_id)];
  if (result.is_error === true) {
    if (REFUSAL.test(output)) return rejected(call, REASON.exec(output)?.[1] ?? "", ref);
    if (/^2\.0\.\d$/.test(stringOf(row.version)) && !NOT_RUN.test(output) && BARE_REASON.test(output))
      return rejected(call, output, ref);
    return call.kind === "shell" && !NOT_RUN.test(output) ? eventsOf(call, { failed: true, output }) : [];
  }
  if (/^exit_?plan_?mode$/i.test(call.name))
    return messageEvents("plan", fieldsOf(row.toolUseResult).plan ?? call.input.plan, ref);
  if (call.name === "AskUserQuestion") return answersIn(row, ref);
  if (!call.kind) return taskEvents(call, row.toolUseResult);
  return isUnfinished(call, row.toolUseResult) ? [] : eventsOf(call, { failed: false, output });
}

function isSynthetic(row: Fields): boolean {
  const { kind = "human" } = fieldsOf(row.origin);
  const flags = [row.isMeta, row.isSidechain, row.isCompactSummary, row.isApiErrorMessage];
  return flags.some(Boolean) || kind !== "human" || fieldsOf(row.message).model === "<synthetic>";
}

/** What the user types while the agent works is stored only as an attachment. So are the notices of background tasks. */
function queuedPrompt(row: Fields): TranscriptEvent[] {
  const attachment = fieldsOf(row.attachment);
  const { type, commandMode = "prompt", prompt, source_uuid: ref = row.uuid } = attachment;
  const isTyped = type === "queued_command" && commandMode === "prompt" && ![row, attachment].some(isSynthetic);
  return isTyped ? messageEvents("user", prompt, stringOf(ref)) : [];
}

function parser(): RowParser {
  const calls = new OpenCalls<ToolCall>();
  const take = (row: Fields, offset: number): TranscriptEvent[] => {
    if (row.type === "attachment") return queuedPrompt(row);
    if ((row.type !== "user" && row.type !== "assistant") || isSynthetic(row)) return [];
    const { content } = fieldsOf(row.message);
    const results = recordsOf(content).filter(({ type }) => type === "tool_result");
    const outcomes = results.flatMap((result) => {
      const call = calls.close(stringOf(result.tool_use_id));
      return call ? outcomeOf(call, result, row) : [];
    });
    for (const { type, id, name, input } of recordsOf(content))
      if (type === "tool_use") calls.open(stringOf(id), callOf(name, input), offset);
    const message = messageEvents(row.type, content, stringOf(row.uuid));
    if (row.type === "user" && message.length > 0 && results.length === 0) calls.abandon();
    return [...outcomes, ...message];
  };
  return { take, heldFrom: () => calls.heldFrom() };
}

const rows: RowFormat = {
  parser,
  folderOf: ({ cwd }) => stringOf(cwd),
  headerOf({ type, message, sessionId, cwd, gitBranch, isSidechain }, path) {
    if ((type !== "user" && type !== "assistant") || !fieldsOf(message).content) return undefined;
    // Older clients start a resumed session's file with the rows, and the id, of the one before.
    const named = /^[0-9a-f-]{36}(?=\.jsonl$)/.exec(basename(path))?.[0];
    const key = named ?? (stringOf(sessionId) || basename(path));
    return { key, cwd: stringOf(cwd), branch: stringOf(gitBranch), delegated: isSidechain === true };
  },
};

export const transcripts: TranscriptReader = {
  files: (env) => filesBelow(join(claudeFolder(env), "projects"), 1, /^(?!agent-).*\.jsonl$/),
  describe: (path) => describeRows("claude-code", rows, path),
  read: ({ path }, watermark) => readRows(rows, path, watermark),
};
