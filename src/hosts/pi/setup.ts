import { join } from "node:path";
import type { HostSetup } from "../adapter.ts";
import { fileInUse, instructionParts } from "../setup/instructions.ts";
import { pluginPart } from "../setup/plugin.ts";
import { serverEntry, serverPart } from "../setup/server.ts";
import { piFolder } from "./adapter.ts";

export const setup: HostSetup = {
  parts(site) {
    const { scope, env, project } = site;
    const [folder, top] = scope === "user" ? [piFolder(env), piFolder(env)] : [join(project, ".pi"), project];
    const [own, fallback] = [join(top, "AGENTS.md"), join(top, "CLAUDE.md")];
    return [
      pluginPart(join(folder, "extensions", "tenax.js"), "pi", site),
      // Otherwise the tools are not declared to the model.
      serverPart(join(folder, "mcp.json"), site, { ...serverEntry(site), exposure: "direct" }),
      ...instructionParts(fileInUse(own, fallback), [own, fallback]),
    ];
  },
  approvals: ({ scope }) => (scope === "project" ? ["pi loads a project's extensions only if you trust it."] : []),
};
