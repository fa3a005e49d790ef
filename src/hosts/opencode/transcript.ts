// OpenCode keeps all its sessions in one SQLite database, and updates a message in place until it is complete.

import { existsSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import type { Step, TranscriptEvent, Watermark } from "../../model/conversation.ts";
import { userHome } from "../../providers/system/environment.ts";
import { type Fields, fieldsOf, parseFields, recordsOf, stringOf, timeOf } from "../../util/json.ts";
import type { Batch, Transcript, TranscriptReader } from "../adapter.ts";
import { withDatabase } from "../shared/database.ts";
import { eventsOf, messageEvents, rejected } from "../shared/tool-calls.ts";
import { batchesOf, documentAt, isDocument } from "../shared/transcript-files.ts";
import { callOf, databasesIn, type Flavour } from "./adapter.ts";

const MESSAGES_IN_BATCH = 25;
const FEEDBACK = /^(?:Error: )?The user rejected permission.*? following feedback: (.+)/s;

function eventsOfPart({ tool, callID, state }: Fields): TranscriptEvent[] {
  const { status, input, output, error, metadata } = fieldsOf(state);
  const call = callOf(tool, input);
  if (status === "error") return rejected(call, FEEDBACK.exec(stringOf(error))?.[1] ?? "", stringOf(callID));
  const { exit = 0, output: bare = output } = fieldsOf(metadata);
  return status === "completed" && exit !== null ? eventsOf(call, { failed: exit !== 0, output: stringOf(bare) }) : [];
}

function stepsOf({ id, role, summary, time }: Fields, parts: Fields[]): Step[] {
  const at = timeOf(fieldsOf(time).created);
  if (!at || summary === true || (role !== "user" && role !== "assistant")) return [];
  const texts = parts.filter(({ type, synthetic, ignored }) => type === "text" && !synthetic && !ignored);
  const calls = parts.filter(({ type }) => type === "tool");
  return [...messageEvents(role, texts, stringOf(id)), ...calls.flatMap(eventsOfPart)].map((event) => ({
    ...event,
    at,
  }));
}

/** The watermark is the last complete message: its time, and its id as the seal. */
function nextBatch({ path, key }: Transcript, last: Watermark | undefined): Batch | undefined {
  return withDatabase(path, (query) => {
    const messages = query(
      `select id, time_created as created, data from message
       where session_id = ? and (time_created, id) > (?, ?) order by time_created, id limit ?`,
      ...[key, last?.through ?? 0, last?.seal ?? "", MESSAGES_IN_BATCH],
    ).map(({ id, created, data }) => ({
      created: Number(created),
      info: { ...parseFields(data), id } as Fields,
      parts: query("select data from part where message_id = ? order by id", id).map(
        (part) => parseFields(part.data) ?? {},
      ),
    }));
    const newest = messages.at(-1);
    if (newest && (newest.info.role === "user" ? newest.parts.length === 0 : !fieldsOf(newest.info.time).completed))
      messages.pop();
    const complete = messages.at(-1);
    if (!complete) return undefined;
    const watermark = { through: complete.created, from: complete.created, seal: stringOf(complete.info.id) };
    return { steps: messages.flatMap(({ info, parts }) => stepsOf(info, parts)), watermark, isFirst: !last };
  });
}

function sessionsIn(path: string): Fields[] {
  if (isDocument(path)) return [fieldsOf(documentAt(path).info)];
  return /\.db$/i.test(path)
    ? withDatabase(path, (query) => query("select id, directory, parent_id as parentID from session"))
    : [];
}

/** False also for a database that cannot be read, which must not cost a hook its answer. */
export function holdsSession(path: string, key: string): boolean {
  try {
    return withDatabase(path, (query) => query("select 1 from session where id = ?", key).length > 0);
  } catch {
    return false;
  }
}

/** Only its name tells Kilo Code's database from OpenCode's. Kilo Code's reader comes second, and takes what is left. */
const isKilos = (path: string): boolean => /^kilo\b.*\.db$/i.test(basename(path));

export const transcriptsOf = (name: Flavour): TranscriptReader => ({
  files(env) {
    const data = join(env.XDG_DATA_HOME || join(userHome(env), ".local", "share"), name);
    const moved = env[`${name.toUpperCase()}_DB`];
    return moved ? [resolve(data, moved)].filter(existsSync) : databasesIn(name, data);
  },
  describe: async (path) =>
    (name === "opencode" && isKilos(path) ? [] : sessionsIn(path))
      .filter(({ id, directory }) => id && directory)
      .map(({ id, directory, parentID }) => ({
        host: name,
        path,
        key: stringOf(id),
        cwd: stringOf(directory),
        delegated: Boolean(parentID),
      })),
  async *read(transcript, watermark) {
    if (isDocument(transcript.path)) {
      const messages = recordsOf(documentAt(transcript.path).messages);
      const steps = messages.flatMap(({ info, parts }) => stepsOf(fieldsOf(info), recordsOf(parts)));
      return yield* batchesOf(steps, watermark);
    }
    for (let batch = nextBatch(transcript, watermark); batch; batch = nextBatch(transcript, batch.watermark))
      yield batch;
  },
});
