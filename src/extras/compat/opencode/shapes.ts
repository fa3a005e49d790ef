import type { Context } from "hono";
import * as field from "../../../model/fields.ts";
import { LIMITS } from "../../../model/limits.ts";
import type { TurnList } from "../../../model/list.ts";
import type { Memory } from "../../../model/memory.ts";
import { GLOBAL } from "../../../model/namespace.ts";
import { query, spelt, upTo, usually } from "../request.ts";

export const ORIGIN = ["displayName", "userName", "userEmail", "projectPath", "projectName", "gitRepoUrl"] as const;

/** A container's tag is its namespace's name, but a user's container is the caller's own "global". */
export function namespaceOf(tag: string): string {
  return /^[^_]+_user_[0-9a-f]{16}$/.test(tag) ? GLOBAL : tag;
}

/** The fields of the origin are labels, kept in the metadata. */
export function originOf(namespace: string, metadata: field.Metadata = {}): object {
  const given = ORIGIN.map((name) => [name, typeof metadata[name] === "string" ? metadata[name] : null]);
  const origin = Object.fromEntries(given);
  return { ...origin, displayName: origin.displayName ?? namespace, projectName: origin.projectName ?? namespace };
}

export function memoryItem(memory: Memory): object {
  const { id, content, category, tags, createdAt, updatedAt, metadata } = memory;
  return {
    type: "memory",
    id,
    content,
    memoryType: category,
    tags,
    createdAt,
    updatedAt,
    metadata,
    linkedPromptId: memory.sourceTurn,
    isPinned: memory.pinned,
    ...originOf(memory.namespace, metadata),
  };
}

export function promptItem({ id, session, content, at, memories }: TurnList["turns"][number]): object {
  return {
    type: "prompt",
    id,
    sessionId: session,
    content,
    createdAt: at,
    projectPath: null,
    linkedMemoryId: memories[0] ?? null,
  };
}

export interface Paging {
  start: number;
  end: number;
  page(items: object[], total: number): object;
}

export function pagingOf(c: Context): Paging {
  const { page, pageSize } = query(c, {
    page: usually(spelt(field.count(1, 1_000_000)), 1),
    pageSize: usually(spelt(upTo(LIMITS.results)), 20),
  });
  return {
    start: (page - 1) * pageSize,
    end: page * pageSize,
    page: (items, total) => ({ items, total, page, pageSize, totalPages: Math.ceil(total / pageSize) }),
  };
}
