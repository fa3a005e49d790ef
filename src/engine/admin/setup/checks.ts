// What `doctor` says of each host.
import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import type { Site } from "../../../hosts/adapter.ts";
import { type AnyHost, HOSTS } from "../../../model/conversation.ts";
import { messageOf } from "../../../model/errors.ts";
import type { HostActivity } from "../../../model/hooks.ts";
import type { Check } from "../../../model/repair.ts";
import { isOnPath } from "../../../providers/system/on-path.ts";
import type { Engine } from "../../core/engine.ts";
import { Plan, Receipt } from "./plan.ts";
import { planSetup } from "./setup.ts";
import {
  commandsIn,
  hasOnlyMcp,
  isAtHome,
  isInstalled,
  isSetUp,
  loadSetups,
  ONLY_MCP,
  type Setup,
  siteOf,
} from "./site.ts";

type Finding = Omit<Check, "name">;

const ok = (detail: string): Finding => ({ status: "ok", detail });
const reduced = (detail: string): Finding => ({ status: "reduced", detail });
const error = (detail: string): Finding => ({ status: "error", detail });

function runSetup(host: AnyHost, { scope }: Pick<Site, "scope">): string {
  return `Run \`tenax setup --apply --host ${host}${scope === "project" ? " --scope project" : ""}\`.`;
}

function missingPrograms(host: AnyHost, site: Site, commands: string[][]): Finding[] {
  const gone = commands.flat().find((word) => isAbsolute(word) && !existsSync(word));
  if (gone) return [error(`It starts ${gone}, which is gone. ${runSetup(host, site)}`)];
  if (!commands.some(([program]) => program === "tenax") || isOnPath("tenax", site.env)) return [];
  return [error("It starts `tenax`, which is not on the PATH. Install Tenax globally.")];
}

/** Nothing when the host is not set up at this site. */
function inspect(setup: Setup, site: Site, receipt: Receipt): Finding[] {
  const { host, parts, bundle, obstacles } = setup;
  const bundled = bundle?.(site);
  // A plugin of the user's is in force in every project, and is reported once.
  const ownBundle = site.scope === "user" || !bundle?.({ ...site, scope: "user" }) ? bundled : undefined;
  let commands: string[][];
  try {
    commands = [...commandsIn(parts(site)), ...(ownBundle ? [["tenax"]] : [])];
  } catch (cause) {
    const wasSetUp = parts(site).some(({ path }) => receipt.vacanciesOf(path));
    return wasSetUp ? [error(messageOf(cause))] : site.scope === "user" ? [reduced(messageOf(cause))] : [];
  }
  if (commands.length === 0) return [];

  const plan = new Plan(receipt);
  planSetup(plan, site, setup);
  const missing = missingPrograms(host, site, commands);
  const fault = bundled && isSetUp(parts(site)) ? "Its hooks run twice" : "Its set-up is incomplete or out of date";
  return [
    ok(ownBundle ? `Set up by ${ownBundle}.` : `Set up at ${site.scope} scope.`),
    ...missing,
    ...(hasOnlyMcp(parts(site)) ? [reduced(ONLY_MCP)] : []),
    ...(missing.length === 0 && plan.changes(host) ? [reduced(`${fault}. ${runSetup(host, site)}`)] : []),
    ...[...plan.problemsOf(host), ...(obstacles?.(site) ?? [])].map(reduced),
  ];
}

function recent({ firedAt, event, capturedAt, turns, memories, error: failure }: Partial<HostActivity>): Finding[] {
  const findings = firedAt ? [ok(`A hook last fired at ${firedAt} (${event}).`)] : [];
  if (capturedAt)
    findings.push(ok(`Last captured at ${capturedAt} (turns: ${turns ?? 0}, memories: ${memories ?? 0}).`));
  else if (firedAt) findings.push(ok("Nothing was captured yet."));
  if (failure)
    findings.push(reduced(`The latest capture failed (${failure}). Try again with \`tenax curate --auto\`.`));
  return findings;
}

export interface Examined extends Pick<Check, "status"> {
  host: AnyHost;
  isSetUp: boolean;
  findings: Finding[];
  activity: HostActivity | undefined;
}

/** Each host that is installed, set up or heard from. One that is only heard from is looked for in `otherProjects`. */
export async function examineHosts(engine: Engine, otherProjects: readonly string[] = []): Promise<Examined[]> {
  const projectSites = (folders: readonly string[]): Site[] =>
    folders.map((cwd) => siteOf(engine.with({ cwd }), "project")).filter((site) => !isAtHome(site));
  const sites = [siteOf(engine, "user"), ...projectSites([engine.cwd])];
  const receipt = new Receipt(engine.config.home);
  const activities = await (await engine.localState()).activity.hosts();
  return (await loadSetups()).flatMap((setup): Examined[] => {
    const { host } = setup;
    const activity = activities.find((each) => each.host === host);
    const findings = sites.flatMap((site) => inspect(setup, site, receipt));
    if (findings.length === 0 && activity)
      findings.push(...projectSites(otherProjects).flatMap((site) => inspect(setup, site, receipt)));
    const isSetUp = findings.some(({ status }) => status === "ok");
    if (findings.length === 0) {
      if (!activity && !isInstalled(host, engine.config.env)) return [];
      findings.push(reduced(`Not set up. ${runSetup(host, { scope: "user" })}`));
    } else if (!activity?.firedAt && HOSTS.some((hooked) => hooked === host)) {
      const isExplained = findings.some(({ status }) => status !== "ok");
      const advice = ["Start a new session in it.", ...(setup.approvals?.(sites[0] as Site) ?? [])];
      findings.push(reduced(["No hook has fired yet.", ...(isExplained ? [] : advice)].join(" ")));
    }
    findings.push(...recent(activity ?? {}));
    const status = (["error", "reduced"] as const).find((worst) => findings.some((each) => each.status === worst));
    return [{ host, isSetUp, status: status ?? "ok", findings, activity }];
  });
}

export async function checkHosts(engine: Engine): Promise<Check[]> {
  return (await examineHosts(engine)).map(({ host, status, findings }) => ({
    name: host,
    status,
    detail: [...new Set(findings.map(({ detail }) => detail))].join(" "),
  }));
}
