import { join } from "node:path";
import { stringsOf } from "../../providers/config-files/draft.ts";
import { JsonFile, settingsIn } from "../../providers/config-files/json.ts";
import { userHome } from "../../providers/system/environment.ts";
import { type Fields, fieldsOf, stringOf } from "../../util/json.ts";
import type { HostSetup, Part, Site } from "../adapter.ts";
import { manifestPart, pluginPart } from "../setup/plugin.ts";
import { jsonSlot, serverEntry, serverPart } from "../setup/server.ts";
import { openclawFolder } from "./adapter.ts";

const ID = "tenax";
const ENTRY = ["plugins", "entries", ID];

const settingsFile = ({ env }: Site): string => env.OPENCLAW_CONFIG_PATH || join(openclawFolder(env), "openclaw.json");

const settingsOf = (site: Site): Fields =>
  settingsIn(settingsFile(site), (file) => new JsonFile(file, "json5").get([]));

/** OpenClaw warns of an entry whose plugin is gone, so removal takes out what the user added to it too. */
function entryPart(path: string): Part {
  return {
    kind: "plugin",
    path,
    add(file) {
      const json = new JsonFile(file, "json5");
      if (json.get([...ENTRY, "enabled"]) === undefined) json.set([...ENTRY, "enabled"], true);
    },
    remove: (file) => new JsonFile(file, "json5").remove(ENTRY),
  };
}

/** The agent's folder, and so its project. A server would start in the gateway's. */
function workspaceOf(site: Site): string {
  const { workspace } = fieldsOf(fieldsOf(settingsOf(site).agents).defaults);
  const { env } = site;
  const named = stringOf(workspace).replace(/^~(?=$|[\\/])/, () => env.OPENCLAW_HOME || userHome(env));
  return named || env.OPENCLAW_WORKSPACE_DIR || join(openclawFolder(env), "workspace");
}

export const setup: HostSetup = {
  parts(site) {
    if (site.scope === "project") return [];
    const folder = join(openclawFolder(site.env), "extensions", ID);
    const server = { ...serverEntry(site, site.variables), cwd: workspaceOf(site) };
    return [
      pluginPart(join(folder, "tenax.js"), "openclaw", site),
      ...["package.json", "openclaw.plugin.json"].map((name) => manifestPart(join(folder, name), "openclaw")),
      entryPart(settingsFile(site)),
      serverPart(settingsFile(site), site, server, jsonSlot(["mcp", "servers"], "json5")),
    ];
  },
  obstacles(site) {
    const path = settingsFile(site);
    const { enabled, allow, deny, entries } = fieldsOf(settingsOf(site).plugins);
    const entry = fieldsOf(fieldsOf(entries)[ID]);
    const isUnlisted = stringsOf(allow).length > 0 && !stringsOf(allow).includes(ID);
    return [
      [enabled, entry.enabled].includes(false) || stringsOf(deny).includes(ID)
        ? `The plugin is switched off under "plugins" in ${path}.`
        : [],
      isUnlisted ? `Add "${ID}" to "plugins.allow" in ${path}.` : [],
      fieldsOf(entry.hooks).allowConversationAccess === true
        ? []
        : `The plugin sees no conversation until you run \`openclaw config set ${ENTRY.join(".")}.hooks.allowConversationAccess true\` and restart the gateway.`,
    ].flat();
  },
};
