// Takes secrets out of a backup, be it a database or an export.

import { createReadStream, createWriteStream, statSync, utimesSync } from "node:fs";
import { dirname } from "node:path";
import { createInterface } from "node:readline";
import { pipeline } from "node:stream/promises";
import type { Author } from "../../../model/change.ts";
import type { StoredMemory } from "../../../model/memory.ts";
import { publish, withPartial } from "../../../providers/files/write.ts";
import { copyInto } from "../../../store/sqlite/copies.ts";
import { openSqliteStore } from "../../../store/sqlite/open.ts";
import { stage } from "../../../store/sqlite/restore.ts";
import { fieldsOf } from "../../../util/json.ts";
import { isExport } from "../../maintenance/erase/purge.ts";
import {
  KINDS,
  type Kind,
  type Outcome,
  redactStore,
  type Scrubber,
  withoutTraces,
} from "../../maintenance/erase/scrub.ts";

async function redactExport(path: string, copy: string, scrubber: Scrubber): Promise<Outcome> {
  async function* lines(): AsyncGenerator<{ line: string; kind?: Kind; record: object }> {
    for await (const line of createInterface({ input: createReadStream(path) })) {
      const [name, record] = Object.entries<object>(JSON.parse(line))[0] ?? [];
      yield { line, kind: KINDS.find((kind) => kind === name), record: record ?? {} };
    }
  }
  for await (const { kind, record } of lines()) if (kind) await scrubber.learn(kind, record);
  // A memory keeps the slug of its first text, which may be the only one that had the secret.
  const tainted = new Set<unknown>();
  for await (const { kind, record } of lines())
    if (kind === "change" && (await scrubber.record(kind, record)) !== record) tainted.add(fieldsOf(record).recordId);
  const renamed = (memory: unknown): unknown =>
    tainted.has(fieldsOf(memory).id) ? withoutTraces(memory as StoredMemory) : memory;
  const redacted = async (kind: Kind, record: object): Promise<unknown> => {
    const clean = await scrubber.record(kind, record);
    const { revision, recordId } = fieldsOf(clean);
    if (revision && tainted.has(recordId)) return { ...clean, revision: renamed(revision) };
    return kind === "memory" ? renamed(clean) : clean;
  };
  let records = 0;
  await pipeline(async function* () {
    for await (const { line, kind, record } of lines()) {
      const clean = kind ? await redacted(kind, record) : record;
      if (clean !== record) records++;
      yield `${clean === record ? line : JSON.stringify({ [kind as Kind]: clean })}\n`;
    }
  }, createWriteStream(copy));
  return { records, warnings: [] };
}

function redactDatabase(path: string, copy: string, author: Author, scrubber: Scrubber): Promise<Outcome> {
  return withPartial(dirname(path), async (staged) => {
    await stage(path, staged);
    const store = await openSqliteStore(staged);
    const outcome = await redactStore(store, author, scrubber).finally(() => store.close());
    if (outcome.records > 0) copyInto(staged, copy);
    return outcome;
  });
}

/** A redacted copy takes the backup's place, and keeps its date. One without secrets is not touched. */
export function redactBackup(path: string, author: Author, scrubber: Scrubber): Promise<Outcome> {
  return withPartial(dirname(path), async (copy) => {
    const { atime, mtime } = statSync(path);
    const outcome = await ((await isExport(path))
      ? redactExport(path, copy, scrubber)
      : redactDatabase(path, copy, author, scrubber));
    if (outcome.records === 0) return outcome;
    utimesSync(copy, atime, mtime);
    publish(copy, path, true);
    return outcome;
  });
}
