import { join } from "node:path";
import type { Fields } from "../../util/json.ts";
import type { HostSetup, Site } from "../adapter.ts";
import { shellLine, WINDOWS_PROGRAM } from "../setup/command.ts";
import { flatHooksPart, switchedOffIn, TIMEOUT_SECONDS } from "../setup/hooks.ts";
import { instructionParts } from "../setup/instructions.ts";
import { serverEntry, serverPart } from "../setup/server.ts";
import { CLI_TOOLS, copilotFolder } from "./adapter.ts";

/** There must be no PreToolUse: Copilot denies the tool when that hook fails, as it would once Tenax is uninstalled. */
function hooksFor({ command, platform, scope }: Site): Record<string, Fields> {
  const line = shellLine([...command, "hook", "copilot"], platform);
  const onWindows = scope === "project" && { powershell: `${WINDOWS_PROGRAM} hook copilot` };
  const always = { type: "command", command: line, ...onWindows, timeout: TIMEOUT_SECONDS };
  return {
    SessionStart: always,
    UserPromptSubmit: always,
    PostToolUse: { matcher: [...Object.keys(CLI_TOOLS), "Bash", "Read", "Edit", "Write"].join("|"), ...always },
    SubagentStart: always,
    Stop: always,
    PreCompact: always,
    SessionEnd: always,
  };
}

export const setup: HostSetup = {
  parts(site) {
    const [folder, servers] =
      site.scope === "user"
        ? [copilotFolder(site.env), "mcp-config.json"]
        : [join(site.project, ".github"), "mcp.json"];
    return [
      flatHooksPart(join(folder, "hooks", "tenax.json"), "copilot", site, hooksFor(site)),
      serverPart(join(folder, servers), site, serverEntry(site, site.variables)),
      ...instructionParts(join(folder, "copilot-instructions.md")),
    ];
  },
  obstacles: ({ env }) => switchedOffIn([join(copilotFolder(env), "settings.json")]),
  approvals: ({ scope }) =>
    scope === "project" ? ["Copilot runs a project's hooks only if you trust its folder."] : [],
};
