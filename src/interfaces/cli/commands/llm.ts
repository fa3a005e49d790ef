import type { LlmUsage } from "../../../model/llm.ts";
import type { CommandSpec } from "../command.ts";
import { operationCommand } from "../command.ts";
import { table } from "../terminal.ts";
import { counted, section } from "../views.ts";

type Row = [string, string];

const minuteOf = (at: string): string => `${at.slice(0, 16)}Z`;

function totalRow({
  day,
  model,
  purpose,
  calls,
  failures,
  inputTokens,
  outputTokens,
}: LlmUsage["totals"][number]): Row {
  const attempts = `${counted(calls, "calls")}${failures > 0 ? ` (${failures} failed)` : ""}`;
  return [
    [day, model, purpose].filter(Boolean).join("  "),
    `${attempts}, ${inputTokens} tokens in, ${outputTokens} out`,
  ];
}

function showUsage({ model, today, waiting, trouble, totals, failures, actions }: LlmUsage): string {
  return [
    table([
      ["model", model ?? 'off. An "llm" section in config.jsonc turns one on.'],
      ["today", today.cap === null ? null : `${today.tokens} of ${today.cap} tokens`],
      ["waiting", waiting || null],
      ["trouble", trouble],
    ]),
    ...section("Calls", totals.map(totalRow)),
    ...section(
      "Latest failures",
      failures.map((each) => [minuteOf(each.at), `${each.model}, ${each.purpose}: ${each.error}`]),
    ),
    ...section(
      "Latest actions",
      actions.map((each) => [
        minuteOf(each.at),
        `${[each.action, each.record].filter(Boolean).join(" ")} (${each.model})\n${each.reason}`,
      ]),
    ),
  ].join("\n\n");
}

export const llmCommands: CommandSpec[] = [
  operationCommand("llmUsage", {
    usage: "usage",
    summary: "Show what the optional LLM has cost, and what it did",
    examples: ["tenax usage", "tenax usage --since yesterday --by purpose"],
    show: showUsage,
  }),
];
