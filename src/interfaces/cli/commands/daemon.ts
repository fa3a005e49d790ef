import { HOSTS } from "../../../model/conversation.ts";
import { TenaxError } from "../../../model/errors.ts";
import { formatBytes } from "../../../model/limits.ts";
import { loadConfig } from "../../../providers/config.ts";
import { tenaxHome } from "../../../providers/system/environment.ts";
import type { DaemonStatus } from "../../daemon/protocol.ts";
import { command } from "../command.ts";
import { table } from "../terminal.ts";

const control = () => import("../../daemon/control.ts");

function showDaemon({
  running,
  responding,
  pid,
  startedAt,
  memoryBytes = 0,
  model,
  requests,
  queued,
}: DaemonStatus): string {
  if (!running) return "The daemon is not running. A hook or the MCP server starts it.";
  if (!responding) return `The daemon (process ${pid}) does not answer. Run \`tenax daemon stop\`.`;
  return table([
    ["running", `process ${pid}, since ${startedAt}`],
    ["memory", formatBytes(memoryBytes)],
    ["model", model ?? "not loaded"],
    ["requests", requests],
    ["captures waiting", queued],
  ]);
}

async function start(): Promise<DaemonStatus> {
  const [{ ensureDaemon, daemonStatus }, config] = [await control(), await loadConfig({}, process.env)];
  if (!config.daemon)
    throw new TenaxError("invalid_state", "The daemon is switched off, by TENAX_DAEMON or in config.jsonc.");
  if (await ensureDaemon(config, 10_000)) return daemonStatus(config.home);
  throw new TenaxError("store_unavailable", "The daemon did not start. Run `tenax daemon run` to see why.");
}

export const daemonCommands = [
  command({
    usage: "status",
    summary: "Say whether the daemon runs, and what it holds",
    examples: ["tenax daemon status"],
    run: async () => (await control()).daemonStatus(tenaxHome(process.env)),
    show: showDaemon,
  }),
  command({
    usage: "start",
    summary: "Start it in the background, as a hook would",
    examples: ["tenax daemon start"],
    run: start,
    show: showDaemon,
  }),
  command({
    usage: "stop",
    summary: "Stop it. Work that is waiting stays queued",
    examples: ["tenax daemon stop"],
    run: async () => ({ stopped: await (await control()).stopDaemon(tenaxHome(process.env)) }),
    show: ({ stopped }) => (stopped ? "Stopped." : "The daemon is not running."),
  }),
  command({
    usage: "run",
    summary: "Run it in the foreground",
    examples: ["tenax daemon run"],
    run: async () => (await import("../../daemon/server.ts")).runDaemon(),
    show: () => "",
  }),
];

// The launcher takes a quicker way to the same function when "hook" is the first word.
export const hookCommand = command({
  usage: "hook <host>",
  summary: `Answer one event on stdin, of ${HOSTS.join(", ")}. Always exits 0`,
  examples: ["tenax hook claude-code < event.json"],
  run: async ({ args: [host] }) =>
    (await import("../../hooks/main.ts")).runHook(host, () => import("../../hooks/alone.ts")),
  show: () => "",
});
