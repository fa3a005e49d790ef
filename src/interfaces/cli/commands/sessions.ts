import type { Session } from "../../../model/session.ts";
import type { Input } from "../../../operations/library.ts";
import { localDay } from "../../../text/dates.ts";
import { oneLine, printable, shorten } from "../../../text/shorten.ts";
import { command, type Invocation, operationCommand } from "../command.ts";
import { flag, flagsOf } from "../options.ts";
import { paint } from "../terminal.ts";
import { nothing } from "../views.ts";

function sessionLine({ id, namespace, agent, status, startedAt, branch, intent, summary }: Session): string {
  const where = `${namespace}${branch ? `@${branch}` : ""}`;
  const words = shorten(oneLine(summary ?? intent ?? ""), 120);
  const state = paint(status === "active" ? "green" : "yellow", status.padEnd(11));
  return `${paint("dim", id)}  ${localDay(startedAt)}  ${state}  ${printable(`${agent} in ${where}${words && `: ${words}`}`)}`;
}

export const sessionCommands = [
  operationCommand("startSession", {
    usage: "start",
    summary: "Start a session, and print its id",
    examples: ['tenax session start --agent codex --intent "finish the retry queue" --parent ID'],
    show: ({ id }) => id,
  }),
  operationCommand("endSession", {
    usage: "end <id>",
    summary: "End a session, and leave a handoff for the next agent",
    flags: { omit: ["open"] },
    examples: [
      'tenax session end ID --status transferred --summary "Queue works" --working-state "Back-off is untested"',
    ],
    show: sessionLine,
  }),
  operationCommand("endActiveSession", {
    usage: "end-active",
    summary: "End this worktree's latest active session, if there is one",
    examples: ["tenax session end-active --auto-summary"],
    show: ({ session }) => (session ? sessionLine(session) : nothing("No session is active here.")),
  }),
  operationCommand("resumeSession", {
    usage: "resume",
    summary: "Print the handoff to continue from",
    examples: ["tenax session resume"],
    show: ({ text }) => printable(text) || nothing("No session has left a handoff yet."),
  }),
  operationCommand("clearHandoff", {
    usage: "clear <id>",
    summary: "Take a session's handoff out of the start block",
    examples: ["tenax session clear ID"],
    show: ({ id }) => `Cleared the handoff of ${id}. Search still finds it.`,
  }),
  operationCommand("listSessions", {
    usage: "list",
    summary: "List sessions, the latest first",
    examples: ["tenax session list --status active --all-projects"],
    show: ({ sessions }) => sessions.map(sessionLine).join("\n") || nothing("No sessions match."),
  }),
];

export const handoffCommands = [
  command({
    usage: "context",
    summary: "Print the handoff and the project's knowledge, for a session's start",
    options: () => [
      ...flagsOf("context", { omit: ["session", "exclude", "known"] }),
      flag("--auto", "find the project from the working directory, as is the default"),
    ],
    examples: ["tenax context --auto", "tenax context --project shop --cheatsheet"],
    run: async ({ flags: { auto, ...flags }, open }: Invocation<Input<"context"> & { auto?: boolean }>) =>
      (await open()).context(flags),
    show: ({ text, namespace }) =>
      printable(text) || nothing(`There is nothing to tell of ${namespace} yet, or the budget is too small.`),
  }),
  operationCommand("handoff", {
    usage: "handoff",
    summary: "Hand the work over in one step, with or without a started session",
    flags: { omit: ["follows"] },
    examples: ['tenax handoff --agent claude-code --summary "Queue works" --working-state "Back-off is untested"'],
    show: sessionLine,
  }),
];
