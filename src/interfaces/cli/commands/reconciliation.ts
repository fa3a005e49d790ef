import { type Change, type Conflict, RESOLUTIONS } from "../../../model/change.ts";
import { describeStale } from "../../../model/list.ts";
import type { Input, Output } from "../../../operations/library.ts";
import { oneLine, printable, shorten } from "../../../text/shorten.ts";
import { command, eitherOf, type Invocation } from "../command.ts";
import { flag, numeric, projectOptions, selectionOptions } from "../options.ts";
import { paint, table, warn } from "../terminal.ts";
import { counts, indented, memoryLine, nothing } from "../views.ts";

function conflictBlock({ id, status, resolution, ground, older, newer }: Conflict): string {
  const heading = `${paint("bold", id)}  ${paint(status === "open" ? "yellow" : "green", resolution ?? status)}  ${paint("dim", ground)}`;
  return `${heading}\n${indented(`newer  ${memoryLine(newer)}\nolder  ${memoryLine(older)}`, "  ")}`;
}

function changeLine({ number, at, action, reason, recordType, recordId, agent }: Change, text = ""): string {
  const what = `${recordType} ${action}${reason === "requested" ? "" : ` (${reason})`}${agent ? ` by ${agent}` : ""}`;
  return `${String(number).padStart(4)}  ${at}  ${paint("dim", recordId)}  ${printable(what + (text && `: ${shorten(oneLine(text), 120)}`))}`;
}

function showChanges({ changes, next }: Output<"listChanges">): string {
  if (next !== null) warn(`Add --after ${next} for more.`);
  return changes.map((change) => changeLine(change, change.abstract)).join("\n") || nothing("No changes match.");
}

function showHistory({ id, changes, chain }: Output<"history">): string {
  const versions = chain.map((memory) => `${memory.id === id ? paint("bold", "> ") : "  "}${memoryLine(memory)}`);
  return [...versions, "", ...changes.map((change) => changeLine(change, change.content))].join("\n");
}

function showStale({ memories }: Output<"listStale">): string {
  const blocks = memories.map(
    (memory) => `${memoryLine(memory)}\n${indented(paint("yellow", memory.stale.map(describeStale).join("\n")))}`,
  );
  return blocks.join("\n") || nothing("No memory's files have moved.");
}

export const conflictCommands = [
  command({
    usage: "list",
    summary: "List the pairs of memories that may contradict each other",
    options: () => [
      flag("--status <status>", "open (the default), resolved, lapsed or all"),
      numeric("-n, --limit <count>", "how many (default: 20)"),
      ...selectionOptions(),
    ],
    examples: ["tenax conflicts list"],
    run: async ({ flags, open }: Invocation<Input<"listConflicts">>) => (await open()).listConflicts(flags),
    show: ({ conflicts }) => conflicts.map(conflictBlock).join("\n\n") || nothing("No conflicts match."),
  }),
  command({
    usage: "resolve <id> [strategy]",
    summary: `Settle a conflict: ${RESOLUTIONS.join(", ")}`,
    options: () => [
      flag("--strategy <strategy>", "instead of the argument"),
      flag("--content <text>", "for merge and manual: the text that replaces both"),
    ],
    examples: [
      "tenax conflicts resolve ID keep_newer",
      'tenax conflicts resolve ID merge --content "Unit tests use Vitest; old ones still use Jest"',
    ],
    async run({ args: [id, given], flags, open }: Invocation<{ content?: string; strategy?: string }>) {
      const strategy = eitherOf(given, flags.strategy, "--strategy");
      return (await open()).resolveConflict({ ...flags, id, strategy } as Input<"resolveConflict">);
    },
    show(conflict, { content }) {
      if (conflict.resolution === "manual" && !content)
        warn("Both memories stay as they are. Update or forget one yourself.");
      return conflictBlock(conflict);
    },
  }),
  command({
    usage: "stats",
    summary: "Count conflicts by status and resolution",
    options: selectionOptions,
    examples: ["tenax conflicts stats --all-projects"],
    run: async ({ flags, open }: Invocation<Input<"conflictStats">>) => (await open()).conflictStats(flags),
    show: ({ byResolution, ...byStatus }) => table([...Object.entries(byStatus), ["by", counts(byResolution)]]),
  }),
];

export const historyCommands = [
  command({
    usage: "history <id>",
    summary: "Show a memory's changes, what it replaced and what replaced it",
    examples: ["tenax history ID"],
    run: async ({ args: [id], open }) => (await open()).history({ id }),
    show: showHistory,
  }),
  command({
    usage: "changes",
    summary: "List the latest changes, or those since a date",
    options: () => [
      flag("--since <date>", "from then on"),
      numeric("--after <number>", "past this change"),
      numeric("-n, --limit <count>", "how many (default: 50)"),
      ...projectOptions(),
    ],
    examples: ["tenax changes --since yesterday"],
    run: async ({ flags, open }: Invocation<Input<"listChanges">>) => (await open()).listChanges(flags),
    show: showChanges,
  }),
  command({
    usage: "undo [id]",
    summary: "Take back the latest write, or the latest change to one memory",
    options: () => [numeric("--change <number>", "take back this one change"), ...projectOptions()],
    examples: ["tenax undo", "tenax undo ID"],
    run: async ({ args: [id], flags, open }: Invocation<Input<"undo">>) => (await open()).undo({ ...flags, id }),
    show: ({ undone }) => ["Took back:", ...undone.map((change) => changeLine(change, change.abstract))].join("\n"),
  }),
  command({
    usage: "stale",
    summary: "List the memories whose files were deleted, renamed or largely rewritten",
    options: projectOptions,
    examples: ["tenax stale"],
    run: async ({ flags, open }: Invocation<Input<"listStale">>) => (await open()).listStale(flags),
    show: showStale,
  }),
];
