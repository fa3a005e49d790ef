import { parse } from "../../../model/parse.ts";
import { loadConfig } from "../../../providers/config.ts";
import { tenaxHome } from "../../../providers/system/environment.ts";
import type { UiStatus } from "../../ui/status.ts";
import { type CommandSpec, command, type Invocation } from "../command.ts";
import { flag, numeric } from "../options.ts";
import { paint } from "../terminal.ts";

interface UiFlags {
  open: boolean;
  local?: boolean;
  stop?: boolean;
  status?: boolean;
  background?: boolean;
}

interface Opened {
  url: string;
  /** "started" just now, "running" already, or the "team"'s. */
  server: "started" | "running" | "team";
  opened: boolean;
  /** With `announcement`, lets a program that has signed in see that the port is still this server's. */
  pid?: number;
  /** A file that the server deletes before it gives up the port. */
  announcement?: string;
}

async function ui({ flags, open }: Invocation<UiFlags>): Promise<Opened | UiStatus | { stopped: boolean } | undefined> {
  const [options, home] = [parse((await import("../../ui/control.ts")).UiOptions, flags), tenaxHome(process.env)];
  if (flags.background) return void (await (await import("../../ui/background.ts")).serveInBackground(home, options));
  const { ensureServer, stopOwnServer, teamDashboard } = await import("../../ui/control.ts");
  if (flags.stop) return { stopped: await stopOwnServer(home) };
  const config = await loadConfig({}, process.env);
  if (flags.status) {
    // Not through the daemon, which would then never be idle.
    const tenax = await open({ readOnly: true, embedder: "none" });
    return (await import("../../ui/status.ts")).uiStatus(tenax, config, options);
  }
  const team = flags.local ? undefined : await teamDashboard(config);
  if (team) {
    const { openInBrowser } = await import("../../../providers/system/browser.ts");
    return { url: team, server: "team", opened: flags.open && (await openInBrowser(team)) };
  }
  const [{ linkTo }, { openLink }] = [await import("../../http/sign-ins.ts"), await import("../../ui/control.ts")];
  const { announcementFile } = await import("../../http/announcements.ts");
  const { url: origin, key, started, pid } = await ensureServer(config, options);
  const { recordWorkingFolder } = await import("../../http/working-folders.ts");
  const folder = recordWorkingFolder(home, { path: process.cwd(), namespace: config.namespace });
  const url = `${linkTo(origin, key)}&folder=${folder}`;
  const opened = flags.open && (await openLink(home, url));
  return { url, server: started ? "started" : "running", opened, pid, announcement: announcementFile(home, pid) };
}

export function invitation(
  { url, opened }: Pick<Opened, "url" | "opened">,
  terms = "It works once, for two minutes.",
): string {
  const lead = opened ? "The dashboard is opening in your browser. If it does not, use" : "No browser was opened. Use";
  return `${lead} this link. ${terms}\n${paint("cyan", url)}`;
}

function showStatus({ serving, paused, toReview, hasMore }: UiStatus): string {
  const server = serving ? "The dashboard is being served." : "No server is running.";
  return `${server} ${paused ? "Tenax is paused. " : ""}${toReview}${hasMore ? "+" : ""} to review.`;
}

export const uiCommands: CommandSpec[] = [
  command({
    usage: "ui",
    summary: "Open the dashboard in your browser, signed in",
    options: () => [
      flag("--no-open", "only print the link, which works once, for two minutes"),
      numeric("--port <number>", "the port; 0 takes a free one (default: the last one, at first 7438)"),
      numeric(
        "--idle-minutes <count>",
        "a server that this starts stops when unused so long; 0 is never (default: 120)",
      ),
      flag("--local", "in a team's project, this machine's dashboard, which has sharing to git and sync"),
      flag("--stop", "stop the server that this command started"),
      flag("--status", "only say whether a server runs, whether Tenax is paused, and how much there is to review"),
      flag("--background", "be that server").hideHelp(),
    ],
    examples: ["tenax ui", "tenax ui --no-open", "tenax ui --stop"],
    run: ui,
    show(result, { open }) {
      if (!result) return "";
      if ("stopped" in result) return result.stopped ? "Stopped." : "No server that `tenax ui` started is running.";
      if ("serving" in result) return showStatus(result);
      if (!open) return result.url;
      return invitation(result, result.server === "team" ? "Your team's server asks for a token." : undefined);
    },
  }),
];
