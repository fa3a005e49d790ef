import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Step, TranscriptEvent } from "../../model/conversation.ts";
import { filesBelow } from "../../providers/system/folders.ts";
import { type Fields, fieldsOf, recordsOf, stringOf, textsOf, timeOf } from "../../util/json.ts";
import type { TranscriptReader } from "../adapter.ts";
import { eventsOf, messageEvents } from "../shared/tool-calls.ts";
import {
  batchesOf,
  describeRows,
  documentAt,
  isDocument,
  type RowFormat,
  type RowParser,
  readRows,
} from "../shared/transcript-files.ts";
import { callOf, geminiFolder, resultOf } from "./adapter.ts";

/** What follows this in a prompt is the text of the files that it names. */
const ATTACHED = "--- Content from referenced files ---";

function eventsOfCall({ name, args, status, result }: Fields): TranscriptEvent[] {
  const { output } = fieldsOf(fieldsOf(recordsOf(result)[0]?.functionResponse).response);
  return status === "success" ? eventsOf(callOf(name, args), resultOf(stringOf(output))) : [];
}

/** A message is written again each time that one of its tool calls moves on. */
function parser(): RowParser {
  let current = { id: "", offset: 0, given: new Set<unknown>() };
  const isNew = (key: unknown): boolean => current.given.size < current.given.add(key).size;
  const take = (row: Fields, offset: number): TranscriptEvent[] => {
    const { id, type, content, displayContent, toolCalls, $set } = row;
    const rewritten = recordsOf(fieldsOf($set).messages).map((message) => message.content);
    if ([content, ...rewritten].flatMap(textsOf).some((text) => text.trimStart().startsWith("<state_snapshot>")))
      return [{ kind: "compaction" }];
    if (type !== "user" && type !== "gemini") return [];
    if (id !== current.id) current = { id: stringOf(id), offset, given: new Set() };
    const spoken = Array.isArray(content) ? recordsOf(content).filter(({ thought }) => !thought) : content;
    const text = textsOf(displayContent ?? spoken).join("\n");
    const message = messageEvents(type === "user" ? "user" : "assistant", text.split(ATTACHED, 1)[0], current.id);
    const finished = recordsOf(toolCalls).filter((call) => call.status === "success" && isNew(call.id));
    return [...(message.length > 0 && isNew("text") ? message : []), ...finished.flatMap(eventsOfCall)];
  };
  return { take, heldFrom: () => (current.id ? current.offset : undefined) };
}

/** A transcript lies in `tmp/<slug>/chats`, and `projects.json` says whose slug that is. */
function folderOf(path: string): string | undefined {
  const registry = join(path, "..", "..", "..", "..", "projects.json");
  const slugs = existsSync(registry) ? fieldsOf(documentAt(registry).projects) : {};
  return Object.keys(slugs).find((folder) => slugs[folder] === basename(dirname(dirname(path))));
}

const rows: RowFormat = {
  parser,
  headerOf: ({ sessionId, projectHash, kind }, path) =>
    sessionId && projectHash
      ? { key: stringOf(sessionId), cwd: folderOf(path), delegated: kind === "subagent" }
      : undefined,
};

function stepsOfDocument({ messages, startTime }: Fields): Step[] {
  const { take } = parser();
  return recordsOf(messages).flatMap((message) => {
    const at = timeOf(message.timestamp) ?? timeOf(startTime);
    return at ? take(message, 0).map((event) => ({ ...event, at })) : [];
  });
}

export const transcripts: TranscriptReader = {
  files: (env) => filesBelow(join(geminiFolder(env), "tmp"), 2, /^session-.*\.jsonl?$/),
  async describe(path) {
    if (!isDocument(path)) return describeRows("gemini", rows, path);
    const header = rows.headerOf(documentAt(path), path);
    return header ? [{ host: "gemini", path, ...header }] : [];
  },
  async *read({ path }, watermark) {
    yield* isDocument(path) ? batchesOf(stepsOfDocument(documentAt(path)), watermark) : readRows(rows, path, watermark);
  },
};
