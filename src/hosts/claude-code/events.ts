import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { hostFolders } from "../../providers/system/environment.ts";
import { filesBelow } from "../../providers/system/folders.ts";
import { fieldsOf, stringOf } from "../../util/json.ts";
import { COMMON_EVENTS, callOf, type HookDialect } from "../dialect.ts";
import { eventsOf } from "../tool-calls.ts";

export const claudeHooks: HookDialect = {
  mostBytes: 10_000,
  events: {
    ...COMMON_EVENTS,
    PostToolUse(payload) {
      const [call, { stdout, stderr, interrupted }] = [callOf(payload), fieldsOf(payload.tool_response)];
      if (interrupted || call.input.run_in_background) return undefined;
      return {
        type: "tool",
        events: eventsOf(call, { failed: false, output: `${stringOf(stdout)}\n${stringOf(stderr)}` }),
      };
    },
    PostToolUseFailure: (payload) =>
      payload.is_interrupt
        ? undefined
        : { type: "tool", events: eventsOf(callOf(payload), { failed: true, output: stringOf(payload.error) }) },
  },
  instructionFiles(env, folders, transcript) {
    const { claude } = hostFolders(env);
    const names = ["CLAUDE.md", "CLAUDE.local.md", join(".claude", "CLAUDE.md")];
    const own = folders.flatMap((folder) => names.map((name) => join(folder, name))).filter(existsSync);
    const isProjects = (path: string): boolean => dirname(path) !== claude;
    return [
      join(claude, "CLAUDE.md"),
      ...(own.some(isProjects) ? own : folders.map((folder) => join(folder, "AGENTS.md"))),
      ...[claude, ...folders.map((folder) => join(folder, ".claude"))].flatMap((folder) =>
        filesBelow(join(folder, "rules"), 0, /\.md$/),
      ),
      // Its own notes on the project.
      ...(transcript ? [join(dirname(transcript), "memory", "MEMORY.md")] : []),
    ];
  },
};
