import type { Site } from "../../../hosts/setup/host-setup.ts";
import { isInstalled, SETUPS } from "../../../hosts/setups.ts";
import { TenaxError } from "../../../model/errors.ts";
import { SETUP_HOSTS, type SetupHost, type SetupInput, type SetupReport } from "../../../model/setup.ts";
import { diffOf } from "../../../providers/config-files/diff.ts";
import { realPath } from "../../../providers/config-files/draft.ts";
import { isOnPath } from "../../../providers/system/on-path.ts";
import type { Engine } from "../../core/engine.ts";
import { Plan, Receipt } from "./plan.ts";
import { isAtHome, isSetUp, siteOf } from "./site.ts";

/** Hosts put keys into these files later. */
const PRIVATE = 0o600;

function siteFor(engine: Engine, { scope }: SetupInput): Site {
  const site = siteOf(engine, scope);
  if (scope === "user" || !isAtHome(site)) return site;
  throw new TenaxError("invalid_input", "Your home folder is no project. Run this in one, or use the user scope.");
}

/** Leaves a file of instructions to a host that shares it and stays set up. */
function planRemoval(plan: Plan, site: Site, hosts: readonly SetupHost[]): void {
  const staying = SETUP_HOSTS.filter((host) => !hosts.includes(host)).map((host) => SETUPS[host].parts(site));
  const needed = staying
    .filter(isSetUp)
    .flatMap((parts) => parts.flatMap(({ add, path }) => (add ? realPath(path) : [])));
  for (const host of hosts) {
    for (const part of SETUPS[host].parts(site))
      if (!needed.includes(realPath(part.path))) plan.edit(host, part, "remove");
  }
}

export function planSetup(plan: Plan, site: Site, host: SetupHost): void {
  const isBundled = SETUPS[host].bundle?.(site) !== undefined;
  for (const part of SETUPS[host].parts(site)) {
    if (!isBundled) plan.edit(host, part, "add");
    // Its hooks would fire twice. A project's files also serve people who lack the plugin, and so they stay.
    else if (site.scope === "user" && part.commands) plan.edit(host, part, "remove");
  }
}

function notesOn(engine: Engine, site: Site, host: SetupHost): string[] {
  const { bundle, parts, obstacles, approvals } = SETUPS[host];
  const bundled = bundle?.(site);
  if (parts(site).length === 0) return ["It has no settings for one project. Set it up at user scope."];
  const notes = [...(obstacles?.(site) ?? []), ...(approvals?.(site) ?? [])];
  if (bundled) notes.unshift(`It has ${bundled}, which brings the hooks and the MCP server.`);
  if ((bundled || site.scope === "project") && !isOnPath("tenax", site.env)) {
    notes.push("It starts `tenax` from the PATH, where there is none. Install Tenax globally.");
  }
  const userHooks = parts(siteOf(engine, "user")).filter(({ kind }) => kind === "hooks" || kind === "plugin");
  if (site.scope === "project" && !bundled && isSetUp(userHooks)) {
    notes.push("It is also set up at user scope, so here each hook runs twice. One scope is enough.");
  }
  return notes;
}

async function reportOf(
  plan: Plan,
  hosts: readonly SetupHost[],
  { scope, dryRun = false }: SetupInput,
  notesOf: (host: SetupHost) => string[],
): Promise<SetupReport> {
  const files = plan.drafts.map(async (draft) => ({
    path: draft.path,
    action: draft.action ?? "edit",
    diff: await diffOf(draft),
  }));
  return {
    scope,
    dryRun,
    hosts: hosts.map((host) => ({
      host,
      changed: plan.changes(host),
      notes: notesOf(host),
      problems: plan.problemsOf(host),
    })),
    files: await Promise.all(files),
  };
}

export async function setUp(engine: Engine, input: SetupInput): Promise<SetupReport> {
  const [site, receipt] = [siteFor(engine, input), new Receipt(engine.config.home)];
  const hosts = SETUP_HOSTS.filter((host) => input.hosts?.includes(host) ?? isInstalled(host, site.env));
  const plan = new Plan(receipt);
  for (const host of hosts) planSetup(plan, site, host);
  if (!input.dryRun) {
    // First, so that a run that dies half-way can still be taken back.
    for (const draft of plan.drafts) receipt.noteAdding(draft);
    receipt.save();
    plan.save(site.scope === "user" ? PRIVATE : undefined);
  }
  return reportOf(plan, hosts, input, (host) => notesOn(engine, site, host));
}

export async function removeSetup(engine: Engine, input: SetupInput): Promise<SetupReport> {
  const [site, receipt] = [siteFor(engine, input), new Receipt(engine.config.home)];
  const hosts = SETUP_HOSTS.filter((host) => input.hosts?.includes(host) ?? true);
  const plan = new Plan(receipt);
  planRemoval(plan, site, hosts);
  if (!input.dryRun) {
    plan.save(undefined);
    const paths = plan.drafts.map(({ path }) => path);
    for (const path of paths) receipt.forget(path);
    receipt.removeEmptyFolders(paths);
    receipt.save();
  }
  const notesOf = (host: SetupHost): string[] => {
    const bundled = SETUPS[host].bundle?.(site);
    if (bundled) return [`It still has ${bundled}, which you uninstall in the host itself.`];
    const isLeft = !input.dryRun && plan.problemsOf(host).length === 0 && isSetUp(SETUPS[host].parts(site));
    return isLeft ? ["It still has an entry for Tenax that set-up did not write."] : [];
  };
  const concerned = hosts.filter(
    (host) => plan.changes(host) || plan.problemsOf(host).length + notesOf(host).length > 0,
  );
  return reportOf(plan, concerned, input, notesOf);
}
