import { existsSync } from "node:fs";
import { join } from "node:path";
import type { HostSetup } from "../adapter.ts";
import { claudeFolder } from "../claude-code/adapter.ts";
import { fileInUse, instructionParts } from "../setup/instructions.ts";
import { pluginPart } from "../setup/plugin.ts";
import { jsonSlot, SERVER_ARGUMENTS, serverPart } from "../setup/server.ts";
import { opencodeFolder } from "./adapter.ts";

export const setup: HostSetup = {
  parts(site) {
    const { scope, env, project } = site;
    const [folder, shared] = scope === "user" ? [opencodeFolder(env), claudeFolder(env)] : [project, project];
    const [own, fallback] = [join(folder, "AGENTS.md"), join(shared, "CLAUDE.md")];
    const entry = { type: "local", command: [...site.command, ...SERVER_ARGUMENTS] };
    const servers = ["opencode.json", "opencode.jsonc"].map((name) =>
      serverPart(join(folder, name), site, entry, jsonSlot("mcp")),
    );
    const chosen = servers.find(({ path }) => existsSync(path)) ?? servers[0];
    return [
      pluginPart(join(folder, scope === "user" ? "" : ".opencode", "plugins", "tenax.js"), "opencode", site),
      ...servers.map((part) => (part === chosen ? part : { ...part, add: undefined })),
      ...instructionParts(fileInUse(own, fallback), [own, fallback]),
    ];
  },
};
