// The user's own side of a team's project: the project of the same folder in the home's store. It holds what they had
// before they joined, and what the server would not take. Nothing leaves it until they publish it.
import { LOCAL_PRINCIPAL, type Published, type PublishInput } from "../../../model/access.ts";
import { TenaxError, unless } from "../../../model/errors.ts";
import { derivedId, isIdPrefix } from "../../../model/ids.ts";
import { isFromRepository, isItem, isSummary, type Memory, type StoredMemory } from "../../../model/memory.ts";
import { GLOBAL } from "../../../model/namespace.ts";
import type { Records } from "../../../model/records.ts";
import type { SyncRecord } from "../../../model/replication.ts";
import type { Draft, SaveManyResult } from "../../../model/save.ts";
import type { Unpublished, UnpublishedInput } from "../../../model/unpublished.ts";
import type { NamespaceWriter } from "../../../store/store.ts";
import { inTurn } from "../../../util/async.ts";
import { grouped } from "../../../util/collections.ts";
import { isAboutAuthor } from "../../core/audience.ts";
import { authorOf, type Engine } from "../../core/engine.ts";
import { wholeId } from "../../core/id-prefixes.ts";
import { createNamespace } from "../../core/namespaces.ts";
import { pagesOf } from "../../core/pages.ts";
import { findMemory, type HeldMemory, present } from "../../core/records.ts";
import { shownUrl, type Team } from "../../core/team.ts";
import { keepOne } from "../../write/publish.ts";
import { currentSlug, revise } from "../../write/revise.ts";
import {
  atHome,
  localNamespace,
  mayAddTo,
  openReplica,
  privateNamespaces,
  replicaPath,
  replicated,
} from "./replica.ts";

/** Small enough for one request, at the largest size of a memory. */
const MEMORIES_PER_SAVE = 50;

/** The server may still have a memory of that id, so the copy gets another, and is found by both. */
async function keepMemory(writer: NamespaceWriter, memory: StoredMemory): Promise<void> {
  const id = derivedId("kept", memory.id, memory.content);
  if (await writer.memories.byId(id)) return;
  const isTaken = await writer.memories.isSlugTaken(memory.slug);
  const status = memory.status === "superseded" ? "archived" : memory.status;
  const copy = { ...memory, id, importedId: memory.id, status, supersededBy: null };
  await writer.memories.add({ ...copy, slug: isTaken ? await currentSlug(writer, copy) : memory.slug });
}

async function keepSession({ sessions }: NamespaceWriter, session: Records["session"]): Promise<void> {
  const twin = session.hostSession ? await sessions.ofHost(session.agent, session.hostSession) : undefined;
  const copy = { ...session, parent: null, ...(twin && twin.id !== session.id && { hostSession: null }) };
  await ((await sessions.byId(session.id)) ? sessions.update(copy, "updated") : sessions.add(copy));
}

/** Copies those of the records that the user wrote, and says how many they are. Safe to repeat. */
export async function keepPrivately(caller: Engine, localName: string, records: SyncRecord[]): Promise<number> {
  const own = <Kind extends "memory" | "session" | "turn">(wanted: Kind): Records[Kind][] =>
    records
      .flatMap(({ kind, value }) => (kind === wanted && value ? [value as Records[Kind]] : []))
      .filter(({ principal }) => principal === LOCAL_PRINCIPAL);
  const [memories, sessions, turns] = [own("memory"), own("session"), own("turn")];
  const count = memories.length + sessions.length + turns.length;
  if (count === 0) return 0;
  const engine = atHome(caller).with({ rights: { admin: true, roles: [] } });
  const { id } = (await localNamespace(engine, localName)) ?? (await createNamespace(engine, localName));
  const inOrder = turns.toSorted((a, b) => a.position - b.position);
  await engine.store.write(id, authorOf(engine), async (writer) => {
    for (const session of sessions) await keepSession(writer, session);
    for (const [session, said] of grouped(inOrder.map((turn) => [turn.session, turn])))
      await writer.turns.append(session, said);
    for (const memory of memories) await keepMemory(writer, memory);
  });
  return count;
}

/** What is about the user or was hidden on purpose is published only by its id. A clone brings its own files. */
function isOffered(memory: StoredMemory): boolean {
  const isHidden = memory.stated.includes("visibility") && ["personal", "private"].includes(memory.visibility);
  return !isHidden && !isAboutAuthor(memory) && !isItem(memory) && !isSummary(memory) && !isFromRepository(memory);
}

async function privateProject(engine: Engine, team: Team): Promise<HeldMemory["namespace"] | undefined> {
  const own = await replicated(engine, await openReplica(engine, replicaPath(engine, team)), team.namespace);
  return (await privateNamespaces(engine, [{ ...own?.binding, localName: team.localName }]))[0];
}

