import { TenaxError } from "../../model/errors.ts";
import { newId } from "../../model/ids.ts";
import type { Link, RelateInput } from "../../model/link.ts";
import { GLOBAL } from "../../model/namespace.ts";
import { findMemory } from "../access/records.ts";
import { authorOf, type Engine } from "../engine.ts";

export async function relate(engine: Engine, input: RelateInput): Promise<Link> {
  const [source, target] = [await findMemory(engine, input.source), await findMemory(engine, input.target)];
  if (source.memory.id === target.memory.id) {
    throw new TenaxError("invalid_input", "A memory cannot be related to itself. Give two different ones.");
  }
  // The project holds a link to a global memory, so that nothing of the project reaches global.
  const [holder, other] =
    source.namespace.name === GLOBAL ? [target.namespace, source.namespace] : [source.namespace, target.namespace];
  if (other.id !== holder.id && other.name !== GLOBAL) {
    throw new TenaxError(
      "invalid_input",
      "The two memories are in different projects. A link stays within a project and global.",
    );
  }
  const author = authorOf(engine);
  const ends = { source: source.memory.id, target: target.memory.id };
  const link = { id: newId(), ...ends, type: input.type, reason: input.reason ?? null, createdAt: author.at };
  return engine.store.write(holder.id, author, ({ links }) => links.add(link));
}
