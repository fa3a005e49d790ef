import { join } from "node:path";
import type { Fields } from "../../util/json.ts";
import type { HostSetup, Site } from "../adapter.ts";
import { shellLine } from "../setup/command.ts";
import { flatHooksPart, TIMEOUT_SECONDS } from "../setup/hooks.ts";
import { serverEntry, serverPart } from "../setup/server.ts";
import { cursorFolder } from "./adapter.ts";

function hooksFor({ command, platform }: Site): Record<string, Fields> {
  const always = { command: shellLine([...command, "hook", "cursor"], platform), timeout: TIMEOUT_SECONDS };
  return {
    sessionStart: always,
    beforeSubmitPrompt: always,
    postToolUse: { matcher: "Shell|Read|Write|StrReplace", ...always },
    postToolUseFailure: { matcher: "Shell", ...always },
    afterAgentResponse: always,
    stop: always,
    preCompact: always,
    sessionEnd: always,
  };
}

export const setup: HostSetup = {
  parts(site) {
    const folder = site.scope === "user" ? cursorFolder(site.env) : join(site.project, ".cursor");
    return [
      flatHooksPart(join(folder, "hooks.json"), "cursor", site, hooksFor(site)),
      serverPart(join(folder, "mcp.json"), site, serverEntry(site, site.variables)),
    ];
  },
};
