// Finds records by id. One that the caller may not read is reported as not found.
import { isAble } from "../../model/access.ts";
import { quote, TenaxError } from "../../model/errors.ts";
import { canonicalId, isUri, memoryUri, parseMemoryUri } from "../../model/ids.ts";
import type { Memory, StoredMemory } from "../../model/memory.ts";
import type { Namespace } from "../../model/namespace.ts";
import type { StoredSession } from "../../model/session.ts";
import type { NamespaceReader } from "../../store/store.ts";
import { tiersOf } from "../../text/shorten.ts";
import { inTurn } from "../../util/async.ts";
import type { Engine } from "./engine.ts";
import { allNamespaces, namespaceNamed } from "./namespaces.ts";
import { reach } from "./reach.ts";

const LISTED_BY = { session: "session list", conflict: "conflicts list", link: "get ID" };

export interface HeldMemory {
  namespace: Namespace;
  memory: StoredMemory;
}

/** The memory as callers see it. */
export function present({ namespace, memory }: HeldMemory): Memory {
  const { id, slug, content, abstract, overview, stated, fileMarks, helped, failed, novelty, linkedWith, ...fields } =
    memory;
  return { id, uri: memoryUri(namespace.name, memory), namespace: namespace.name, ...tiersOf(memory), ...fields };
}

async function lookUp(engine: Engine, reference: string): Promise<HeldMemory | undefined> {
  const { store } = engine;
  const uri = isUri(reference) ? parseMemoryUri(reference) : undefined;
  const id = canonicalId(reference);
  const namespace = await (uri
    ? namespaceNamed(engine, uri.namespace)
    : reach(engine, await store.catalogue.holderOfMemory(id)));
  if (!namespace) return undefined;
  const { memories } = store.read(namespace.id);
  const memory = await (uri ? memories.bySlug(uri.slug) : memories.byId(id));
  return memory && { namespace, memory };
}

export async function importedAs(engine: Engine, reference: string): Promise<HeldMemory | undefined> {
  const ids = await engine.store.catalogue.importedAs(reference);
  const found = (await inTurn(ids, (id) => lookUp(engine, id))).flatMap((held) => held ?? []);
  if (found.length <= 1) return found[0];
  const choices = found.slice(0, 5).map(({ namespace, memory }) => `${memory.id} in ${namespace.name}`);
  throw new TenaxError("invalid_input", `More than one imported memory had that id. Say which: ${choices.join(", ")}.`);
}

export async function findMemory(engine: Engine, reference: string): Promise<HeldMemory> {
  const held = (await lookUp(engine, reference)) ?? (await importedAs(engine, reference));
  if (held) return held;
  throw new TenaxError(
    "not_found",
    `There is no memory ${quote(reference)}. Search or list to find its id; a turn has one too, but is no memory.`,
  );
}

/** For the kinds of record that have no index across namespaces. */
export async function findInAny<Found>(
  engine: Engine,
  kind: keyof typeof LISTED_BY,
  id: string,
  find: (reader: NamespaceReader, id: string) => Promise<Found | undefined>,
): Promise<{ namespace: Namespace; record: Found }> {
  for (const namespace of await allNamespaces(engine)) {
    const record = await find(engine.store.read(namespace.id), canonicalId(id));
    if (record) return { namespace, record };
  }
  throw new TenaxError("not_found", `There is no ${kind} ${quote(id)}. See \`tenax ${LISTED_BY[kind]}\`.`);
}

export async function findSession(
  engine: Engine,
  id: string,
): Promise<{ namespace: Namespace; session: StoredSession }> {
  const { namespace, record } = await findInAny(engine, "session", id, ({ sessions }, key) => sessions.byId(key));
  return { namespace, session: record };
}

export function isOwnMemory({ principal, rights }: Engine, memory: StoredMemory): boolean {
  return memory.principal === principal && (!rights.agent || memory.agent === rights.agent);
}

/** Checks only the caller's role. The store checks whether they may write to the namespace. */
export function mayEdit(engine: Engine, memory: StoredMemory): boolean {
  return isAble(engine.rights, "edit") || (isAble(engine.rights, "editOwn") && isOwnMemory(engine, memory));
}
