import { join } from "node:path";
import type { HostSetup, Site } from "../adapter.ts";
import { shellLine } from "../setup/command.ts";
import { type HookGroup, type Hooks, hooksPart, switchedOffIn, TIMEOUT_SECONDS } from "../setup/hooks.ts";
import { instructionParts } from "../setup/instructions.ts";
import { serverEntry, serverPart } from "../setup/server.ts";
import { qwenFolder } from "./adapter.ts";

/** There is no SubagentStart, since Qwen Code does not pass that answer to a new sub-agent. */
function hooksFor({ command, platform, scope }: Site): Hooks {
  // On Windows it would pick cmd, PowerShell or Git Bash, which quote paths differently.
  const shell = platform === "win32" && scope === "user" && { shell: "powershell" };
  const line = shellLine([...command, "hook", "qwen"], platform);
  const always: HookGroup = { hooks: [{ type: "command", command: line, ...shell, timeout: TIMEOUT_SECONDS }] };
  return {
    SessionStart: always,
    UserPromptSubmit: always,
    PostToolUse: { matcher: "^(run_shell_command|read_file|edit|write_file|notebook_edit)$", ...always },
    PostToolUseFailure: { matcher: "run_shell_command", ...always },
    Stop: always,
    PreCompact: always,
    SessionEnd: always,
  };
}

function settingsFile({ scope, env, project }: Site): string {
  return join(scope === "user" ? qwenFolder(env) : join(project, ".qwen"), "settings.json");
}

export const setup: HostSetup = {
  parts: (site) => [
    hooksPart(settingsFile(site), "qwen", site, hooksFor(site)),
    // Otherwise the model has to search for the tools before it can call them.
    serverPart(settingsFile(site), site, { ...serverEntry(site), alwaysLoadTools: true }),
    ...instructionParts(join(site.scope === "user" ? qwenFolder(site.env) : site.project, "QWEN.md")),
  ],
  obstacles: (site) => switchedOffIn([settingsFile({ ...site, scope: "user" }), settingsFile(site)]),
  approvals: ({ scope }) =>
    scope === "project" ? ["Qwen Code runs a project's hooks only if you trust its folder."] : [],
};
