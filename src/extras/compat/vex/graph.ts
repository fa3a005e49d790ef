import { unless } from "../../../model/errors.ts";
import * as field from "../../../model/fields.ts";
import type { Edge } from "../../../model/graph.ts";
import { LIMITS } from "../../../model/limits.ts";
import { ENTITY_PREFIX, LINK_TYPES } from "../../../model/link.ts";
import { fold } from "../../../text/terms.ts";
import { inTurn } from "../../../util/async.ts";
import { body, inEachWritable, param, query, type Routes, reading, spelt, sum, upTo, usually } from "../request.ts";
import { choice, memoryIdFor, shownAll, toUuid } from "./shapes.ts";

/** Vex walks links alone, and not from a memory through the entities that it mentions. */
const types = [...LINK_TYPES];

function shownEdge({ source, target, type }: Edge): object {
  return { from: toUuid(source), to: toUuid(target), type: type.toUpperCase() };
}

export const graphRoutes: Routes = {
  "GET /entities": async (c, tenax) => {
    const { limit } = query(c, { limit: usually(spelt(upTo(LIMITS.results)), 50) });
    return (await tenax.listEntities({ ...reading(), limit })).entities.map(({ name, type, mentions }) => ({
      id: ENTITY_PREFIX + fold(name),
      name,
      type,
      canonical_name: fold(name),
      mention_count: mentions,
      importance_score: null,
    }));
  },

  "POST /graph/link": async (c, tenax) => {
    const { metadata, ...asked } = await body(c, {
      from_memory_id: field.name(),
      to_memory_id: field.name(),
      relationship_type: field.name(),
      metadata: usually(field.metadata(), {}),
    });
    const { source, target, type } = await tenax.relate({
      source: await memoryIdFor(tenax, asked.from_memory_id),
      target: await memoryIdFor(tenax, asked.to_memory_id),
      type: choice("relationship_type", asked.relationship_type, LINK_TYPES),
      reason: Object.keys(metadata).length > 0 ? JSON.stringify(metadata) : undefined,
    });
    return { from_id: toUuid(source), to_id: toUuid(target), type: type.toUpperCase(), metadata };
  },

  "POST /graph/auto-link": async (_, tenax) => {
    const runs = await inEachWritable(tenax, (namespace) => tenax.autoLink({ namespace }));
    const pairs = runs
      .flatMap(({ links }) => links)
      .map(({ source, target, weight }) => ({ from: toUuid(source), to: toUuid(target), similarity: weight }));
    return { links_created: sum(runs, ({ linked }) => linked), pairs };
  },

  "GET /graph/traverse/:id": async (c, tenax) => {
    const origin = param(c, "id");
    const { depth } = query(c, { depth: usually(spelt(field.count(1, LIMITS.graphDepth)), 2) });
    const { nodes, edges } = await tenax.traverse({
      id: await memoryIdFor(tenax, origin),
      depth,
      types,
      limit: LIMITS.results,
    });
    return {
      origin,
      depth,
      nodes: nodes.map((node) => ({ id: toUuid(node.id), content: node.label, depth: node.depth })),
      edges: edges.map(shownEdge),
    };
  },

  "GET /graph/path": async (c, tenax) => {
    const { from_id: from, to_id: to } = query(c, { from_id: field.name(), to_id: field.name() });
    const { nodes, edges } = await tenax.shortestPath({
      source: await memoryIdFor(tenax, from),
      target: await memoryIdFor(tenax, to),
      types,
    });
    return { from, to, path: nodes.map(({ id }) => toUuid(id)), edges: edges.map(shownEdge), length: edges.length };
  },

  "GET /graph/subgraph/:entity": async (c, tenax) => {
    const wanted = { entity: param(c, "entity"), limit: LIMITS.results };
    const { memories } = await tenax.list({ ...reading(), ...wanted });
    const graphs = await inTurn(new Set(memories.map(({ namespace }) => namespace)), (namespace) =>
      unless("not_found", tenax.subgraph({ namespace, ...wanted })),
    );
    const links = graphs.flatMap((graph) => graph?.edges ?? []).filter(({ type }) => type !== "mentions");
    // The links within "global" come with each project's graph.
    const distinct = new Map(links.map((edge) => [`${edge.source} ${edge.type} ${edge.target}`, shownEdge(edge)]));
    return { entity: wanted.entity, memories: await shownAll(tenax, memories), relationships: [...distinct.values()] };
  },
};
