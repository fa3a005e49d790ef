// OpenCode has no command hooks. Its events come from Tenax's plugin, in integrations/opencode.
import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { HookEventType } from "../../model/conversation.ts";
import { type Environment, userHome } from "../../providers/system/environment.ts";
import { filesBelow } from "../../providers/system/folders.ts";
import { type Fields, fieldsOf, stringOf } from "../../util/json.ts";
import type { DecodedEvent, HostAdapter } from "../adapter.ts";
import { claudeFolder } from "../claude-code/adapter.ts";
import { claudeProtocol, SESSION_EVENTS } from "../shared/claude-protocol.ts";
import { toolCalls, toolEvent } from "../shared/tool-calls.ts";

export const opencodeFolder = (env: Environment): string =>
  join(env.XDG_CONFIG_HOME || join(userHome(env), ".config"), "opencode");

export const callOf = toolCalls({
  bash: "shell",
  read: "read",
  edit: "edit",
  multiedit: "edit",
  write: "edit",
  patch: "patch",
  apply_patch: "patch",
  todowrite: "todos",
});

function toolUsed({ tool_name, tool_input, tool_response }: Fields): HookEventType {
  const { output, exit } = fieldsOf(tool_response);
  return toolEvent(callOf(tool_name, tool_input), { failed: Boolean(exit), output: stringOf(output) });
}

/** CLAUDE.md is read only where there is no AGENTS.md. */
function instructionFiles(env: Environment, folders: string[]): string[] {
  const firstOf = (...choices: string[][]): string[] => choices.find((paths) => paths.some(existsSync)) ?? [];
  const named = (name: string): string[] => folders.map((folder) => join(folder, name));
  return [
    ...firstOf([join(opencodeFolder(env), "AGENTS.md")], [join(claudeFolder(env), "CLAUDE.md")]),
    ...firstOf(named("AGENTS.md"), named("CLAUDE.md")),
  ];
}

/** A build of another channel than latest, beta and prod has a database of its own, named after that channel. */
export const databasesIn = (folder: string): string[] => filesBelow(folder, 0, /^opencode(?:-.+)?\.db$/);

const protocol = claudeProtocol({ ...SESSION_EVENTS, PostToolUse: toolUsed });

/** The plugin cannot tell its host's channel, and always names the usual database. */
async function decode(payload: Fields): Promise<DecodedEvent | undefined> {
  const event = await protocol.decode(payload);
  if (!event || basename(event.transcript) !== "opencode.db") return event;
  const others = databasesIn(dirname(event.transcript)).filter((path) => path !== event.transcript);
  if (others.length === 0) return event;
  const { holdsSession } = await import("./transcript.ts");
  return { ...event, transcript: others.find((path) => holdsSession(path, event.key)) ?? event.transcript };
}

export const opencode = {
  program: "opencode",
  folder: opencodeFolder,
  hooks: { ...protocol, decode, maxBytes: 200_000 },
  instructionFiles,
  setup: async () => (await import("./setup.ts")).setup,
  transcripts: async () => (await import("./transcript.ts")).transcripts,
  headless: async () => (await import("./headless.ts")).headless,
} satisfies HostAdapter;
