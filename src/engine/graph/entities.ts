import { TenaxError } from "../../model/errors.ts";
import type { AliasInput, AliasResult, Entity, EntityList, ListEntitiesInput } from "../../model/graph.ts";
import { newId } from "../../model/ids.ts";
import { canonicalEntity } from "../../text/entities.ts";
import { fold } from "../../text/terms.ts";
import { aliasesOfTool } from "../../text/tools.ts";
import { forReading, forWriting } from "../access/namespaces.ts";
import { authorOf, type Engine } from "../engine.ts";
import { backfillIn } from "../upkeep/backfill.ts";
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

/** Files what was under the alias under the entity, links included. */
export async function addAlias(engine: Engine, input: AliasInput): Promise<AliasResult> {
  const namespace = await forWriting(engine, input.namespace);
  const entity = await engine.store.write(namespace.id, authorOf(engine), async ({ entities, links }) => {
    const name = canonicalEntity(input.entity, await entities.aliases());
    const [from, to] = [entityNode(input.alias), entityNode(name)];
    if (from === to)
      throw new TenaxError("invalid_input", `alias is the entity's own name, ${name}. Give another one.`);
    await entities.alias(input.alias, name);
    for (const link of await links.touching([from])) {
      const [source = to, target = to] = [link.source, link.target].map((end) => (end === from ? to : end));
      await links.remove(link.id);
      if (source !== target) await links.add({ ...link, id: newId(), source, target });
    }
    return name;
  });
  return { entity, alias: input.alias, updated: await backfillIn(engine, namespace) };
}
