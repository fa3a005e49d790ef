// Memwright's result shapes, which its users' prompts and scripts rely on.
import type { Memory } from "../../model/memory.ts";
import type { Hit } from "../../model/search.ts";

export function briefOf({ id, content, category, entities = [], tags = [], status }: Memory | Hit): object {
  return { id, content, category: category ?? "turn", entity: entities[0] ?? null, tags, status: status ?? "active" };
}

export function recordOf(memory: Memory): object {
  const { uri, namespace, importance, confidence, pinned, at, createdAt, supersededBy } = memory;
  const details = { uri, namespace, importance, confidence, pinned, superseded_by: supersededBy };
  return { ...briefOf(memory), event_date: at, created_at: createdAt, ...details };
}
