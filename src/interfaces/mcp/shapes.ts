// Memwright's result shapes, which its users' prompts and scripts rely on.
import { LOCAL_PRINCIPAL } from "../../model/access.ts";
import type { Memory } from "../../model/memory.ts";
import type { Hit } from "../../model/search.ts";
import { tiersOf } from "../../text/shorten.ts";

export function briefOf(record: Memory | Hit): object {
  const { id, content, category, entity, entities = [], tags = [], status = "active" } = record;
  const warnings = "score" in record && { conflicts: record.conflicts, stale: record.stale };
  const author =
    "score" in record ? record.author : record.principal === LOCAL_PRINCIPAL ? undefined : record.principal;
  // A turn can be a megabyte.
  const text = category ? content : tiersOf({ content }).overview;
  return {
    id,
    content: text,
    category: category ?? "turn",
    entity: entity ?? entities[0] ?? null,
    tags,
    status,
    ...(author && { author }),
    ...warnings,
  };
}

export function recordOf(memory: Memory): object {
  const { uri, namespace, importance, confidence, pinned, at, createdAt, supersededBy } = memory;
  const details = { uri, namespace, importance, confidence, pinned, superseded_by: supersededBy };
  return { ...briefOf(memory), event_date: at, created_at: createdAt, ...details };
}
