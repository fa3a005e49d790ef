import {
  type McpServer,
  type ReadResourceResult,
  ResourceNotFoundError,
  ResourceTemplate,
} from "@modelcontextprotocol/server";
import { TenaxError } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Tenax } from "../../operations/library.ts";
import { shorten } from "../../text/shorten.ts";
import { fold } from "../../text/terms.ts";
import { recordOf } from "./tool.ts";

const LISTED_MEMORIES = 50;
const mimeType = "application/json";

async function contentsOf(uri: URL, read: () => Promise<object>): Promise<ReadResourceResult> {
  try {
    return { contents: [{ uri: uri.href, mimeType, text: JSON.stringify(await read()) }] };
  } catch (error) {
    throw error instanceof TenaxError && error.code === "not_found"
      ? new ResourceNotFoundError(uri.href, error.message)
      : error;
  }
}

async function entityOf(tenax: Tenax, name: string): Promise<object> {
  const { memories, total } = await tenax.list({ entity: name, limit: LISTED_MEMORIES });
  if (total === 0) throw new TenaxError("not_found", "No memory is about this entity. List the resources to see them.");
  const known = (await tenax.listEntities({ limit: LIMITS.results })).entities;
  const entity = known.find((each) => [each.name, ...each.aliases].some((spelling) => fold(spelling) === fold(name)));
  const key = fold(entity?.name ?? name);
  const named = [...new Set(memories.flatMap(({ entities }) => entities))];
  return {
    name: entity?.name ?? name,
    type: entity?.type ?? "name",
    key,
    attributes: {
      mentions: total,
      aliases: entity?.aliases ?? [],
      memories: memories.map(({ id, abstract }) => ({ id, abstract })),
    },
    related: named.filter((other) => fold(other) !== key),
  };
}

export function registerResources(server: McpServer, open: () => Promise<Tenax>): void {
  const memories = new ResourceTemplate("tenax://memory/{id}", {
    async list() {
      const page = await (await open()).list({ limit: LISTED_MEMORIES });
      return {
        resources: page.memories.map(({ id, abstract }) => ({
          uri: `tenax://memory/${id}`,
          name: shorten(abstract, 80),
        })),
      };
    },
  });
  server.registerResource("memory", memories, { description: "One memory", mimeType }, (uri, { id }) =>
    contentsOf(uri, async () => recordOf(await (await open()).get({ id: String(id) }))),
  );

  const entities = new ResourceTemplate("tenax://entity/{name}", {
    async list() {
      const all = await (await open()).listEntities({ limit: LIMITS.results });
      return {
        resources: all.entities.map(({ name }) => ({ uri: `tenax://entity/${encodeURIComponent(name)}`, name })),
      };
    },
  });
  server.registerResource(
    "entity",
    entities,
    { description: "An entity, its memories and related entities", mimeType },
    (uri, { name }) => contentsOf(uri, async () => entityOf(await open(), decodeURIComponent(String(name)))),
  );
}
