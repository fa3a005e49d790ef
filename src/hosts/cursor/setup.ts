import { join } from "node:path";
import { userHome } from "../../providers/system/environment.ts";
import type { HostSetup } from "../setup/host-setup.ts";
import { serverEntry, serverPart } from "../setup/server.ts";

export const cursorSetup: HostSetup = {
  folder: (env) => join(userHome(env), ".cursor"),
  program: "cursor",
  parts(site) {
    const path = join(site.scope === "user" ? userHome(site.env) : site.project, ".cursor", "mcp.json");
    return [serverPart(path, site, serverEntry(site, site.variables))];
  },
};
