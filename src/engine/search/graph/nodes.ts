import { TenaxError } from "../../../model/errors.ts";
import { ENTITY_PREFIX } from "../../../model/link.ts";
import type { Namespace } from "../../../model/namespace.ts";
import { canonicalEntity } from "../../../text/entities.ts";
import { fold } from "../../../text/terms.ts";
import type { Engine } from "../../core/engine.ts";
import { findMemory } from "../../core/records.ts";

export const entityNode = (name: string): string => ENTITY_PREFIX + fold(name);
export const isEntityNode = (id: string): boolean => id.startsWith(ENTITY_PREFIX);
export const entityOfNode = (id: string): string => id.slice(ENTITY_PREFIX.length);

/** The name that the namespaces file an entity under. */
export async function resolveEntity(
  { store }: Engine,
  namespaces: readonly Namespace[],
  name: string,
): Promise<string> {
  const aliases = await Promise.all(namespaces.map(({ id }) => store.read(id).entities.aliases()));
  return canonicalEntity(name, new Map(aliases.reverse().flatMap((each) => [...each])));
}

export async function resolveNode(
  engine: Engine,
  namespaces: readonly Namespace[],
  reference: string,
): Promise<string> {
  if (!isEntityNode(reference)) return (await findMemory(engine, reference)).memory.id;
  const name = entityOfNode(reference).trim();
  if (!name || name.length > 256)
    throw new TenaxError("invalid_input", "An entity is given as entity:NAME, with a short name.");
  return entityNode(await resolveEntity(engine, namespaces, name));
}
