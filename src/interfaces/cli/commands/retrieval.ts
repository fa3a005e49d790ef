import type { Option } from "commander";
import type { Input, Output } from "../../../operations/library.ts";
import { printable } from "../../../text/shorten.ts";
import { command, type Invocation, textOf } from "../command.ts";
import { filterOptions, flag, json, numeric, selectionOptions } from "../options.ts";
import { paint, warn } from "../terminal.ts";
import { explanationOf, HIT_FORMATS, type HitFormat, hitList, memoryDetail, memoryLine, nothing } from "../views.ts";

function queryOptions(): Option[] {
  return [
    flag("--explain", "break each score into its parts"),
    flag("--deep", "rerank with a cross-encoder: up to a second, and a 91 MB download at first"),
    flag("--only <kind>", "memories or turns"),
    flag("--propagate", "follow the graph for two hops rather than one"),
    numeric("--propagate-depth <count>", "how many hops"),
    numeric("--propagate-decay <share>", "the share of a score that each hop passes on (default: 0.5)"),
    flag("--recipe <name>", "another way to score, such as rank_fusion, graph_blend or balanced"),
    json("--type-priorities <json>", "multiplies the scores of a type or category"),
    json("--namespace-priorities <json>", "multiplies the scores of a namespace"),
    ...selectionOptions(),
    ...filterOptions(),
  ];
}

function showPage({ memories, total, nextOffset, notice }: Output<"list">): string {
  if (notice) warn(notice);
  if (memories.length === 0) return nothing(total > 0 ? `There are only ${total}.` : "No memories match.");
  if (nextOffset !== null) warn(`Showing ${memories.length} of ${total}. Add --offset ${nextOffset} for more.`);
  return memories.map(memoryLine).join("\n");
}

function showTimeline({ memories, anchor, total }: Output<"timeline">): string {
  if (memories.length === 0) return nothing("No memories match.");
  if (total > memories.length) warn(`Showing the latest ${memories.length} of ${total}. Raise --limit for more.`);
  const marker = (id: string): string => (id === anchor ? paint("bold", "> ") : anchor ? "  " : "");
  return memories.map((memory) => marker(memory.id) + memoryLine(memory)).join("\n");
}

function showRecalled({ text, hits, notice }: Output<"recall">): string {
  if (notice) warn(notice);
  const explained = hits.filter(({ explanation }) => explanation);
  return [
    printable(text),
    ...explained.flatMap((hit) => [`${hit.id}  score ${hit.score.toFixed(2)}`, ...explanationOf(hit)]),
  ].join("\n");
}

export const retrievalCommands = [
  command({
    usage: "search <query...>",
    summary: "Rank memories and turns against a query",
    options: () => [
      numeric("-n, --limit <count>", "how many hits (default: 10)"),
      flag("--format <format>", "how to print them").choices(HIT_FORMATS).default("full"),
      ...queryOptions(),
    ],
    examples: [
      'tenax search "why did we drop Redis?"',
      'tenax search "what broke last Tuesday" --explain',
      "tenax search OPS-417 --all-projects --format compact",
    ],
    run: async ({
      args: [words],
      flags: { format, ...flags },
      open,
    }: Invocation<Input<"search"> & { format: HitFormat }>) =>
      (await open()).search({ ...flags, query: textOf(words) }),
    show({ hits, notice }, { format }) {
      if (notice) warn(notice);
      return hits.length > 0 ? hitList(hits, format) : nothing("Nothing was found.");
    },
  }),
  command({
    usage: "recall <query...>",
    summary: "Print what is relevant to a prompt within a token budget, or nothing",
    options: () => [
      numeric("--budget <tokens>", "the most tokens to print (default: 2000)"),
      numeric("-n, --limit <count>", "the most hits (default: 8)"),
      ...queryOptions(),
    ],
    examples: ['tenax recall "add an index to the orders table" --budget 500'],
    run: async ({ args: [words], flags, open }: Invocation<Input<"recall">>) =>
      (await open()).recall({ ...flags, query: textOf(words) }),
    show: showRecalled,
  }),
  command({
    usage: "get <id>",
    summary: "Show a memory, by id or URI",
    examples: ["tenax get ID", "tenax get tenax://projects/shop/memories/decision/we-chose-pnpm"],
    run: async ({ args: [id], open }) => (await open()).get({ id }),
    show: memoryDetail,
  }),
  command({
    usage: "list",
    summary: "List memories, with filters and paging",
    options: () => [
      numeric("-n, --limit <count>", "how many (default: 20)"),
      numeric("--offset <count>", "how many to skip"),
      flag("--sort <order>", "newest (the default), oldest, importance or confidence"),
      ...selectionOptions(),
      ...filterOptions(),
    ],
    examples: ['tenax list --category decision --after "last month"', "tenax list --tag db --min-importance 0.7"],
    run: async ({ flags, open }: Invocation<Input<"list">>) => (await open()).list(flags),
    show: showPage,
  }),
  command({
    usage: "timeline",
    summary: "Show memories in order of time: around one, for an entity, or in a date range",
    options: () => [
      flag("--anchor <id>", "the memory to look around"),
      numeric("--before <count>", "how many before the anchor (default: 3)"),
      numeric("--after <count>", "how many after the anchor (default: 3)"),
      flag("--by <order>", "pick the anchor's neighbours by time (the default; also ts) or hotness").argParser((by) =>
        by === "ts" ? "time" : by,
      ),
      flag("--entity <name>", "the person, tool or service whose history to show"),
      flag("--from <date>", "the start of a date range"),
      flag("--to <date>", "its end, included"),
      flag("--during <period>", 'a period such as "last week" or "since January"'),
      numeric("-n, --limit <count>", "without an anchor, keep the latest so many (default: 100)"),
      ...selectionOptions(),
    ],
    examples: [
      "tenax timeline --anchor ID --before 5",
      "tenax timeline --entity Redis",
      'tenax timeline --during "since January"',
    ],
    run: async ({ flags, open }: Invocation<Input<"timeline">>) => (await open()).timeline(flags),
    show: showTimeline,
  }),
];
