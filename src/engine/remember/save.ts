import { isDeepStrictEqual } from "node:util";
import type { StoredMemory } from "../../model/memory.ts";
import type { Draft, SaveInput, SaveManyInput, SaveManyResult, SaveResult } from "../../model/remember.ts";
import { memoryUri } from "../../model/uri.ts";
import type { Embedding } from "../../store/search-index.ts";
import { textToEmbed } from "../../store/searchable.ts";
import type { MemoryWriter } from "../../store/store.ts";
import { REDACTED } from "../../text/redact.ts";
import { forWriting } from "../access/namespaces.ts";
import { authorOf, type Engine } from "../engine.ts";
import { distinctLabels, enrich } from "./enrich.ts";
import { provenanceFor } from "./provenance.ts";

/** A repeat adds no memory, but whatever else it brought is kept. */
async function reinforce(
  memories: MemoryWriter,
  existing: StoredMemory,
  repeat: StoredMemory,
  draft: Draft,
): Promise<void> {
  const merged = {
    ...existing,
    tags: distinctLabels([...existing.tags, ...repeat.tags]),
    entities: distinctLabels([...existing.entities, ...repeat.entities]),
    files: [...new Set([...existing.files, ...repeat.files])],
    metadata: { ...repeat.metadata, ...existing.metadata },
    abstract: existing.abstract ?? repeat.abstract,
    overview: existing.overview ?? repeat.overview,
    importance: Math.max(existing.importance, draft.importance ?? 0),
    pinned: existing.pinned || repeat.pinned,
  };
  if (!isDeepStrictEqual(merged, existing))
    await memories.revise(existing, merged, { action: "reinforced", reason: "repeated" });
  await memories.markUsed(existing.id);
}

async function addWithFreeSlug(
  memories: MemoryWriter,
  memory: StoredMemory,
  embedding?: Embedding,
): Promise<StoredMemory> {
  // The id's random end makes a suffix without counting the memories that share the slug.
  let { slug } = memory;
  for (let length = 4; await memories.bySlug(slug); length++)
    slug = `${memory.slug}-${memory.id.slice(-length).toLowerCase()}`;
  await memories.add({ ...memory, slug }, embedding);
  return { ...memory, slug };
}

/** The one path by which a memory enters the store. All of the drafts are saved, or none. */
export async function saveMany(
  engine: Engine,
  { namespace: name, memories: drafts }: SaveManyInput,
): Promise<SaveManyResult> {
  if (drafts.length === 0) return { added: 0, duplicates: 0, results: [] };
  const now = engine.clock();
  const enriched = await Promise.all(drafts.map((draft) => enrich(draft, engine.principal, now)));
  const namespace = await forWriting(engine, name);
  const provenanceOf = await provenanceFor(engine, namespace);
  const incoming = await Promise.all(enriched.map(async (memory) => ({ ...memory, ...(await provenanceOf(memory)) })));
  // Before the transaction, so that the model never holds the lock.
  const embeddings = await engine.embeddings.embed(incoming.map(textToEmbed));

  const results = await engine.store.write(namespace.id, authorOf(engine, incoming[0]?.agent), async ({ memories }) => {
    const saved: SaveResult[] = [];
    for (const [index, memory] of incoming.entries()) {
      const existing = await memories.repeatOf(memory.content);
      if (existing) await reinforce(memories, existing, memory, drafts[index] as Draft);
      const kept = existing ?? (await addWithFreeSlug(memories, memory, embeddings?.[index]));
      const outcome = existing ? "duplicate" : "added";
      saved.push({
        id: kept.id,
        uri: memoryUri(namespace.name, kept),
        outcome,
        ...(kept.content.includes(REDACTED) && { redacted: true }),
        superseded: [],
        conflicts: [],
      });
    }
    return saved;
  });
  const added = results.filter(({ outcome }) => outcome === "added").length;
  return { added, duplicates: results.length - added, results };
}

export async function save(engine: Engine, { namespace, ...draft }: SaveInput): Promise<SaveResult> {
  const { results } = await saveMany(engine, { namespace, memories: [draft] });
  return results[0] as SaveResult;
}
