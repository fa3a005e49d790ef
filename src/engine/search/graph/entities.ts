import type { Entity, EntityList, FindEntitiesInput, FoundEntities, ListEntitiesInput } from "../../../model/graph.ts";
import { aliasesOfTool } from "../../../text/entities.ts";
import { fold } from "../../../text/terms.ts";
import type { Engine } from "../../core/engine.ts";
import { forReading } from "../../core/namespaces.ts";
import { entityNode } from "./nodes.ts";

export async function listEntities(
  engine: Engine,
  { limit, type, ...selection }: ListEntitiesInput,
): Promise<EntityList> {
  const merged = new Map<string, Entity>();
  for (const { id } of (await forReading(engine, selection)).namespaces) {
    const { entities } = engine.store.read(id);
    const taught = [...(await entities.aliases())];
    for (const entity of await entities.top(type, limit)) {
      const key = fold(entity.name);
      const known = merged.get(key) ?? { ...entity, aliases: aliasesOfTool(entity.name), mentions: 0 };
      const aliases = taught.filter(([alias, name]) => fold(name) === key && alias !== key).map(([alias]) => alias);
      merged.set(key, {
        ...known,
        aliases: [...new Set([...known.aliases, ...aliases])],
        mentions: known.mentions + entity.mentions,
      });
    }
  }
  return { entities: [...merged.values()].sort((a, b) => b.mentions - a.mentions).slice(0, limit) };
}

export async function findEntities(
  engine: Engine,
  { prefix, limit, ...selection }: FindEntitiesInput,
): Promise<FoundEntities> {
  const names = new Map<string, string>();
  for (const { id } of (await forReading(engine, selection)).namespaces)
    for (const name of await engine.store.read(id).entities.startingWith(prefix, limit))
      names.set(entityNode(name), name);
  const entities = [...names].map(([id, name]) => ({ id, name }));
  return { entities: entities.sort((a, b) => (a.id < b.id ? -1 : 1)).slice(0, limit) };
}
