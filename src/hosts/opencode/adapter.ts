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

/** Kilo Code derives from OpenCode, and differs in little but the name in its paths and variables. */
export type Flavour = "opencode" | "kilo";

export const configFolder = (name: Flavour, env: Environment): string =>
  join(env.XDG_CONFIG_HOME || join(userHome(env), ".config"), name);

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
function instructionFiles(name: Flavour, env: Environment, folders: string[]): string[] {
  const firstOf = (...choices: string[][]): string[] => choices.find((paths) => paths.some(existsSync)) ?? [];
  const named = (file: string): string[] => folders.map((folder) => join(folder, file));
  return [
    ...firstOf([join(configFolder(name, env), "AGENTS.md")], [join(claudeFolder(env), "CLAUDE.md")]),
    ...firstOf(named("AGENTS.md"), named("CLAUDE.md")),
  ];
}

/** A build of another channel than latest, beta and prod has a database of its own, named after that channel. */
export const databasesIn = (name: Flavour, folder: string): string[] =>
  filesBelow(folder, 0, new RegExp(`^${name}(?:-.+)?\\.db$`));

const protocol = claudeProtocol({ ...SESSION_EVENTS, PostToolUse: toolUsed });

/** The plugin cannot tell its host's channel, and always names the usual database. */
async function decode(name: Flavour, payload: Fields): Promise<DecodedEvent | undefined> {
  const event = await protocol.decode(payload);
  if (!event || basename(event.transcript) !== `${name}.db`) return event;
  const others = databasesIn(name, dirname(event.transcript)).filter((path) => path !== event.transcript);
  if (others.length === 0) return event;
  const { holdsSession } = await import("./transcript.ts");
  return { ...event, transcript: others.find((path) => holdsSession(path, event.key)) ?? event.transcript };
}

export function adapterFor(name: Flavour): HostAdapter & Required<Pick<HostAdapter, "hooks">> {
  return {
    program: name,
    folder: (env) => configFolder(name, env),
    hooks: { ...protocol, decode: (payload) => decode(name, payload), maxBytes: 200_000 },
    instructionFiles: (env, folders) => instructionFiles(name, env, folders),
    setup: async () => (await import("./setup.ts")).setupFor(name),
    transcripts: async () => (await import("./transcript.ts")).transcriptsOf(name),
  };
}

export const opencode = {
  ...adapterFor("opencode"),
  headless: async () => (await import("./headless.ts")).headless,
} satisfies HostAdapter;
