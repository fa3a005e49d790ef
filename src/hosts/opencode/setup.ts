import { existsSync } from "node:fs";
import { join } from "node:path";
import type { HostSetup } from "../adapter.ts";
import { claudeFolder } from "../claude-code/adapter.ts";
import { fileInUse, instructionParts } from "../setup/instructions.ts";
import { pluginPart } from "../setup/plugin.ts";
import { jsonSlot, SERVER_ARGUMENTS, serverPart } from "../setup/server.ts";
import { configFolder, type Flavour } from "./adapter.ts";

export const setupFor = (name: Flavour): HostSetup => ({
  parts(site) {
    const { scope, env, project } = site;
    const [folder, shared] = scope === "user" ? [configFolder(name, env), claudeFolder(env)] : [project, project];
    const [own, fallback] = [join(folder, "AGENTS.md"), join(shared, "CLAUDE.md")];
    const entry = { type: "local", command: [...site.command, ...SERVER_ARGUMENTS] };
    const servers = [`${name}.json`, `${name}.jsonc`].map((file) =>
      serverPart(join(folder, file), site, entry, jsonSlot("mcp")),
    );
    const chosen = servers.find(({ path }) => existsSync(path)) ?? servers[0];
    return [
      pluginPart(join(folder, scope === "user" ? "" : `.${name}`, "plugins", "tenax.js"), "opencode", site, name),
      ...servers.map((part) => (part === chosen ? part : { ...part, add: undefined })),
      ...instructionParts(fileInUse(own, fallback), [own, fallback]),
    ];
  },
});
