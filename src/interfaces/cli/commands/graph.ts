import type { Option } from "commander";
import type { Graph } from "../../../model/graph.ts";
import type { Input } from "../../../operations/library.ts";
import { oneLine, printable, shorten } from "../../../text/shorten.ts";
import { command, type Invocation } from "../command.ts";
import { flag, listed, numeric, projectOptions, selectionOptions } from "../options.ts";
import { paint, table, warn } from "../terminal.ts";
import { nothing } from "../views.ts";

const types = (): Option => listed("--types <list>", "follow only these types of link; mentions is one");
const limit = (usual: number): Option => numeric("-n, --limit <count>", `the most to show (default: ${usual})`);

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
  command({
    usage: "traverse <id>",
    summary: "Show the graph around a memory, or around entity:NAME",
    options: () => [
      numeric("--depth <count>", "how many edges to follow (default: 2)"),
      types(),
      limit(100),
      ...projectOptions(),
    ],
    examples: ["tenax graph traverse ID --depth 3 --types depends_on,caused_by"],
    run: async ({ args: [id], flags, open }: Invocation<Input<"traverse">>) =>
      (await open()).traverse({ ...flags, id }),
    show: showGraph,
  }),
  command({
    usage: "path <source> <target>",
    summary: "Show the shortest path between two memories or entities",
    options: () => [
      numeric("--depth <count>", "the longest path to look for (default: 10)"),
      types(),
      ...projectOptions(),
    ],
    examples: ["tenax graph path entity:Python ID"],
    run: async ({ args: [source, target = ""], flags, open }: Invocation<Input<"shortestPath">>) =>
      (await open()).shortestPath({ ...flags, source, target }),
    show: showPath,
  }),
  command({
    usage: "subgraph <entity>",
    summary: "Show an entity's memories, and what those mention or are linked to",
    options: () => [limit(100), ...projectOptions()],
    examples: ["tenax graph subgraph Redis"],
    run: async ({ args: [entity], flags, open }: Invocation<Input<"subgraph">>) =>
      (await open()).subgraph({ ...flags, entity }),
    show: showGraph,
  }),
  command({
    usage: "pagerank",
    summary: "List the most central memories and entities",
    options: () => [limit(20), ...projectOptions()],
    examples: ["tenax graph pagerank"],
    run: async ({ flags, open }: Invocation<Input<"pageRank">>) => (await open()).pageRank(flags),
    show: ({ nodes }) =>
      nodes.map((node) => `${node.rank.toFixed(4)}  ${nodeLine(node)}`).join("\n") || nothing("No memories yet."),
  }),
];

export const entityCommands = [
  command({
    usage: "entities",
    summary: "List the entities that memories are about",
    options: () => [
      flag("--type <type>", "person, tool, service, file, symbol or name"),
      limit(50),
      ...selectionOptions(),
    ],
    examples: ["tenax entities --type person"],
    run: async ({ flags, open }: Invocation<Input<"listEntities">>) => (await open()).listEntities(flags),
    show: ({ entities }) =>
      table(
        entities.map(({ name, type, mentions, aliases }) => [
          name,
          `${mentions}  ${type}${aliases.length > 0 ? `, also ${aliases.join(", ")}` : ""}`,
        ]),
      ) || nothing("No entities match."),
  }),
  command({
    usage: "alias <entity> <alias>",
    summary: "Give an entity another name",
    options: projectOptions,
    examples: ['tenax alias "billing service" biller'],
    run: async ({ args: [entity, alias = ""], flags, open }: Invocation<Input<"addAlias">>) =>
      (await open()).addAlias({ ...flags, entity, alias }),
    show: ({ entity, alias, updated }) => printable(`${alias} now means ${entity}. Memories updated: ${updated}.`),
  }),
];
