import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type Editable, stringsOf, unfit } from "../../providers/config-files/draft.ts";
import { packagePath } from "../../providers/system/assets.ts";
import type { HostSetup, Part, Site } from "../adapter.ts";
import { claudeFolder } from "../claude-code/adapter.ts";
import { fileInUse, instructionParts } from "../setup/instructions.ts";
import { jsonSlot, serverPart } from "../setup/server.ts";
import { opencodeFolder } from "./adapter.ts";

const COMMAND_LINE = /^const TENAX = (\[.*\]);(?=\r?$)/m;

function pluginPart(path: string, { command }: Site): Part {
  const isOurs = ({ text }: Editable): boolean => COMMAND_LINE.test(text);
  return {
    kind: "plugin",
    path,
    add(file) {
      if (file.text.trim() && !isOurs(file)) throw unfit(path, "is in the place of Tenax's plugin, and is another");
      const source = readFileSync(packagePath("integrations", "opencode", "tenax.js"), "utf8");
      file.text = source.replace(COMMAND_LINE, () => `const TENAX = ${JSON.stringify(command)};`);
    },
    remove(file) {
      if (isOurs(file)) file.text = "";
    },
    commands: (file) => (isOurs(file) ? [stringsOf(JSON.parse(COMMAND_LINE.exec(file.text)?.[1] ?? "[]"))] : []),
  };
}

export const setup: HostSetup = {
  parts(site) {
    const { scope, env, project } = site;
    const [folder, shared] = scope === "user" ? [opencodeFolder(env), claudeFolder(env)] : [project, project];
    const [own, fallback] = [join(folder, "AGENTS.md"), join(shared, "CLAUDE.md")];
    const entry = { type: "local", command: [...site.command, "mcp"] };
    const servers = ["opencode.json", "opencode.jsonc"].map((name) =>
      serverPart(join(folder, name), site, entry, jsonSlot("mcp")),
    );
    const chosen = servers.find(({ path }) => existsSync(path)) ?? servers[0];
    return [
      pluginPart(join(folder, scope === "user" ? "" : ".opencode", "plugins", "tenax.js"), site),
      ...servers.map((part) => (part === chosen ? part : { ...part, add: undefined })),
      ...instructionParts(fileInUse(own, fallback), [own, fallback]),
    ];
  },
};
