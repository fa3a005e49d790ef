// Moving memories between their author's eyes and the team's.
import type { Published, PublishInput } from "../../model/access.ts";
import { TenaxError } from "../../model/errors.ts";
import { isItem, MEMORY_STATUSES, type Memory, type StoredMemory } from "../../model/memory.ts";
import type { Namespace } from "../../model/namespace.ts";
import type { Unpublished, UnpublishedInput } from "../../model/unpublished.ts";
import type { NamespaceWriter } from "../../store/store.ts";
import { inTurn } from "../../util/async.ts";
import { isAboutAuthor, isPersonalByDefault } from "../core/audience.ts";
import { authorOf, type Engine } from "../core/engine.ts";
import { existingNamespace, forReading, maintainedNamespaces } from "../core/namespaces.ts";
import { pagesOf } from "../core/pages.ts";
import { findMemory, type HeldMemory, isOwnMemory, present } from "../core/records.ts";
import { raiseConflicts } from "./reconcile.ts";
import { currentSlug, hasCurrentSlug, repeatOf, retire, revise, shownTo, writeOf } from "./revise.ts";

/** Whether its slug spells a wording that was edited out before the readers came. */
async function hasTellingSlug(
  { memories }: NamespaceWriter,
  memory: StoredMemory,
  hadReaders: boolean,
): Promise<boolean> {
  if (isItem(memory) || hasCurrentSlug(memory)) return false;
  return (await memories.revisions(memory.id)).some(
    ({ memory: before }) =>
      before.slug === memory.slug &&
      before.content !== memory.content &&
      !(hadReaders && before.visibility === "public"),
  );
}

/**
 * Readies a namespace for other people: makes personal what would have been so, had they been there when it was
 * written. Returns how many current memories that was.
 */
export async function prepareForReaders(engine: Engine, { id, owner }: Namespace): Promise<number> {
  const store = engine.store.unviewed();
  const author = { at: engine.clock().toISOString(), principal: owner, agent: null };
  const hadReaders = (await store.catalogue.grants(id)).length > 0;
  let withheld = 0;
  for await (const page of pagesOf(store.read(id), { statuses: MEMORY_STATUSES })) {
    const due = page.filter((memory) => isPersonalByDefault(memory) || !hasCurrentSlug(memory));
    if (due.length === 0) continue;
    await store.write(id, author, async (writer) => {
      for (const each of due) {
        // Read in turn: hiding one memory also hides its summary.
        const memory = await writer.memories.byId(each.id);
        if (!memory) continue;
        const revision = { action: "updated", reason: "withheld", changedAt: memory.updatedAt } as const;
        if (isPersonalByDefault(memory)) {
          await revise(writer, memory, { visibility: "personal" }, revision);
          if (memory.status === "active") withheld++;
        } else if (await hasTellingSlug(writer, memory, hadReaders))
          await revise(writer, memory, { slug: await currentSlug(writer, memory) }, revision);
      }
    });
  }
  await store.write(id, author, (writer) => writer.namespace.remember({ isShared: true }));
  return withheld;
}

async function named(engine: Engine, references: string[]): Promise<HeldMemory[]> {
  const held = await inTurn(references, (reference) => findMemory(engine, reference));
  if (held.every(({ memory }) => isOwnMemory(engine, memory))) return held;
  throw new TenaxError("forbidden", "Only its author decides who sees a memory.");
}

/** What is about its author, or was made private on purpose, is published only by its id. */
async function captured(
  engine: Engine,
  namespace: Namespace,
  session?: string,
  most = Infinity,
): Promise<HeldMemory[]> {
  const isDue = (memory: StoredMemory): boolean =>
    isOwnMemory(engine, memory) && !memory.stated.includes("visibility") && !isAboutAuthor(memory);
  const held: HeldMemory[] = [];
  // Preferences stay personal for good, so they would be most of what is read.
  const filter = { session, isPersonal: true, exceptCategory: "preference" } as const;
  for await (const page of pagesOf(engine.store.read(namespace.id), filter)) {
    held.push(...page.filter(isDue).map((memory) => ({ namespace, memory })));
    if (held.length > most) break;
  }
  return held;
}

