import { join } from "node:path";
import { settingsIn } from "../../providers/config-files/json.ts";
import { userHome } from "../../providers/system/environment.ts";
import { fieldsOf, recordsOf, stringOf } from "../../util/json.ts";
import type { HostSetup, Site } from "../adapter.ts";
import { shellLine } from "../setup/command.ts";
import { type HookGroup, type Hooks, hooksPart, isOutdated, switchedOffIn, TIMEOUT_SECONDS } from "../setup/hooks.ts";
import { fileInUse, instructionParts } from "../setup/instructions.ts";
import { serverEntry, serverPart } from "../setup/server.ts";
import { claudeFolder } from "./adapter.ts";

function hooksFor({ command, platform, scope }: Site): Hooks {
  const words = [...command, "hook", "claude-code"];
  // On Windows the shell is Git Bash or PowerShell, whichever is there. With `args` there is none.
  const start =
    platform === "win32" && scope === "user"
      ? { command: words[0], args: words.slice(1) }
      : { command: shellLine(words, platform) };
  const always: HookGroup = { hooks: [{ type: "command", ...start, timeout: TIMEOUT_SECONDS }] };
  return {
    SessionStart: always,
    UserPromptSubmit: always,
    PostToolUse: {
      matcher: "Bash|PowerShell|Read|Edit|Write|MultiEdit|NotebookEdit|TaskUpdate",
      formerMatchers: ["Bash|Edit|Write|MultiEdit|NotebookEdit"],
      ...always,
    },
    PostToolUseFailure: { matcher: "Bash|PowerShell", formerMatchers: ["Bash"], ...always },
    SubagentStart: always,
    Stop: always,
    PreCompact: always,
    SessionEnd: always,
  };
}

/** Those that bear on the scope, the strongest last. */
function settingsFiles({ scope, env, project }: Site): string[] {
  const ofProject = ["settings.json", "settings.local.json"].map((name) => join(project, ".claude", name));
  return [join(claudeFolder(env), "settings.json"), ...(scope === "project" ? ofProject : [])];
}

function enabledPlugin(site: Site): string | undefined {
  const switches = settingsFiles(site).flatMap((path) => Object.entries(fieldsOf(settingsIn(path).enabledPlugins)));
  return [...new Map(switches)].find(([name, isOn]) => name.startsWith("tenax@") && isOn === true)?.[0];
}

/** Claude Code runs its own copy of a plugin, which an upgrade of Tenax does not change. */
function outdatedPlugin(site: Site): string[] {
  const name = enabledPlugin(site);
  const { plugins } = settingsIn(join(claudeFolder(site.env), "plugins", "installed_plugins.json"));
  const copies = recordsOf(name && fieldsOf(plugins)[name]).map(({ installPath }) => stringOf(installPath));
  return copies.some((folder) => isOutdated(join(folder, "hooks", "hooks.json"), hooksFor(site)))
    ? [
        `The plugin's hooks are out of date. Run \`claude plugin uninstall ${name}\`, then \`claude plugin install ${name}\`.`,
      ]
    : [];
}

export const setup: HostSetup = {
  parts(site) {
    const { scope, env, project } = site;
    const [own, fallback] = [join(project, "CLAUDE.md"), join(project, "AGENTS.md")];
    const folder = scope === "user" ? claudeFolder(env) : join(project, ".claude");
    const servers =
      scope === "user" ? join(env.CLAUDE_CONFIG_DIR || userHome(env), ".claude.json") : join(project, ".mcp.json");
    return [
      hooksPart(join(folder, "settings.json"), "claude-code", site, hooksFor(site)),
      serverPart(servers, site, serverEntry(site)),
      ...(scope === "user"
        ? instructionParts(join(folder, "CLAUDE.md"))
        : instructionParts(fileInUse(own, fallback), [own, fallback])),
    ];
  },
  bundle(site) {
    const plugin = enabledPlugin(site);
    return plugin && `the plugin ${plugin}`;
  },
  obstacles: (site) => [...switchedOffIn(settingsFiles(site)), ...outdatedPlugin(site)],
  approvals: ({ scope }) =>
    scope === "project" ? ["Claude Code will ask whether to trust this folder and its tenax server."] : [],
};
