import { join } from "node:path";
import type { HostSetup } from "../adapter.ts";
import { serverEntry, serverPart } from "../setup/server.ts";
import { cursorFolder } from "./adapter.ts";

export const setup: HostSetup = {
  parts(site) {
    const folder = site.scope === "user" ? cursorFolder(site.env) : join(site.project, ".cursor");
    return [serverPart(join(folder, "mcp.json"), site, serverEntry(site, site.variables))];
  },
};
