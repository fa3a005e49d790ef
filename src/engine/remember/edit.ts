// Changes to memories that exist. Each reads the memory again under the lock, so that no concurrent edit is lost.
import { TenaxError } from "../../model/errors.ts";
import { type Memory, type StoredMemory, typeOfCategory } from "../../model/memory.ts";
import type { MemoryInput, PinInput, SupersedeInput, UpdateInput } from "../../model/remember.ts";
import { textToEmbed } from "../../store/searchable.ts";
import type { MemoryWriter } from "../../store/store.ts";
import { readTime } from "../../text/dates.ts";
import { findMemory, type HeldMemory, present } from "../access/records.ts";
import { authorOf, type Engine } from "../engine.ts";
import { canonicalCategory, distinctLabels, usableContent } from "./enrich.ts";

type Edit = (memory: StoredMemory, memories: MemoryWriter) => Promise<StoredMemory>;

async function edit(engine: Engine, { namespace, memory: { id } }: HeldMemory, change: Edit): Promise<Memory> {
  const memory = await engine.store.write(namespace.id, authorOf(engine), async ({ memories }) =>
    change((await memories.byId(id)) as StoredMemory, memories),
  );
  return present({ namespace, memory });
}

async function refuseRepeat(memories: MemoryWriter, { id, content }: StoredMemory): Promise<void> {
  const twin = await memories.repeatOf(content);
  if (!twin || twin.id === id) return;
  throw new TenaxError(
    "invalid_state",
    `The active memory ${twin.id} has this text already. Use that one, or forget it first.`,
  );
}

export async function update(engine: Engine, { id, ...fields }: UpdateInput): Promise<Memory> {
  const given: Partial<StoredMemory> = Object.fromEntries(
    Object.entries(fields).filter(([, value]) => value !== undefined),
  );
  if (Object.keys(given).length === 0) {
    throw new TenaxError("invalid_input", "There is nothing to update. Give new content, or another field.");
  }
  if (given.content) given.content = usableContent(given.content);
  if (given.category) given.category = canonicalCategory(given.category);
  if (given.tags) given.tags = distinctLabels(given.tags);
  if (given.entities) given.entities = distinctLabels(given.entities);
  if (given.at) given.at = await readTime(given.at, engine.clock());

  const updated = (memory: StoredMemory): StoredMemory => ({
    ...memory,
    // Summaries of the old text would go on answering for the new one.
    ...(given.content && given.content !== memory.content && { abstract: null, overview: null }),
    ...(given.category && memory.type === typeOfCategory(memory.category) && { type: typeOfCategory(given.category) }),
    ...given,
  });
  const held = await findMemory(engine, id);
  const text = textToEmbed(updated(held.memory));
  const [embedding] = (text !== textToEmbed(held.memory) && (await engine.embeddings.embed([text]))) || [];

  return edit(engine, held, async (memory, memories) => {
    const after = updated(memory);
    if (after.status === "active") await refuseRepeat(memories, after);
    const fitting = textToEmbed(after) === text ? embedding : undefined;
    return memories.revise(memory, after, { action: "updated", reason: "requested", embedding: fitting });
  });
}

export async function forget(engine: Engine, { id }: MemoryInput): Promise<Memory> {
  return edit(engine, await findMemory(engine, id), async (memory, memories) =>
    memory.status === "archived"
      ? memory
      : memories.revise(memory, { status: "archived" }, { action: "archived", reason: "requested" }),
  );
}

export async function restore(engine: Engine, { id }: MemoryInput): Promise<Memory> {
  return edit(engine, await findMemory(engine, id), async (memory, memories) => {
    if (memory.status === "active") return memory;
    await refuseRepeat(memories, memory);
    const current = { status: "active", supersededBy: null, validUntil: null } as const;
    return memories.revise(memory, current, { action: "restored", reason: "requested" });
  });
}

export async function pin(engine: Engine, { id, pinned }: PinInput): Promise<Memory> {
  const action = pinned ? "pinned" : "unpinned";
  return edit(engine, await findMemory(engine, id), async (memory, memories) =>
    memory.pinned === pinned ? memory : memories.revise(memory, { pinned }, { action, reason: "requested" }),
  );
}

export async function supersede(engine: Engine, input: SupersedeInput): Promise<Memory> {
  const [outdated, replacement] = [await findMemory(engine, input.id), await findMemory(engine, input.by)];
  if (outdated.memory.id === replacement.memory.id) {
    throw new TenaxError(
      "invalid_input",
      "A memory cannot supersede itself. Save the new fact first, and give its id.",
    );
  }
  if (outdated.namespace.id !== replacement.namespace.id) {
    const where = outdated.namespace.name;
    throw new TenaxError(
      "invalid_input",
      `The two memories are in different namespaces. Save the new one in ${where} first.`,
    );
  }
  return edit(engine, outdated, async (memory, memories) => {
    const by = (await memories.byId(replacement.memory.id)) as StoredMemory;
    if (memory.status === "superseded" && memory.supersededBy === by.id) return memory;
    // With both active, a chain can never close into a cycle.
    for (const { id, status, supersededBy } of [memory, by]) {
      const state = status === "superseded" ? `superseded by ${supersededBy}` : status;
      if (status !== "active") throw new TenaxError("invalid_state", `Memory ${id} is ${state}. Restore it first.`);
    }
    const validUntil = by.at > memory.at ? by.at : engine.clock().toISOString();
    const retired = { status: "superseded", supersededBy: by.id, validUntil } as const;
    return memories.revise(memory, retired, { action: "superseded", reason: "requested" });
  });
}
