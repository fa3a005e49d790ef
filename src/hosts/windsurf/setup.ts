import { join } from "node:path";
import type { HostSetup } from "../adapter.ts";
import { serverEntry, serverPart } from "../setup/server.ts";
import { windsurfFolder } from "./adapter.ts";

export const setup: HostSetup = {
  parts: (site) =>
    site.scope === "user"
      ? [serverPart(join(windsurfFolder(site.env), "mcp_config.json"), site, serverEntry(site, site.variables))]
      : [],
};
