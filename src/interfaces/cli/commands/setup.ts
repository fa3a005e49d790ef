import { TenaxError } from "../../../model/errors.ts";
import type { Rules, SetupReport } from "../../../model/setup.ts";
import type { Input, Tenax } from "../../../operations/library.ts";
import { type CommandSpec, command, type Invocation, operationCommand } from "../command.ts";
import { flag, flagsOf, yesFlag } from "../options.ts";
import { confirm, paint, table } from "../terminal.ts";
import { nothing } from "../views.ts";
import { foundProjects } from "./capture.ts";

type SetupFlags = Input<"setUp"> & { apply?: boolean; remove?: boolean; yes?: boolean };

const DIFF_COLOURS = { "+": "green", "-": "red", "@": "cyan" } as const;
const RULES_HINT = "To keep a project out: `tenax rules add off --path DIR`.";
const AFTERWARDS = `Restart the agents that are open. Then run \`tenax init\` in each repository, to bring in what it already knows.\n${RULES_HINT}`;

function showDiffs({ files }: SetupReport): string[] {
  const painted = (line: string): string => paint(DIFF_COLOURS[line[0] as "+"] ?? "dim", line);
  return files.map(({ path, action, diff }) =>
    [paint("bold", `${action} ${path}`), ...diff.split("\n").map(painted)].join("\n"),
  );
}

function showFiles({ files }: SetupReport): string {
  return table(files.map(({ action, path }) => [action, path]));
}

/** One line for each host, and then what there is to know of each. */
function showHosts({ hosts, dryRun }: SetupReport, removing = false): string[] {
  const [pending, done, same] = removing
    ? ["to remove", "removed", "unchanged"]
    : ["to set up", "set up", "up to date"];
  const rows = hosts.map(({ host, changed, parts, problems }): [string, string] => {
    if (parts.length === 0) return [host, "skipped"];
    const state = problems.length > 0 ? "incomplete" : !changed ? same : dryRun ? pending : done;
    return [host, removing ? state : `${state}: ${parts.join(", ")}`];
  });
  const details = hosts.map(({ host, notes, problems }) => [host, [...problems, ...notes].join("\n")] as const);
  return [table(rows), table(details)].filter(Boolean);
}

function showSetup(report: SetupReport, { apply, remove }: SetupFlags): string {
  if (report.hosts.length === 0) {
    return nothing(
      remove ? `Nothing is set up at ${report.scope} scope.` : "No agent was found. Name one with --host.",
    );
  }
  if (apply && report.dryRun) return "Nothing was changed.";
  const hosts = showHosts(report, remove);
  if (!report.dryRun) return [...hosts, showFiles(report), remove ? "" : AFTERWARDS].filter(Boolean).join("\n\n");
  const next =
    report.files.length > 0 ? [`Nothing was changed. ${remove ? "Drop --dry-run" : "Add --apply"} to go ahead.`] : [];
  return [...hosts, ...showDiffs(report), ...next].join("\n\n");
}

async function isAgreed(tenax: Tenax, preview: SetupReport): Promise<boolean> {
  const { projects } = await tenax.findHistory();
  const found = projects.length > 0 ? [`Your agents have worked in these projects:\n${foundProjects(projects)}`] : [];
  console.error("%s\n", [...showHosts(preview), showFiles(preview), ...found, RULES_HINT].join("\n\n"));
  return confirm("Change these files, and remember what is said to these agents from now on?");
}

async function runSetup({
  flags: { apply, remove, yes, ...input },
  open,
}: Invocation<SetupFlags>): Promise<SetupReport> {
  if (apply && (remove || input.dryRun)) {
    throw new TenaxError("invalid_input", `Give either --apply or ${remove ? "--remove" : "--dry-run"}.`);
  }
  const tenax = await open();
  let report = await (remove ? tenax.removeSetup(input) : tenax.setUp({ ...input, dryRun: !(apply && yes) }));
  if (apply && !yes && (report.files.length === 0 || (await isAgreed(tenax, report))))
    report = await tenax.setUp(input);
  const wasDeclined = apply && report.dryRun;
  if (wasDeclined || report.hosts.some(({ problems }) => problems.length > 0)) process.exitCode = 1;
  return report;
}

export const setupCommands: CommandSpec[] = [
  command({
    usage: "setup",
    summary: "Connect the installed agents to Tenax. Without --apply, only show the changes",
    options: () => [
      flag("--apply", "add the hooks, the MCP server and short instructions"),
      yesFlag(),
      flag("--remove", "take them out again"),
      ...flagsOf("setUp", {
        spell: { hosts: { name: "--host", description: "only these agents (default: those that are installed)" } },
      }),
    ],
    examples: [
      "tenax setup",
      "tenax setup --apply",
      "tenax setup --apply --scope project --host codex",
      "tenax setup --remove",
    ],
    run: runSetup,
    show: showSetup,
  }),
];

function showRules({ rules }: Rules): string {
  const rows = rules.map(({ mode, path, remote }): [string, string] => [
    mode,
    path ? `path    ${path}` : `remote  ${remote}`,
  ]);
  return table(rows) || nothing("There are no rules, so Tenax is on in every project.");
}

export const ruleCommands: CommandSpec[] = [
  operationCommand("listRules", {
    usage: "list",
    summary: "List the rules",
    examples: ["tenax rules list"],
    show: showRules,
  }),
  operationCommand("addRule", {
    usage: "add <mode>",
    summary: "Mark projects off (agents get and leave nothing) or sealed (what is learned stays in the project)",
    examples: ["tenax rules add off --path ~/work/client", 'tenax rules add sealed --remote "github.com/acme/*"'],
    show: showRules,
  }),
  operationCommand("removeRule", {
    usage: "remove",
    summary: "Remove a rule",
    examples: ["tenax rules remove --path ~/work/client"],
    show: showRules,
  }),
];
