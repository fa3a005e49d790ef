// Which namespaces a caller can reach, and by what names. One that is out of reach does not exist for them.
import type { Access } from "../../model/access.ts";
import { quote, TenaxError } from "../../model/errors.ts";
import { GLOBAL, type Namespace } from "../../model/namespace.ts";
import type { Engine } from "./engine.ts";

export type Reached = Namespace & { access: Access };

const qualified = ({ owner, name }: Namespace): string => `~${owner}/${name}`;

/** An id, or `~owner/name`: it can only mean a namespace that exists. */
export function isExactReference(name: string): boolean {
  return /^~.+\/.|^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/.test(name);
}

export function answersTo(namespace: Namespace, reference: string): boolean {
  return [namespace.id, namespace.name, qualified(namespace)].includes(reference);
}

function isInScope({ rights }: Engine, namespace: Namespace): boolean {
  return rights.namespaces?.some((given) => answersTo(namespace, given)) ?? true;
}

/** A token that was made for a name is meant for the project that is shared under it. */
export function hasJoined({ principal, rights }: Engine, { name, state }: Namespace): boolean {
  return !state.invited?.includes(principal) || Boolean(rights.namespaces?.includes(name));
}

/** The caller's own keep their names. Another person's keeps its bare name while that resolves to it. */
async function named(engine: Engine): Promise<{ stored: Reached; name: string }[]> {
  const { store, principal, rights } = engine;
  const all = (await store.catalogue.reachable(principal, rights.admin)).filter(
    (namespace) => (namespace.owner === principal || namespace.name !== GLOBAL) && isInScope(engine, namespace),
  );
  const byName = new Map<string, Reached[]>();
  for (const each of all) byName.get(each.name)?.push(each) ?? byName.set(each.name, [each]);
  const keepsName = (stored: Reached): boolean => {
    if (stored.owner === principal) return true;
    const rivals = (byName.get(stored.name) ?? []).filter((other) => other !== stored);
    if (hasJoined(engine, stored)) return !rivals.some((other) => hasJoined(engine, other));
    // A write to the bare name would go elsewhere, so a caller who may write is shown the qualified name.
    return stored.access === "read" && rivals.length === 0;
  };
  return all.map((stored) => ({ stored, name: keepsName(stored) ? stored.name : qualified(stored) }));
}

export async function reachable(engine: Engine): Promise<Reached[]> {
  return (await named(engine)).map(({ stored, name }) => ({ ...stored, name }));
}

/** The caller's own of that name comes first, then one that they joined. Only a read falls back to one not joined. */
export async function reachByName(engine: Engine, reference: string, toWrite = false): Promise<Reached | undefined> {
  const [own] = await engine.store.catalogue.named(engine.principal, [reference]);
  if (own && isInScope(engine, own)) return { ...own, access: "own" };
  if (reference === GLOBAL) return undefined;
  const all = (await named(engine)).filter(({ stored }) => answersTo(stored, reference));
  const chosen = all.filter(({ stored }) => stored.name !== reference || hasJoined(engine, stored));
  const matches = chosen.length > 0 || toWrite ? chosen : all;
  if (matches.length <= 1) return matches.map(({ stored, name }) => ({ ...stored, name }))[0];
  const choices = matches.map(({ name }) => quote(name)).join(" or ");
  throw new TenaxError("invalid_input", `More than one namespace is named ${quote(reference)}. Say which: ${choices}.`);
}

export async function reach(engine: Engine, namespace: Namespace | undefined): Promise<Reached | undefined> {
  if (namespace?.owner === engine.principal)
    return isInScope(engine, namespace) ? { ...namespace, access: "own" } : undefined;
  return namespace && (await reachable(engine)).find(({ id }) => id === namespace.id);
}

/** Other people's that the caller has a grant to, by the names that their owners gave them. */
export async function grantedNamed(engine: Engine, reference: string): Promise<Reached[]> {
  return (await engine.store.catalogue.reachable(engine.principal, false)).filter(
    (namespace) =>
      namespace.owner !== engine.principal && answersTo(namespace, reference) && isInScope(engine, namespace),
  );
}

/** For a namespace of the caller's own that hides a shared one of the same name. */
export async function namesakeNotice(engine: Engine, own: Namespace | undefined): Promise<string | undefined> {
  if (!engine.store.viewer || own?.owner !== engine.principal || own.name === GLOBAL) return undefined;
  const notices = (await grantedNamed(engine, own.name)).map(
    ({ id, name, owner }) =>
      `This is your own ${quote(name)}, and ${owner} has shared another of that name with you. ` +
      `To work in theirs and bring your memories along, the user can run \`tenax namespace join ${id}\`.`,
  );
  return notices.join("\n") || undefined;
}

export function requireCreatable({ rights }: Engine, name: string): void {
  if (isExactReference(name))
    throw new TenaxError("not_found", `There is no namespace ${quote(name)}. See \`tenax namespace list\`.`);
  if (rights.namespaces && !rights.namespaces.includes(name))
    throw new TenaxError(
      "forbidden",
      `This token reaches only ${rights.namespaces.map(quote).join(", ") || "nothing"}. Name one of those.`,
    );
}

export function requireOwner({ name, access }: Reached): void {
  if (access !== "own") throw new TenaxError("forbidden", `Only the owner of ${quote(name)} may do that.`);
}
