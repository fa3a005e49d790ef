// Turns what a caller sent into a whole memory.
import { TenaxError } from "../../model/errors.ts";
import { newId } from "../../model/ids.ts";
import { CATEGORIES, type StoredMemory, typeOfCategory } from "../../model/memory.ts";
import type { Draft } from "../../model/remember.ts";
import { inferCategory } from "../../text/category.ts";
import { readTime } from "../../text/dates.ts";
import { isWhollyRedacted } from "../../text/redact.ts";
import { slugOf } from "../../text/slug.ts";
import { fold } from "../../text/terms.ts";

/** Keeps the first spelling of each. */
export function distinctLabels(labels: readonly string[]): string[] {
  const folded = labels.map(fold);
  return labels.filter((label, index) => folded.indexOf(fold(label)) === index);
}

export function canonicalCategory(category: string): string {
  return CATEGORIES.find((known) => known === category.toLowerCase()) ?? category;
}

export function usableContent(content: string): string {
  if (!isWhollyRedacted(content)) return content.trim();
  throw new TenaxError("invalid_input", "content is all private or secret, so nothing is left to save.");
}

export async function enrich(draft: Draft, principal: string, now: Date): Promise<StoredMemory> {
  const content = usableContent(draft.content);
  const category = draft.category ? canonicalCategory(draft.category) : inferCategory(content);
  const learnedAt = now.toISOString();
  return {
    id: newId(),
    slug: slugOf(content),
    content,
    abstract: draft.abstract ?? null,
    overview: draft.overview ?? null,
    category,
    type: draft.type ?? typeOfCategory(category),
    tags: distinctLabels(draft.tags ?? []),
    entities: distinctLabels([...(draft.entity ? [draft.entity] : []), ...(draft.entities ?? [])]),
    importance: draft.importance ?? 0.5,
    confidence: draft.confidence ?? 1,
    emotion: null,
    metadata: draft.metadata ?? {},
    visibility: draft.visibility ?? "public",
    pinned: draft.pinned ?? false,
    status: "active",
    supersededBy: null,
    at: draft.at ? await readTime(draft.at, now) : learnedAt,
    validUntil: null,
    createdAt: learnedAt,
    updatedAt: learnedAt,
    useCount: 0,
    lastUsedAt: null,
    origin: draft.origin ?? "saved",
    sourceTurn: draft.sourceTurn ?? null,
    files: [...new Set(draft.files)],
    principal,
    agent: draft.agent ?? null,
    session: draft.session ?? null,
    branch: null,
    commit: null,
  };
}
