import type { Site } from "../../../hosts/adapter.ts";
import { TenaxError } from "../../../model/errors.ts";
import type { SetupInput, SetupReport } from "../../../model/setup.ts";
import { diffOf } from "../../../providers/config-files/diff.ts";
import { realPath } from "../../../providers/config-files/draft.ts";
import { isOnPath } from "../../../providers/system/on-path.ts";
import type { Engine } from "../../core/engine.ts";
import { Plan, Receipt } from "./plan.ts";
import { hasOnlyMcp, isAtHome, isInstalled, isSetUp, loadSetups, ONLY_MCP, type Setup, siteOf } from "./site.ts";

/** Hosts put keys into these files later. */
const PRIVATE = 0o600;

function siteFor(engine: Engine, { scope }: SetupInput): Site {
  const site = siteOf(engine, scope);
  if (scope === "user" || !isAtHome(site)) return site;
  throw new TenaxError("invalid_input", "Your home folder is no project. Run this in one, or use the user scope.");
}

/** Leaves a file of instructions to a host that shares it and stays set up. */
function planRemoval(plan: Plan, site: Site, removed: readonly Setup[], staying: readonly Setup[]): void {
  const needed = staying
    .map(({ parts }) => parts(site))
    .filter(isSetUp)
    .flatMap((parts) => parts.flatMap(({ add, path }) => (add ? realPath(path) : [])));
  for (const { host, parts } of removed) {
    for (const part of parts(site)) if (!needed.includes(realPath(part.path))) plan.edit(host, part, "remove");
  }
}

export function planSetup(plan: Plan, site: Site, { host, parts, bundle }: Setup): void {
  const isBundled = bundle?.(site) !== undefined;
  for (const part of parts(site)) {
    if (!isBundled) plan.edit(host, part, "add");
    // Its hooks would fire twice. A project's files also serve people who lack the plugin, and so they stay.
    else if (site.scope === "user" && part.commands) plan.edit(host, part, "remove");
  }
}

function notesOn(engine: Engine, site: Site, { bundle, parts, obstacles, approvals }: Setup): string[] {
  const bundled = bundle?.(site);
  if (parts(site).length === 0) return ["It has no settings for one project. Set it up at user scope."];
  const notes = [...(obstacles?.(site) ?? []), ...(approvals?.(site) ?? [])];
  if (hasOnlyMcp(parts(site))) notes.push(ONLY_MCP);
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
  site: Site,
  setups: readonly Setup[],
  { scope, dryRun = false }: SetupInput,
  notesOf: (setup: Setup) => string[],
): Promise<SetupReport> {
  const files = plan.drafts.map(async (draft) => ({
    path: draft.path,
    action: draft.action ?? "edit",
    diff: await diffOf(draft),
  }));
  return {
    scope,
    dryRun,
    hosts: setups.map((setup) => ({
      host: setup.host,
      changed: plan.changes(setup.host),
      parts: [...new Set(setup.parts(site).flatMap(({ add, kind }) => (add ? kind : [])))],
      notes: notesOf(setup),
      problems: plan.problemsOf(setup.host),
    })),
    files: await Promise.all(files),
  };
}

export async function setUp(engine: Engine, input: SetupInput): Promise<SetupReport> {
  const [site, receipt] = [siteFor(engine, input), new Receipt(engine.config.home)];
  const chosen = (await loadSetups()).filter(({ host }) => input.hosts?.includes(host) ?? isInstalled(host, site.env));
  const plan = new Plan(receipt);
  for (const setup of chosen) planSetup(plan, site, setup);
  if (!input.dryRun) {
    // First, so that a run that dies half-way can still be taken back.
    for (const draft of plan.drafts) receipt.noteAdding(draft);
    receipt.save();
    plan.save(site.scope === "user" ? PRIVATE : undefined);
  }
  return reportOf(plan, site, chosen, input, (setup) => notesOn(engine, site, setup));
}

export async function removeSetup(engine: Engine, input: SetupInput): Promise<SetupReport> {
  const [site, receipt] = [siteFor(engine, input), new Receipt(engine.config.home)];
  const setups = await loadSetups();
  const chosen = setups.filter(({ host }) => input.hosts?.includes(host) ?? true);
  const plan = new Plan(receipt);
  planRemoval(
    plan,
    site,
    chosen,
    setups.filter((setup) => !chosen.includes(setup)),
  );
  if (!input.dryRun) {
    plan.save(undefined);
    const paths = plan.drafts.map(({ path }) => path);
    for (const path of paths) receipt.forget(path);
    receipt.removeEmptyFolders(paths);
    receipt.save();
  }
  const notesOf = ({ host, parts, bundle }: Setup): string[] => {
    const bundled = bundle?.(site);
    if (bundled) return [`It still has ${bundled}, which you uninstall in the host itself.`];
    const isLeft = !input.dryRun && plan.problemsOf(host).length === 0 && isSetUp(parts(site));
    return isLeft ? ["It still has an entry for Tenax that set-up did not write."] : [];
  };
  const concerned = chosen.filter(
    (setup) => plan.changes(setup.host) || plan.problemsOf(setup.host).length + notesOf(setup).length > 0,
  );
  return reportOf(plan, site, concerned, input, notesOf);
}
