// Changes to memories that exist. Each reads the memory again under the lock, so that no concurrent edit is lost.
import { TenaxError } from "../../model/errors.ts";
import { canonicalCategory, type Memory, type StoredMemory } from "../../model/memory.ts";
import type { ForgottenMemory, MemoryInput, PinInput, SupersedeInput, UpdateInput } from "../../model/save.ts";
import { locateFile } from "../../providers/files/source-files.ts";
import { textToEmbed } from "../../store/search-index.ts";
import type { NamespaceWriter } from "../../store/store.ts";
import { readTime } from "../../text/dates.ts";
import { entitiesIn } from "../../text/entities.ts";
import { embedIn } from "../core/embed.ts";
import { authorOf, type Engine } from "../core/engine.ts";
import { repositoryFor } from "../core/locate.ts";
import { findMemory, type HeldMemory, isOwnMemory, present } from "../core/records.ts";
import { type Aliases, appraised, distinctLabels, statedIn, usableContent } from "./enrich.ts";
import { judgeAhead } from "./judge.ts";
import { codeMarker } from "./provenance.ts";
import { raiseConflicts } from "./reconcile.ts";
import { CURRENT, noteUse, refuseRepeat, replaceWith, requireActive, revise, shownTo, summariesOf } from "./revise.ts";

export type Edit = (memory: StoredMemory, writer: NamespaceWriter) => Promise<StoredMemory>;

const REQUESTED = { reason: "requested" } as const;

export async function edit(engine: Engine, { namespace, memory: { id } }: HeldMemory, change: Edit): Promise<Memory> {
  const memory = await engine.store.write(namespace.id, authorOf(engine), async (writer) =>
    change((await writer.memories.byId(id)) as StoredMemory, writer),
  );
  return present({ namespace, memory });
}

async function checkedFields(fields: Omit<UpdateInput, "id">, now: Date): Promise<Partial<StoredMemory>> {
  const given: Partial<StoredMemory> = Object.fromEntries(
    Object.entries(fields).filter(([, value]) => value !== undefined),
  );
  if (Object.keys(given).length === 0) {
    throw new TenaxError("invalid_input", "There is nothing to update. Give new content, or another field.");
  }
  if (given.content) given.content = usableContent(given.content);
  if (given.category) given.category = canonicalCategory(given.category);
  if (given.tags) given.tags = distinctLabels(given.tags);
  if (given.at) given.at = await readTime(given.at, now);
  return given;
}

function updated(memory: StoredMemory, given: Partial<StoredMemory>, aliases: Aliases): StoredMemory {
  const rewritten = given.content !== undefined && given.content !== memory.content;
  const inOldText = rewritten ? entitiesIn(memory.content, aliases) : [];
  // What came from the old text would go on answering for the new one.
  const cleared = {
    abstract: null,
    overview: null,
    linkedWith: null,
    entities: memory.entities.filter((name) => !inOldText.includes(name)),
  };
  const stated = [...new Set([...memory.stated, ...statedIn(given)])];
  return appraised({ ...memory, ...(rewritten && cleared), ...given, stated }, aliases);
}

/** Whoever changes a memory's words answers for them, or they could put words in another's mouth. */
function authorshipOf({ principal, rights }: Engine, before: StoredMemory, after: StoredMemory): Partial<StoredMemory> {
  const isReworded = (["content", "abstract", "overview"] as const).some((tier) => after[tier] !== before[tier]);
  return isReworded && before.principal !== principal ? { principal, agent: rights.agent ?? null } : {};
}

export async function update(engine: Engine, { id, ...fields }: UpdateInput): Promise<Memory> {
  const given = await checkedFields(fields, engine.clock());
  const held = await findMemory(engine, id);
  if (given.visibility && !isOwnMemory(engine, held.memory))
    throw new TenaxError("forbidden", "Only its author decides who sees a memory.");
  const aliases = await engine.store.read(held.namespace.id).entities.aliases();
  const draft = updated(held.memory, given, aliases);
  const repository = given.content || given.files ? await repositoryFor(engine, held.namespace) : undefined;
  if (repository) {
    // New text vouches for the files that are there, and lets go of those that are gone.
    const files =
      given.files ?? held.memory.files.filter((path) => locateFile(repository.worktree, repository.worktree, path));
    Object.assign(given, await codeMarker(engine, repository)({ ...draft, files }), { package: draft.package });
  }
  const text = textToEmbed(draft);
  const [embedding] = text === textToEmbed(held.memory) ? [] : await embedIn(engine, held.namespace, [text]);
  const candidates = given.content ? [{ memory: draft, embedding, nearKeys: [] }] : [];
  const verdicts = await judgeAhead(engine, engine.store.read(held.namespace.id), candidates);

  return edit(engine, held, async (memory, writer) => {
    const edited = updated(memory, given, aliases);
    const mayGainReaders = memory.visibility !== "public" && edited.visibility !== memory.visibility;
    const after = {
      ...(mayGainReaders ? await shownTo(writer, edited, edited.visibility) : edited),
      ...authorshipOf(engine, memory, edited),
    };
    if (after.status === "active") await refuseRepeat(writer.memories, after);
    const fitting = textToEmbed(after) === text ? embedding : undefined;
    const revised = await revise(writer, memory, after, { action: "updated", ...REQUESTED, embedding: fitting });
    if (given.content && revised.status === "active")
      await raiseConflicts(writer, revised, fitting, engine.clock(), verdicts);
    return revised;
  });
}

export const archiving: Edit = async (memory, writer) =>
  memory.status === "archived"
    ? memory
    : revise(writer, memory, { status: "archived" }, { action: "archived", ...REQUESTED });

export function restoring(now: Date): Edit {
  return async (memory, writer) => {
    if (memory.status === "active") return memory;
    await refuseRepeat(writer.memories, memory);
    const restored = await revise(writer, memory, CURRENT, { action: "restored", ...REQUESTED });
    // Or the next upkeep would find it as faded as before.
    await noteUse(writer, restored, now);
    await raiseConflicts(writer, restored, undefined, now);
    return restored;
  };
}

export function pinning(pinned: boolean): Edit {
  const action = pinned ? "pinned" : "unpinned";
  return async (memory, writer) =>
    memory.pinned === pinned ? memory : revise(writer, memory, { pinned }, { action, ...REQUESTED });
}

export async function forget(engine: Engine, { id }: MemoryInput): Promise<ForgottenMemory> {
  let summaries: string[] = [];
  const memory = await edit(engine, await findMemory(engine, id), async (current, writer) => {
    const quoting = current.status === "archived" ? [] : await summariesOf(writer, [current.id]);
    summaries = quoting.filter(({ status }) => status === "active").map((summary) => summary.id);
    return archiving(current, writer);
  });
  return summaries.length > 0 ? { ...memory, summaries } : memory;
}

export async function restore(engine: Engine, { id }: MemoryInput): Promise<Memory> {
  return edit(engine, await findMemory(engine, id), restoring(engine.clock()));
}

export async function pin(engine: Engine, { id, pinned }: PinInput): Promise<Memory> {
  return edit(engine, await findMemory(engine, id), pinning(pinned));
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
  return edit(engine, outdated, async (memory, writer) => {
    const by = (await writer.memories.byId(replacement.memory.id)) as StoredMemory;
    if (memory.status === "superseded" && memory.supersededBy === by.id) return memory;
    [memory, by].forEach(requireActive);
    return replaceWith(writer, memory, by, REQUESTED, engine.clock());
  });
}
