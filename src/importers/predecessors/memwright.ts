// Memwright's one table, in both of its schemas, and its export, which has the same fields.
import { MEMORY_STATUSES, VISIBILITIES } from "../../model/memory.ts";
import { GLOBAL } from "../../model/namespace.ts";
import type { ImportSource, Item, RecordShape } from "../source.ts";
import { Cells, choiceOf, nameOf, namespaceFor, type Row } from "./cells.ts";
import type { Snapshot } from "./snapshot.ts";

const TELLING_FIELDS = ["content", "event_date", "valid_from", "valid_until", "superseded_by"];
const WHOLE_DATE = /^\d{4}-\d\d-\d\d/;

function itemOf(row: Row, position: string): Item {
  const cells = new Cells(row, ["content_hash", "embedding"]);
  const project = cells.text("namespace") ?? "default";
  const own = cells.object("metadata");
  const createdAt = cells.time("created_at");
  const validFrom = cells.time("valid_from");
  // Unless someone set it, it is a second reading of the same clock.
  const isOwnDate = !createdAt || !validFrom || Math.abs(Date.parse(validFrom) - Date.parse(createdAt)) >= 1000;
  const happened = cells.time("event_date");
  const validUntil = cells.time("valid_until");
  const supersededBy = cells.name("superseded_by");
  return {
    position,
    record: {
      kind: "memory",
      // In Memwright every project could read it, so it becomes global.
      namespace: project === "default" ? GLOBAL : namespaceFor(project),
      key: cells.name("id"),
      content: cells.text("content"),
      category: cells.name("category"),
      tags: cells.tags("tags"),
      entity: cells.name("entity"),
      confidence: cells.score("confidence"),
      status: cells.choice("status", MEMORY_STATUSES) ?? (supersededBy ? "superseded" : "active"),
      supersededBy,
      at: happened ?? (isOwnDate ? validFrom : undefined) ?? createdAt,
      validUntil,
      createdAt,
      updatedAt: supersededBy && validUntil,
      useCount: cells.count("access_count"),
      lastUsedAt: cells.time("last_accessed"),
      visibility: choiceOf(VISIBILITIES, own._visibility),
      agent: nameOf(own._agent_id),
      session: nameOf(own._session_id),
      metadata: cells.metadata({
        ...(happened && !WHOLE_DATE.test(String(row.event_date)) && { event_date: row.event_date }),
        ...(happened && isOwnDate && { valid_from: validFrom }),
        ...own,
      }),
    },
  };
}

export function memwrightStore(store: Snapshot): ImportSource | undefined {
  if (!store.has("memories", ...TELLING_FIELDS)) return undefined;
  return {
    format: "Memwright store",
    async *items() {
      for (const [row, position] of store.rows("memories", (column) => column !== "embedding"))
        yield itemOf(row, position);
    },
    close: () => store.close(),
  };
}

export const MEMWRIGHT_EXPORT: RecordShape = {
  format: "Memwright export",
  matches: (record) => TELLING_FIELDS.every((name) => name in record),
  reader: () => (record, position) => [itemOf(record, position)],
};
