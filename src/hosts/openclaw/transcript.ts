// Each of OpenClaw's agents keeps its sessions in one SQLite database. A row is an entry of pi's, compressed if large.
import { basename, join } from "node:path";
import { decompress } from "fzstd";
import type { Step, Watermark } from "../../model/conversation.ts";
import { filesBelow } from "../../providers/system/folders.ts";
import { type Fields, fieldsOf, parseFields, stringOf, timeOf } from "../../util/json.ts";
import type { Batch, Transcript, TranscriptReader } from "../adapter.ts";
import { parserOf } from "../pi/transcript.ts";
import { withDatabase } from "../shared/database.ts";
import { openclawFolder } from "./adapter.ts";

const DATABASE = /^openclaw-agent\.sqlite$/;
const ROWS_IN_BATCH = 50;

function entryOf({ event_json: json, event_zstd: packed }: Fields): Fields {
  return parseFields(packed instanceof Uint8Array ? new TextDecoder().decode(decompress(packed)) : json) ?? {};
}

/** Heartbeats, other agents and other people speak as the "user" too. */
function isOwners({ __openclaw: origin, provenance }: Fields): boolean {
  const { kind = "external_user" } = fieldsOf(provenance);
  return fieldsOf(origin).senderIsOwner === true && kind === "external_user";
}

/** Only exchanges that the owner began count, so reading resumes where the latest one began. */
function* batchesIn({ path, key }: Transcript, last: Watermark | undefined): Generator<Batch> {
  let [given, from] = [last?.through ?? 0, last?.from ?? 0];
  let isWanted = false;
  const parser = parserOf(() => isWanted);
  for (let next = from; ; ) {
    const rows = withDatabase(path, (query) =>
      query(
        "select * from transcript_events where session_id = ? and seq >= ? order by seq limit ?",
        key,
        next,
        ROWS_IN_BATCH,
      ),
    );
    if (rows.length === 0) return;
    const steps = rows.flatMap((row): Step[] => {
      const [entry, position] = [entryOf(row), Number(row.seq)];
      const message = fieldsOf(entry.message);
      if (message.role === "user") [isWanted, from] = [isOwners(message), position];
      const [events, at] = [parser.take(entry, position), timeOf(entry.timestamp)];
      next = position + 1;
      return at && position >= given ? events.map((event) => ({ ...event, at })) : [];
    });
    if (next <= given) continue;
    yield { steps, watermark: { through: next, from, seal: "" }, isFirst: given === 0 };
    given = next;
  }
}

/** Groups and sub-agents are left out. */
const SESSIONS = `
  select session_id, event_json, event_zstd from session_windows join transcript_events using (session_id)
  where seq = 0 and spawned_by is null and session_scope not in ('group', 'channel')
    and coalesce(chat_type, 'direct') = 'direct'`;

export const transcripts: TranscriptReader = {
  files: (env) => filesBelow(join(openclawFolder(env), "agents"), 2, DATABASE),
  describe: async (path) =>
    (DATABASE.test(basename(path)) ? withDatabase(path, (query) => query(SESSIONS)) : []).map((row) => ({
      host: "openclaw",
      path,
      key: stringOf(row.session_id),
      cwd: stringOf(entryOf(row).cwd),
    })),
  async *read(transcript, watermark) {
    yield* batchesIn(transcript, watermark);
  },
};
