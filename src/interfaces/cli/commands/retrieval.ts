import type { Input, Output } from "../../../operations/library.ts";
import { printable } from "../../../text/shorten.ts";
import { command, type Invocation, operationCommand, textOf } from "../command.ts";
import { FILTER_SPELLINGS, flag, flagsOf } from "../options.ts";
import { paint, warn } from "../terminal.ts";
import { explanationOf, HIT_FORMATS, type HitFormat, hitList, memoryDetail, memoryLine, nothing } from "../views.ts";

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
      flag("--format <format>", "how to print them").choices(HIT_FORMATS).default("full"),
      ...flagsOf("search", { omit: ["query", "checkFiles", "quote"], spell: FILTER_SPELLINGS }),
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
  operationCommand("recall", {
    usage: "recall <query...>",
    summary: "Print what is relevant to a prompt within a token budget, or nothing",
    flags: { omit: ["checkFiles", "exclude", "excludeSession", "known"], spell: FILTER_SPELLINGS },
    examples: ['tenax recall "add an index to the orders table" --budget 500'],
    show: showRecalled,
  }),
  operationCommand("get", {
    usage: "get <id>",
    summary: "Show a memory, by id or URI",
    examples: ["tenax get ID", "tenax get tenax://projects/shop/memories/decision/we-chose-pnpm"],
    show: memoryDetail,
  }),
  operationCommand("list", {
    usage: "list",
    summary: "List memories, with filters and paging",
    flags: { spell: FILTER_SPELLINGS },
    examples: ['tenax list --category decision --after "last month"', "tenax list --tag db --min-importance 0.7"],
    show: showPage,
  }),
  command({
    usage: "timeline",
    summary: "Show memories in order of time: around one, for an entity, or in a date range",
    options: () => flagsOf("timeline"),
    examples: [
      "tenax timeline --anchor ID --before 5",
      "tenax timeline --entity Redis",
      'tenax timeline --during "since January"',
    ],
    async run({ flags, open }: Invocation<Input<"timeline">>) {
      // "ts" is Rememora's word for it.
      return (await open()).timeline({ ...flags, by: String(flags.by) === "ts" ? "time" : flags.by });
    },
    show: showTimeline,
  }),
];
