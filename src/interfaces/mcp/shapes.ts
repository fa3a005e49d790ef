// Memwright's result shapes, which its users' prompts and scripts rely on.
import type { Memory } from "../../model/memory.ts";
import type { Hit } from "../../model/search.ts";
import { tiersOf } from "../../text/shorten.ts";

export function briefOf(record: Memory | Hit): object {
  const { id, content, category, entities = [], tags = [], status = "active" } = record;
  // A turn can be a megabyte.
  const text = category ? content : tiersOf({ content }).overview;
  return { id, content: text, category: category ?? "turn", entity: entities[0] ?? null, tags, status };
}

export function recordOf(memory: Memory): object {
  const { uri, namespace, importance, confidence, pinned, at, createdAt, supersededBy } = memory;
  const details = { uri, namespace, importance, confidence, pinned, superseded_by: supersededBy };
  return { ...briefOf(memory), event_date: at, created_at: createdAt, ...details };
}
