import type { Graph } from "../../../model/graph.ts";
import { oneLine, printable, shorten } from "../../../text/shorten.ts";
import { operationCommand } from "../command.ts";
import { paint, table, warn } from "../terminal.ts";
import { nothing } from "../views.ts";

function nodeLine({ id, kind, label }: Omit<Graph["nodes"][number], "depth">): string {
  return kind === "entity" ? paint("cyan", label) : `${printable(shorten(oneLine(label), 80))} ${paint("dim", id)}`;
}

function showGraph({ nodes, edges, truncated }: Graph): string {
  if (truncated) warn("There is more than this limit allows.");
  const lines = new Map(nodes.map((node) => [node.id, nodeLine(node)]));
  const blocks = nodes.flatMap(({ id }) => {
    const own = edges.filter(({ source }) => source === id);
    return own.length === 0
      ? []
      : [lines.get(id), ...own.map(({ type, target }) => `  ${paint("dim", type)} ${lines.get(target)}`)];
  });
  return blocks.join("\n") || nothing("It has no links, or is not known. See `tenax entities`.");
}

function showPath({ nodes, edges }: Graph): string {
  const steps = nodes.flatMap((node, index) => {
    const edge = edges[index];
    return [nodeLine(node), ...(edge ? [paint("dim", `  ${edge.source === node.id ? "↓" : "↑"} ${edge.type}`)] : [])];
  });
  return steps.join("\n") || nothing("Nothing joins the two.");
}

export const graphCommands = [
  operationCommand("traverse", {
    usage: "traverse <id>",
    summary: "Show the graph around a memory, or around entity:NAME",
    flags: { omit: ["allProjects", "includeGlobal"] },
    examples: ["tenax graph traverse ID --depth 3 --types depends_on,caused_by"],
    show: showGraph,
  }),
  operationCommand("shortestPath", {
    usage: "path <source> <target>",
    summary: "Show the shortest path between two memories or entities",
    flags: { omit: ["allProjects", "includeGlobal"] },
    examples: ["tenax graph path entity:Python ID"],
    show: showPath,
  }),
  operationCommand("subgraph", {
    usage: "subgraph <entity>",
    summary: "Show an entity's memories, and what those mention or are linked to",
    examples: ["tenax graph subgraph Redis"],
    show: showGraph,
  }),
  operationCommand("pageRank", {
    usage: "pagerank",
    summary: "List the most central memories and entities",
    examples: ["tenax graph pagerank"],
    show: ({ nodes }) =>
      nodes.map((node) => `${node.rank.toFixed(4)}  ${nodeLine(node)}`).join("\n") || nothing("No memories yet."),
  }),
];

export const entityCommands = [
  operationCommand("listEntities", {
    usage: "entities",
    summary: "List the entities that memories are about",
    examples: ["tenax entities --type person"],
    show: ({ entities }) =>
      table(
        entities.map(({ name, type, mentions, aliases }) => [
          name,
          `${mentions}  ${type}${aliases.length > 0 ? `, also ${aliases.join(", ")}` : ""}`,
        ]),
      ) || nothing("No entities match."),
  }),
  operationCommand("addAlias", {
    usage: "alias <entity> <alias>",
    summary: "Give an entity another name",
    examples: ['tenax alias "billing service" biller'],
    show: ({ entity, alias, updated }) => printable(`${alias} now means ${entity}. Memories updated: ${updated}.`),
  }),
];
