import type { Automation, Injection } from "../../../model/hooks.ts";
import { oneLine, printable, shorten } from "../../../text/shorten.ts";
import { command, operationCommand, textOf } from "../command.ts";
import { paint } from "../terminal.ts";
import { memoryLine, nothing, warnOfRedaction } from "../views.ts";

function showInjection({ at, host, event, namespace, tokens, text, memories }: Injection): string {
  return [
    paint("bold", `${at}  ${host}, ${event}, in ${namespace}: about ${tokens} tokens`),
    printable(text),
    ...memories.map(({ id, abstract }) => `${paint("dim", id)}  ${printable(shorten(oneLine(abstract), 80))}`),
  ].join("\n");
}

function showPause({ paused, pausedUntil }: Automation): string {
  if (!paused) return "Tenax is at work.";
  return `Paused until ${pausedUntil ?? "`tenax resume`"}. Agents get nothing, and what is said meanwhile is never captured.`;
}

export const hookControlCommands = [
  operationCommand("lastInjections", {
    usage: "last",
    summary: "Show what the hooks last put before a model, word for word",
    examples: ["tenax last", "tenax last -n 5 --all-projects"],
    show: ({ injections }) =>
      injections.map(showInjection).join("\n\n") || nothing("Nothing has been injected here yet. Try --all-projects."),
  }),
  command({
    usage: "wrong <id> [correction...]",
    summary: "Mark a memory as wrong: replace it with a correction, or archive it",
    examples: ["tenax wrong ID", 'tenax wrong ID "Staging listens on port 7002"'],
    run: async ({ args: [id, words = []], open }) =>
      (await open()).wrong({ id, correction: textOf(words) || undefined }),
    show(result) {
      warnOfRedaction(result);
      return [result.retired, result.replacement].flatMap((memory) => (memory ? memoryLine(memory) : [])).join("\n");
    },
  }),
  operationCommand("pause", {
    usage: "pause",
    summary: "Stop injection, capture, the agents' tools and all background work",
    examples: ["tenax pause", "tenax pause --minutes 90"],
    show: showPause,
  }),
  operationCommand("unpause", {
    usage: "resume",
    alias: "unpause",
    summary: "End a pause",
    examples: ["tenax resume"],
    show: showPause,
  }),
];