export async function listUnpublished(engine: Engine, { limit, ...selection }: UnpublishedInput): Promise<Unpublished> {
  const writable = new Set((await maintainedNamespaces(engine)).map(({ id }) => id));
  const { namespaces } = await forReading(engine, selection);
  const shared = namespaces.filter(({ id, state }) => state.isShared && writable.has(id));
  const held = (await inTurn(shared, (namespace) => captured(engine, namespace, undefined, limit))).flat();
  const oldestFirst = held.sort((a, b) => (a.memory.id < b.memory.id ? -1 : 1));
  return { memories: oldestFirst.slice(0, limit).map(present), hasMore: held.length > limit, server: null };
}

/** Returns the memory that the team now reads, which is another if it knew this already. */
async function publishOne(writer: NamespaceWriter, id: string, now: Date): Promise<StoredMemory | undefined> {
  const memory = await writer.memories.byId(id);
  if (!memory || memory.visibility === "public") return undefined;
  const shown = await shownTo(writer, memory, "public");
  const twin = memory.status === "active" ? await repeatOf(writer.memories, shown) : undefined;
  if (twin) {
    await retire(writer, memory, twin, { reason: "repeated" }, now);
    return twin;
  }
  const published = await revise(writer, memory, shown, { action: "updated", reason: "requested" });
  if (published.status === "active") await raiseConflicts(writer, published, undefined, now);
  return published;
}

/** Makes its visibility its author's choice, which takes it off the list of what waits. */
export async function keepOne(writer: NamespaceWriter, id: string): Promise<StoredMemory | undefined> {
  const memory = await writer.memories.byId(id);
  const isHidden = memory?.visibility === "personal" || memory?.visibility === "private";
  if (!memory || (isHidden && memory.stated.includes("visibility"))) return undefined;
  const chosen: Partial<StoredMemory> = {
    visibility: isHidden ? memory.visibility : "personal",
    stated: [...new Set([...memory.stated, "visibility"])],
  };
  return revise(writer, memory, chosen, { action: "updated", reason: "requested" });
}

export async function publish(engine: Engine, input: PublishInput): Promise<Published> {
  const { ids = [], session, all = false, dryRun = false } = input;
  if (input.local)
    throw new TenaxError("invalid_state", "This project is on no team's server, so there is nowhere to publish it to.");
  if ([ids.length > 0, session !== undefined, all].filter(Boolean).length !== 1)
    throw new TenaxError("invalid_input", "Say what to publish: some ids, a session, or all.");
  const held =
    ids.length > 0
      ? await named(engine, ids)
      : await captured(engine, await existingNamespace(engine, input.namespace), session);
  const due = held.filter(({ memory }) => input.keepPrivate || memory.visibility !== "public");
  if (dryRun) return { memories: due.map(present), dryRun, writes: [] };
  const namespaces = new Map(held.map(({ namespace }) => [namespace.id, namespace]));
  const results = await inTurn(namespaces.values(), (namespace) =>
    engine.store.write(namespace.id, authorOf(engine), async (writer) => {
      const memories: Memory[] = [];
      for (const id of held.flatMap((each) => (each.namespace.id === namespace.id ? each.memory.id : []))) {
        const memory = await (input.keepPrivate ? keepOne(writer, id) : publishOne(writer, id, engine.clock()));
        if (memory) memories.push(present({ namespace, memory }));
      }
      return { memories, writes: memories.length > 0 ? [await writeOf(writer, namespace.name)] : [] };
    }),
  );
  return {
    memories: results.flatMap(({ memories }) => memories),
    dryRun,
    writes: results.flatMap(({ writes }) => writes),
  };
}
