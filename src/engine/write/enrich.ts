// Turns what a caller sent into a whole memory.
import { TenaxError } from "../../model/errors.ts";
import { newId } from "../../model/ids.ts";
import { canonicalCategory, type StoredMemory, typeOfCategory } from "../../model/memory.ts";
import type { Draft } from "../../model/save.ts";
import { confidenceOf, emotionOf, importanceOf, inferCategory } from "../../text/appraise.ts";
import { readTime } from "../../text/dates.ts";
import { canonicalEntity, entitiesIn } from "../../text/entities.ts";
import { isWhollyRedacted } from "../../text/redact.ts";
import { slugOf } from "../../text/shorten.ts";
import { fold } from "../../text/terms.ts";

export type Aliases = ReadonlyMap<string, string>;

const STATABLE = [
  "category",
  "type",
  "importance",
  "confidence",
  "emotion",
  "at",
  "visibility",
  "agent",
  "session",
] as const;

/** Keeps the first spelling of each. */
export function distinctLabels(labels: readonly string[]): string[] {
  const seen = new Set<string>();
  return labels.filter((label) => seen.size < seen.add(fold(label)).size);
}

export function usableContent(content: string): string {
  if (!isWhollyRedacted(content)) return content.trim();
  throw new TenaxError("invalid_input", "content is all private or secret, so nothing is left to save.");
}

export function statedIn(fields: Partial<Record<(typeof STATABLE)[number], unknown>>): string[] {
  return STATABLE.filter((name) => fields[name] !== undefined);
}

/** Works out from the text each field that nobody stated. Doing it again changes nothing. */
export function appraised(memory: StoredMemory, aliases: Aliases): StoredMemory {
  const { content, category, origin, entity, stated } = memory;
  const type = stated.includes("type") ? memory.type : typeOfCategory(category);
  const named = [...(entity ? [entity] : []), ...memory.entities].map((name) => canonicalEntity(name, aliases));
  return {
    ...memory,
    type,
    entity: entity && canonicalEntity(entity, aliases),
    entities: distinctLabels([...named, ...entitiesIn(content, aliases)]),
    importance: stated.includes("importance") ? memory.importance : importanceOf(content, category),
    confidence: stated.includes("confidence") ? memory.confidence : confidenceOf(content, type, origin),
    emotion: stated.includes("emotion") ? memory.emotion : emotionOf(content),
  };
}

/** All that can be known without the store. `appraised` fills in the rest. */
export async function memoryFrom(draft: Draft, principal: string, now: Date): Promise<StoredMemory> {
  const content = usableContent(draft.content);
  const learnedAt = now.toISOString();
  return {
    id: newId(),
    slug: slugOf(content),
    content,
    abstract: draft.abstract ?? null,
    overview: draft.overview ?? null,
    category: draft.category ? canonicalCategory(draft.category) : inferCategory(content),
    type: draft.type ?? "semantic",
    tags: distinctLabels(draft.tags ?? []),
    entities: draft.entities ?? [],
    entity: draft.entity ?? null,
    importance: draft.importance ?? 0,
    confidence: draft.confidence ?? 0,
    emotion: draft.emotion ?? null,
    stated: statedIn(draft),
    metadata: draft.metadata ?? {},
    visibility: draft.visibility ?? "public",
    pinned: draft.pinned ?? false,
    status: "active",
    supersededBy: null,
    at: draft.at ? await readTime(draft.at, now) : learnedAt,
    validUntil: null,
    createdAt: learnedAt,
    updatedAt: learnedAt,
    term: "short",
    useCount: 0,
    lastUsedAt: null,
    helped: 0,
    failed: 0,
    novelty: 1,
    linkedWith: null,
    origin: draft.origin ?? "saved",
    principal,
    agent: draft.agent ?? null,
    session: draft.session ?? null,
    sourceTurn: draft.sourceTurn ?? null,
    sources: [],
    importedId: null,
    branch: null,
    commit: null,
    package: null,
    files: [...new Set(draft.files)],
    fileMarks: {},
  };
}
