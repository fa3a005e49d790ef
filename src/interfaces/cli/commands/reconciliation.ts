import { type Change, type Conflict, RESOLUTIONS, type UndoResult } from "../../../model/change.ts";
import { describeStale } from "../../../model/list.ts";
import type { Input, Output } from "../../../operations/library.ts";
import { oneLine, printable, shorten } from "../../../text/shorten.ts";
import { command, eitherOf, type Invocation, operationCommand } from "../command.ts";
import { flagsOf } from "../options.ts";
import { paint, table, warn } from "../terminal.ts";
import { counts, indented, memoryLine, nothing, warnOfRedaction } from "../views.ts";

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

function showUndone({ undone, left }: UndoResult): string {
  const reasons = left.map(({ id, abstract, reason }) => printable(`${id}  ${oneLine(abstract)}\n  ${reason}`));
  const taken = undone.map((change) => changeLine(change, change.abstract));
  return ["Took back:", ...taken, ...(left.length > 0 ? ["", "Left as it is:", ...reasons] : [])].join("\n");
}

export const conflictCommands = [
  operationCommand("listConflicts", {
    usage: "list",
    summary: "List the pairs of memories that may contradict each other",
    examples: ["tenax conflicts list"],
    show: ({ conflicts }) => conflicts.map(conflictBlock).join("\n\n") || nothing("No conflicts match."),
  }),
  command({
    usage: "resolve <id> [strategy]",
    summary: `Settle a conflict: ${RESOLUTIONS.join(", ")}`,
    options: () => flagsOf("resolveConflict", { omit: ["id"], spell: { strategy: { optional: true } } }),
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
      warnOfRedaction(conflict);
      return conflictBlock(conflict);
    },
  }),
  operationCommand("conflictStats", {
    usage: "stats",
    summary: "Count conflicts by status and resolution",
    examples: ["tenax conflicts stats --all-projects"],
    show: ({ byResolution, ...byStatus }) => table([...Object.entries(byStatus), ["by", counts(byResolution)]]),
  }),
];

export const historyCommands = [
  operationCommand("history", {
    usage: "history <id>",
    summary: "Show a memory's changes, what it replaced and what replaced it",
    examples: ["tenax history ID"],
    show: showHistory,
  }),
  operationCommand("listChanges", {
    usage: "changes",
    summary: "List the latest changes, or those since a date",
    examples: ["tenax changes --since yesterday"],
    show: showChanges,
  }),
  operationCommand("undo", {
    usage: "undo [id]",
    summary: "Take back the latest write, or the latest change to one memory",
    examples: ["tenax undo", "tenax undo ID"],
    show: showUndone,
  }),
  operationCommand("listStale", {
    usage: "stale",
    summary: "List the memories whose files were deleted, renamed or largely rewritten",
    examples: ["tenax stale"],
    show: showStale,
  }),
];
