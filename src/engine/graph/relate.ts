import { TenaxError } from "../../model/errors.ts";
import { newId } from "../../model/ids.ts";
import { inTurn } from "../../model/in-turn.ts";
import type { Link, LinkType, RelateInput, UnrelateInput } from "../../model/link.ts";
import { GLOBAL, type Namespace } from "../../model/namespace.ts";
import type { NamespaceReader } from "../../store/store.ts";
import { redact } from "../../text/redact.ts";
import { forWriting } from "../access/namespaces.ts";
import { findInAny, findMemory } from "../access/records.ts";
import { authorOf, type Engine } from "../engine.ts";
import { successorsOf } from "../truth/history.ts";
import { isEntityNode, resolveNode } from "./nodes.ts";

/** Types that put their ends in an order, which a cycle would contradict. */
const ORDERING: readonly LinkType[] = ["supersedes", "preceded", "part_of", "derived_from"];

/** The project holds a link to a global memory, so that nothing of the project reaches global. */
async function holderOf(engine: Engine, { source, target, namespace }: RelateInput): Promise<Namespace> {
  const references = [source, target].filter((reference) => !isEntityNode(reference));
  const homes = (await inTurn(references, (reference) => findMemory(engine, reference))).map((held) => held.namespace);
  const projects = homes.filter(({ name }) => name !== GLOBAL);
  if (projects.some(({ id }) => id !== projects[0]?.id)) {
    throw new TenaxError(
      "invalid_input",
      "The two memories are in different projects. A link stays within a project and global.",
    );
  }
  return projects[0] ?? (homes.length === 2 ? (homes[0] as Namespace) : forWriting(engine, namespace));
}

async function refuseCycle({ links, memories }: NamespaceReader, { source, target, type }: Link): Promise<void> {
  const reached = new Set([target]);
  for (let frontier = [target]; frontier.length > 0 && ORDERING.includes(type); ) {
    const onward = (await links.touching(frontier)).filter((link) => link.type === type && reached.has(link.source));
    frontier = onward.map((link) => link.target).filter((id) => !reached.has(id));
    for (const id of frontier) reached.add(id);
  }
  const outdated = type === "supersedes" ? await memories.byId(source) : undefined;
  const replacedBy = outdated ? await successorsOf(memories, outdated) : [];
  if (reached.has(source) || replacedBy.some(({ id }) => reached.has(id)))
    throw new TenaxError("invalid_state", `That would close a cycle of ${type} links. Remove one of the others first.`);
}

export async function relate(engine: Engine, input: RelateInput): Promise<Link> {
  const holder = await holderOf(engine, input);
  const nodeOf = async (reference: string): Promise<string> =>
    resolveNode(engine, [holder], isEntityNode(reference) ? await redact(reference) : reference);
  const [source, target] = [await nodeOf(input.source), await nodeOf(input.target)];
  if (source === target)
    throw new TenaxError("invalid_input", "Nothing can be related to itself. Give two different ends.");
  const author = authorOf(engine);
  const link = {
    id: newId(),
    source,
    target,
    type: input.type,
    reason: input.reason ?? null,
    weight: 1,
    automatic: false,
    createdAt: author.at,
  };
  return engine.store.write(holder.id, author, async (writer) => {
    const { links } = writer;
    await refuseCycle(writer, link);
    const existing = await links.add(link);
    if (!existing.automatic) return existing;
    await links.remove(existing.id);
    return links.add(link);
  });
}

export async function unrelate(engine: Engine, { id }: UnrelateInput): Promise<Link> {
  const { namespace, record } = await findInAny(engine, "link", id, ({ links }, key) => links.byId(key));
  await engine.store.write(namespace.id, authorOf(engine), ({ links }) => links.remove(record.id));
  return record;
}