export async function offeredMemories(engine: Engine, team: Team, most = Infinity): Promise<HeldMemory[]> {
  const namespace = await privateProject(engine, team);
  const held: HeldMemory[] = [];
  if (namespace)
    for await (const page of pagesOf(engine.store.read(namespace.id))) {
      held.push(...page.filter(isOffered).map((memory) => ({ namespace, memory })));
      if (held.length > most) break;
    }
  return held;
}

/** What this machine held before the project used the server waits too, ahead of what the server holds. */
export async function listUnpublishedOnServer(
  engine: Engine,
  team: Team,
  input: UnpublishedInput,
): Promise<Unpublished> {
  const served = await team.call<Unpublished>("listUnpublished", input);
  const replica = await openReplica(engine, replicaPath(engine, team));
  const mayPublish = await mayAddTo(replica, await replicated(engine, replica, team.namespace));
  const earlier = mayPublish && team.localName !== GLOBAL ? await offeredMemories(engine, team, input.limit) : [];
  const all = [...earlier.map(present), ...served.memories];
  return {
    memories: all.slice(0, input.limit),
    hasMore: served.hasMore || all.length > input.limit,
    server: shownUrl(team),
  };
}

/** Its earlier wordings and its conversation stay behind. */
function draftOf(memory: StoredMemory): Draft {
  const { content, category, type, tags, entities, importance, confidence, metadata, pinned, at, files } = memory;
  const optional = { abstract: memory.abstract, overview: memory.overview, entity: memory.entity, agent: memory.agent };
  return {
    ...{ content, category, type, tags, entities, importance, confidence, metadata, pinned, at, files },
    ...Object.fromEntries(Object.entries(optional).filter(([, value]) => value !== null)),
    origin: memory.origin,
    visibility: "public",
  };
}

/** Each is saved before it is archived, and a second copy folds into the first, so it is safe to run again. */
async function moveToServer(engine: Engine, team: Team, held: HeldMemory[]): Promise<Memory[]> {
  const moved: Memory[] = [];
  for (let start = 0; start < held.length; start += MEMORIES_PER_SAVE) {
    const page = held.slice(start, start + MEMORIES_PER_SAVE);
    const memories = page.map(({ memory }) => draftOf(memory));
    const { results } = await team.call<SaveManyResult>("saveMany", { namespace: team.namespace, memories });
    await engine.store.write((page[0] as HeldMemory).namespace.id, authorOf(engine), async (writer) => {
      for (const memory of await writer.memories.byIds(page.map((each) => each.memory.id)))
        await revise(writer, memory, { status: "archived" }, { action: "archived", reason: "moved" });
    });
    const ids = [...new Set(results.map(({ id }) => id))];
    moved.push(...(await team.call<{ memories: Memory[] }>("getMany", { ids })).memories);
  }
  return moved;
}

async function keepHere(engine: Engine, held: HeldMemory[]): Promise<Memory[]> {
  const namespace = held[0]?.namespace;
  if (!namespace) return [];
  const kept = await engine.store.write(namespace.id, authorOf(engine), (writer) =>
    inTurn(held, ({ memory }) => keepOne(writer, memory.id)),
  );
  return kept.flatMap((memory) => (memory ? present({ namespace, memory }) : []));
}

async function privateMemory(engine: Engine, team: Team, reference: string): Promise<HeldMemory | undefined> {
  const namespace = await privateProject(engine, team);
  if (!namespace) return undefined;
  const inside = atHome(engine).with({ rights: { ...engine.rights, namespaces: [namespace.id] } });
  const id = isIdPrefix(reference) ? await wholeId(inside, ["memory"], reference, namespace.name) : reference;
  const held = await unless("not_found", findMemory(inside, id));
  return held?.memory.status === "active" ? held : undefined;
}

/** `publish` in a team's project. What is private goes to the server; the rest is the server's to publish. */
export async function publishToServer(engine: Engine, team: Team, input: PublishInput): Promise<Published> {
  const { local, ids = [], dryRun = false, session, all } = input;
  if (local && (ids.length > 0 || session || all))
    throw new TenaxError("invalid_input", "Say what to publish: some ids, a session, all, or local.");
  const named = await inTurn(ids, (id) => privateMemory(engine, team, id));
  const held = local ? await offeredMemories(engine, team) : named.flatMap((each) => each ?? []);
  if (!local && held.length === 0) return team.call("publish", input);
  const others = ids.filter((_, index) => !named[index]);
  const served = others.length > 0 ? await team.call<Published>("publish", { ...input, ids: others }) : undefined;
  const own = dryRun
    ? held.map(present)
    : await (input.keepPrivate ? keepHere(engine, held) : moveToServer(engine, team, held));
  return { memories: [...(served?.memories ?? []), ...own], dryRun, writes: served?.writes ?? [] };
}
