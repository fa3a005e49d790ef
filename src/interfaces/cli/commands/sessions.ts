import type { Option } from "commander";
import type { Session } from "../../../model/session.ts";
import type { Input } from "../../../operations/library.ts";
import { localDay } from "../../../text/dates.ts";
import { oneLine, printable, shorten } from "../../../text/shorten.ts";
import { command, type Invocation } from "../command.ts";
import { flag, numeric, projectOptions } from "../options.ts";
import { paint } from "../terminal.ts";
import { nothing } from "../views.ts";

const summary = (): Option => flag("--summary <text>", "what was done");
const workingState = (): Option => flag("--working-state <text>", "what is unfinished, and the next step");
const status = (): Option => flag("--status <status>", "ended (the default), or transferred to hand the work over");
const opening = (): Option[] => [
  flag("--agent <name>", "the agent at work").makeOptionMandatory(),
  flag("--intent <text>", "what it sets out to do"),
  flag("--parent <id>", "the session that this one continues"),
  ...projectOptions(),
];

function sessionLine({ id, namespace, agent, status, startedAt, branch, intent, summary }: Session): string {
  const where = `${namespace}${branch ? `@${branch}` : ""}`;
  const words = shorten(oneLine(summary ?? intent ?? ""), 120);
  const state = paint(status === "active" ? "green" : "yellow", status.padEnd(11));
  return `${paint("dim", id)}  ${localDay(startedAt)}  ${state}  ${printable(`${agent} in ${where}${words && `: ${words}`}`)}`;
}

export const sessionCommands = [
  command({
    usage: "start",
    summary: "Start a session, and print its id",
    options: opening,
    examples: ['tenax session start --agent codex --intent "finish the retry queue" --parent ID'],
    run: async ({ flags, open }: Invocation<Input<"startSession">>) => (await open()).startSession(flags),
    show: ({ id }) => id,
  }),
  command({
    usage: "end <id>",
    summary: "End a session, and leave word for the next agent",
    options: () => [summary(), workingState(), status()],
    examples: [
      'tenax session end ID --status transferred --summary "Queue works" --working-state "Back-off is untested"',
    ],
    run: async ({ args: [id], flags, open }: Invocation<Input<"endSession">>) =>
      (await open()).endSession({ ...flags, id }),
    show: sessionLine,
  }),
  command({
    usage: "end-active",
    summary: "End this worktree's latest active session, if there is one",
    options: () => [
      summary(),
      workingState(),
      status(),
      flag("--auto-summary", "without --summary, write one from the intent and what was saved"),
      flag("--agent <name>", "end only this agent's session"),
      ...projectOptions(),
    ],
    examples: ["tenax session end-active --auto-summary"],
    run: async ({ flags, open }: Invocation<Input<"endActiveSession">>) => (await open()).endActiveSession(flags),
    show: ({ session }) => (session ? sessionLine(session) : nothing("No session is active here.")),
  }),
  command({
    usage: "resume",
    summary: "Print the handoff to continue from",
    options: projectOptions,
    examples: ["tenax session resume"],
    run: async ({ flags, open }: Invocation<Input<"resumeSession">>) => (await open()).resumeSession(flags),
    show: ({ text }) => printable(text) || nothing("No session has left a handoff yet."),
  }),
  command({
    usage: "clear <id>",
    summary: "Take a session's handoff out of the start block",
    examples: ["tenax session clear ID"],
    run: async ({ args: [id], open }: Invocation<object>) => (await open()).clearHandoff({ id }),
    show: ({ id }) => `Cleared the handoff of ${id}. Search still finds it.`,
  }),
  command({
    usage: "list",
    summary: "List sessions, the latest first",
    options: () => [
      numeric("-n, --limit <count>", "how many (default: 5)"),
      flag("--status <status>", "active, ended or transferred"),
      flag("--open", "only those whose handoff nobody has taken up or cleared"),
      flag("--all-projects", "of every project that is not sealed"),
      ...projectOptions(),
    ],
    examples: ["tenax session list --status active --all-projects"],
    run: async ({ flags, open }: Invocation<Input<"listSessions">>) => (await open()).listSessions(flags),
    show: ({ sessions }) => sessions.map(sessionLine).join("\n") || nothing("No sessions match."),
  }),
];

export const handoffCommands = [
  command({
    usage: "context",
    summary: "Print the handoff and the project's knowledge, for a session's start",
    options: () => [
      ...projectOptions(),
      flag("--auto", "find the project from the working directory, as is the default"),
      flag("--agent <name>", "the agent that reads it, for `tenax eval`"),
      flag("--cheatsheet", "only the handoff and the five strongest memories"),
      numeric("--budget <tokens>", "the most tokens to print (default: 2000, or 500 for a cheatsheet)"),
    ],
    examples: ["tenax context --auto", "tenax context --project shop --cheatsheet"],
    run: async ({ flags: { auto, ...flags }, open }: Invocation<Input<"context"> & { auto?: boolean }>) =>
      (await open()).context({ ...flags, includeGlobal: true }),
    show: ({ text, namespace }) =>
      printable(text) || nothing(`There is nothing to tell of ${namespace} yet, or the budget is too small.`),
  }),
  command({
    usage: "handoff",
    summary: "Hand the work over in one step, with or without a started session",
    options: () => [summary().makeOptionMandatory(), workingState(), ...opening()],
    examples: ['tenax handoff --agent claude-code --summary "Queue works" --working-state "Back-off is untested"'],
    run: async ({ flags, open }: Invocation<Input<"handoff">>) => (await open()).handoff(flags),
    show: sessionLine,
  }),
];
