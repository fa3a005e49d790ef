import { existsSync } from "node:fs";
import { join } from "node:path";
import { stringsOf } from "../../providers/config-files/draft.ts";
import { settingsIn } from "../../providers/config-files/json.ts";
import { PROXY_VARIABLES, userHome } from "../../providers/system/environment.ts";
import { fieldsOf } from "../../util/json.ts";
import type { HostSetup, Site } from "../adapter.ts";
import { portableLine, shellLine } from "../setup/command.ts";
import { ALWAYS_SUCCEED, type HookGroup, type Hooks, hooksPart, isOutdated, TIMEOUT_SECONDS } from "../setup/hooks.ts";
import { instructionParts } from "../setup/instructions.ts";
import { serverEntry, serverPart } from "../setup/server.ts";
import { DELEGATING_TOOL, geminiFolder } from "./adapter.ts";

const NAME = "tenax";
/** Gemini CLI keeps a variable from a server when its name or value looks secret, unless the entry names it. */
const WITHHELD_VARIABLES = ["TENAX_TOKEN", "PGPASSWORD", "NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", ...PROXY_VARIABLES];

/** Without the empty default, an unset variable would get the reference itself as its value. */
function referencesFor({ keyVariables }: Site): Record<string, string> {
  return Object.fromEntries([...WITHHELD_VARIABLES, ...keyVariables].map((name) => [name, `\${${name}:-}`]));
}

function hooksFor({ command, platform, scope }: Site): Hooks {
  // Gemini blocks the prompt on any exit code above 1, such as the shell's when Tenax is not installed.
  const line =
    scope === "project"
      ? portableLine("hook gemini")
      : shellLine([...command, "hook", "gemini"], platform) + ALWAYS_SUCCEED;
  const always: HookGroup = {
    hooks: [{ name: NAME, type: "command", command: line, timeout: TIMEOUT_SECONDS * 1000 }],
  };
  return {
    SessionStart: always,
    BeforeAgent: always,
    BeforeTool: { matcher: DELEGATING_TOOL, ...always },
    AfterTool: {
      matcher: `run_shell_command|read_file|replace|write_file|${DELEGATING_TOOL}`,
      formerMatchers: ["run_shell_command|replace|write_file"],
      ...always,
    },
    AfterAgent: always,
    // The automatic kind fires before every call to the model.
    PreCompress: { matcher: "manual", ...always },
    SessionEnd: always,
  };
}

function settingsFile({ scope, env, project }: Site): string {
  return join(scope === "user" ? geminiFolder(env) : join(project, ".gemini"), "settings.json");
}

/** Each override is a folder that ends in "/*", after a "!" if it disables. The last that applies wins. */
function isExtensionOn({ scope, env, project }: Site): boolean {
  const extensions = join(geminiFolder(env), "extensions");
  const { overrides } = fieldsOf(settingsIn(join(extensions, "extension-enablement.json"))[NAME]);
  const here = `/${scope === "user" ? userHome(env) : project}/`.replaceAll("\\", "/").replace(/^\/+/, "/");
  const applying = stringsOf(overrides).filter((override) => here.startsWith(override.replace(/^!|\*$/g, "")));
  return existsSync(join(extensions, NAME)) && !applying.at(-1)?.startsWith("!");
}

/** Gemini CLI runs its own copy of an extension, which an upgrade of Tenax does not change. */
function outdatedExtension(site: Site): string[] {
  const hooks = join(geminiFolder(site.env), "extensions", NAME, "hooks", "hooks.json");
  return isExtensionOn(site) && isOutdated(hooks, hooksFor(site))
    ? [`The extension's hooks are out of date. Run \`gemini extensions uninstall ${NAME}\`, and install it again.`]
    : [];
}

export const setup: HostSetup = {
  parts: (site) => [
    hooksPart(settingsFile(site), "gemini", site, hooksFor(site)),
    serverPart(settingsFile(site), site, serverEntry(site, referencesFor(site))),
    ...instructionParts(join(site.scope === "user" ? geminiFolder(site.env) : site.project, "GEMINI.md")),
  ],
  bundle: (site) => (isExtensionOn(site) ? `the extension ${NAME}` : undefined),
  obstacles: (site) => [
    ...[...new Set([settingsFile({ ...site, scope: "user" }), settingsFile(site)])].flatMap((path) => {
      const { enabled, disabled } = fieldsOf(settingsIn(path).hooksConfig);
      if (enabled === false) return `All hooks are switched off. Set "hooksConfig.enabled" to true in ${path}.`;
      return stringsOf(disabled).includes(NAME)
        ? `Tenax's hooks are switched off. Type /hooks enable ${NAME} in Gemini CLI.`
        : [];
    }),
    ...outdatedExtension(site),
  ],
  approvals: () => ["Gemini CLI runs hooks and MCP servers only in folders that you trust."],
};
