// Cursor's transcripts have no times and no tool results, so they serve only for conversations that no hook saw.
import { readdirSync } from "node:fs";
import { basename, join, sep } from "node:path";
import type { TranscriptEvent } from "../../model/conversation.ts";
import { filesBelow } from "../../providers/system/folders.ts";
import { type Fields, fieldsOf, recordsOf, textsOf } from "../../util/json.ts";
import type { TranscriptReader } from "../adapter.ts";
import { eventsOf, messageEvents } from "../shared/tool-calls.ts";
import { describeRows, type RowFormat, readRows } from "../shared/transcript-files.ts";
import { callOf, cursorFolder } from "./adapter.ts";

const TRANSCRIPTS = "agent-transcripts";

function take({ role, message }: Fields, offset: number): TranscriptEvent[] {
  const [{ content }, ref] = [fieldsOf(message), `at-${offset}`];
  if (role === "user")
    return messageEvents(role, /<user_query>(.*)<\/user_query>/s.exec(textsOf(content).join("\n"))?.[1], ref);
  if (role !== "assistant") return [];
  const edits = recordsOf(content)
    .map(({ name, input }) => callOf(name, input))
    .filter(({ kind }) => kind === "edit");
  return [
    ...messageEvents(role, content, ref),
    ...edits.flatMap((call) => eventsOf(call, { failed: false, output: "" })),
  ];
}

const slugOf = (name: string): string => name.replace(/[^a-zA-Z0-9]+/g, "-").replace(/^-|-$/g, "");

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

/** The paths below `folder` that have this slug. */
function pathsWith(slug: string, folder: string): string[] {
  return namesIn(folder).flatMap((name) => {
    const start = slugOf(name);
    if (start === slug) return join(folder, name);
    return slug.startsWith(`${start}-`) ? pathsWith(slug.slice(start.length + 1), join(folder, name)) : [];
  });
}

/** A transcript lies below the slug of its project's path. Undefined unless just one path on this machine has that. */
function projectOf(path: string): string | undefined {
  const names = path.split(sep);
  const slug = slugOf(names[names.lastIndexOf(TRANSCRIPTS) - 1] ?? "");
  const [only, ...others] = !slug ? [] : sep === "/" ? pathsWith(slug, "/") : pathsWith(slug.slice(2), `${slug[0]}:\\`);
  return others.length === 0 ? only : undefined;
}

const rows: RowFormat = {
  parser: () => ({ take, heldFrom: () => undefined }),
  headerOf: ({ role, message }, path) =>
    role === "user" && fieldsOf(message).content
      ? {
          key: basename(path, ".jsonl"),
          cwd: projectOf(path),
          delegated: path.split(sep).at(-2) === "subagents",
        }
      : undefined,
};

export const transcripts: TranscriptReader = {
  files: (env) =>
    filesBelow(join(cursorFolder(env), "projects"), 1, /^agent-transcripts$/).flatMap((folder) =>
      // The CLI keeps them side by side, and the editor each in a folder.
      [0, 1].flatMap((depth) => filesBelow(folder, depth, /\.jsonl$/)),
    ),
  describe: (path) => describeRows("cursor", rows, path),
  read: ({ path }, watermark) => readRows(rows, path, watermark),
};
