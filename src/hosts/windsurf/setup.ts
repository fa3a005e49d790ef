import { join } from "node:path";
import { type Environment, userHome } from "../../providers/system/environment.ts";
import type { HostSetup } from "../setup/host-setup.ts";
import { serverEntry, serverPart } from "../setup/server.ts";

const folder = (env: Environment): string => join(userHome(env), ".codeium", "windsurf");

export const windsurfSetup: HostSetup = {
  folder,
  program: "windsurf",
  parts: (site) =>
    site.scope === "user"
      ? [serverPart(join(folder(site.env), "mcp_config.json"), site, serverEntry(site, site.variables))]
      : [],
};
