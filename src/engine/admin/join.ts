// A namespace that was granted takes a name among the grantee's own only when they join it.
import type { Joined, JoinInput } from "../../model/access.ts";
import { quote, TenaxError } from "../../model/errors.ts";
import { newId } from "../../model/ids.ts";
import { isItem, isSummary, type StoredMemory } from "../../model/memory.ts";
import type { Namespace } from "../../model/namespace.ts";
import { compareByRules } from "../../text/claims/compare.ts";
import { slugOf } from "../../text/shorten.ts";
import { isPersonalByDefault } from "../core/audience.ts";
import { authorOf, type Engine } from "../core/engine.ts";
import { pagesOf } from "../core/pages.ts";
import { grantedNamed, type Reached, reachByName } from "../core/reach.ts";
import { reconcile } from "../write/reconcile.ts";
import { revise } from "../write/revise.ts";

/** Its earlier wordings and its conversation stay behind. */
function copyOf(memory: StoredMemory): StoredMemory {
  const visibility = isPersonalByDefault(memory) ? "personal" : memory.visibility;
  return {
    ...memory,
    id: newId(),
    slug: slugOf(memory.content),
    visibility,
    sources: [],
    sourceTurn: null,
    importedId: null,
  };
}

/** Each page is copied before it is archived, and a second copy folds into the first, so it is safe to run again. */
async function moveMemories(engine: Engine, from: Namespace, to: Namespace): Promise<number> {
  const { store, principal } = engine;
  // Only the caller's own may be retired: what the team wrote is at most disputed.
  const arrival = {
    embedding: undefined,
    nearKeys: [],
    supersedes: [],
    mayEdit: (other: StoredMemory) => other.principal === principal,
  };
  let moved = 0;
  for await (const page of pagesOf(store.read(from.id))) {
    const own = page.filter((memory) => memory.principal === principal && !isItem(memory) && !isSummary(memory));
    const setting = { verdicts: compareByRules, defaultBranch: null, now: engine.clock() };
    await store.write(to.id, authorOf(engine), async (writer) => {
      for (const memory of own) await reconcile(writer, { ...arrival, memory: copyOf(memory) }, setting);
    });
    await store.write(from.id, authorOf(engine), async (writer) => {
      for (const memory of await writer.memories.byIds(own.map(({ id }) => id)))
        await revise(writer, memory, { status: "archived" }, { action: "archived", reason: "requested" });
    });
    moved += own.length;
  }
  return moved;
}

/** Renames it, and returns the new name. */
async function setAside(engine: Engine, { id, name }: Namespace): Promise<string> {
  let aside = `${name}-before-join`;
  for (let number = 2; (await engine.store.catalogue.named(engine.principal, [aside])).length > 0; number++)
    aside = `${name}-before-join-${number}`;
  await engine.store.write(id, authorOf(engine), (writer) => writer.namespace.update({ name: aside }));
  return aside;
}

async function requireUnbound({ store, principal }: Engine, own: Namespace): Promise<void> {
  if (!(await store.catalogue.checkouts(principal)).some(({ namespaceId }) => namespaceId === own.id)) return;
  throw new TenaxError(
    "invalid_state",
    `Your ${quote(own.name)} is bound to a folder of this machine. Grant that one to the others, who can then join it.`,
  );
}

async function toJoin(engine: Engine, reference: string): Promise<Reached> {
  const granted = await grantedNamed(engine, reference);
  if (granted.length === 1) return granted[0] as Reached;
  if (granted.length === 0)
    throw new TenaxError("not_found", `Nobody has shared ${quote(reference)} with you. See \`tenax namespace list\`.`);
  const choices = granted.map(({ id, owner }) => `${id} is ${owner}'s`).join(", ");
  throw new TenaxError(
    "invalid_input",
    `More than one namespace is named ${quote(reference)}. Give its id: ${choices}.`,
  );
}

export async function joinNamespace(engine: Engine, { namespace: reference }: JoinInput): Promise<Joined> {
  const shared = await toJoin(engine, reference);
  const { name, owner } = shared;
  const [own] = await engine.store.catalogue.named(engine.principal, [name]);
  if (own && !(await reachByName(engine, own.id)))
    throw new TenaxError("forbidden", `This token does not reach your own ${quote(name)}.`);
  if (own) await requireUnbound(engine, own);
  const moved = own && shared.access !== "read" ? await moveMemories(engine, own, shared) : 0;
  // A name leads to one namespace. Unviewed, because someone who may only read can join too.
  for (const { id } of await grantedNamed(engine, name))
    await engine.store
      .unviewed()
      .write(id, authorOf(engine), (writer) => writer.namespace.setJoined(engine.principal, id === shared.id));
  return { namespace: name, owner, moved, setAside: own ? await setAside(engine, own) : null };
}
