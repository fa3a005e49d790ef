// OpenCode has no command hooks. These events come from our plugin, in integrations/opencode.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { hostFolders } from "../../providers/system/environment.ts";
import { fieldsOf, stringOf } from "../../util/json.ts";
import { COMMON_EVENTS, callOf, type HookDialect } from "../dialect.ts";
import { eventsOf } from "../tool-calls.ts";

export const opencodeHooks: HookDialect = {
  mostBytes: 200_000,
  events: {
    ...COMMON_EVENTS,
    PostToolUse(payload) {
      const { output, exit } = fieldsOf(payload.tool_response);
      return { type: "tool", events: eventsOf(callOf(payload), { failed: Boolean(exit), output: stringOf(output) }) };
    },
  },
  instructionFiles(env, folders) {
    const { opencode, claude } = hostFolders(env);
    const firstOf = (...choices: string[][]): string[] => choices.find((paths) => paths.some(existsSync)) ?? [];
    const named = (name: string): string[] => folders.map((folder) => join(folder, name));
    return [
      ...firstOf([join(opencode, "AGENTS.md")], [join(claude, "CLAUDE.md")]),
      ...firstOf(named("AGENTS.md"), named("CLAUDE.md")),
    ];
  },
};
