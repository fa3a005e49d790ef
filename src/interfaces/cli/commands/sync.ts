import { type RemoteOutcome, type Remotes, type Synced, type SyncStatus, troublesOf } from "../../../model/sync.ts";
import type { Input } from "../../../operations/library.ts";
import { printable } from "../../../text/shorten.ts";
import { command, EXIT, type Invocation, operationCommand } from "../command.ts";
import { flagsOf } from "../options.ts";
import { paint, table, warn } from "../terminal.ts";
import { counted, nothing, section } from "../views.ts";

const NONE = "No remote is kept. Add one with `tenax sync add REMOTE`.";
const MOST_TROUBLES = 5;

const syncFlags = () =>
  flagsOf("sync", { omit: ["remote"], spell: { projects: { name: "-p, --project", synonym: "--namespace" } } });

function someTroublesOf(remote: Parameters<typeof troublesOf>[0]): string[] {
  const all = troublesOf(remote);
  const unshown = all.length - MOST_TROUBLES;
  return unshown > 0 ? [...all.slice(0, MOST_TROUBLES), `And ${unshown} more. --json lists them.`] : all;
}

function failingUnlessOk<Result extends { ok: boolean }>(result: Result): Result {
  if (!result.ok) process.exitCode = EXIT.failure;
  return result;
}

/** Problems go to stderr, with --json too. */
function reported(synced: Synced): Synced {
  for (const trouble of synced.remotes.flatMap(someTroublesOf)) warn(trouble);
  return failingUnlessOk(synced);
}

function outcomeLine({ address, pulled, pushed, scrubbed, repaired, error, problems }: RemoteOutcome): string {
  const parts = [
    pulled > 0 && `received ${counted(pulled, "records")}`,
    pushed > 0 && `sent ${counted(pushed, "records")}`,
    scrubbed > 0 && `erased purged text from ${counted(scrubbed, "files")}`,
    repaired > 0 && `replaced ${counted(repaired, "lost or damaged files")}`,
    problems.length > 0 && counted(problems.length, "problems"),
    error && "failed",
  ];
  return printable(`${address}: ${parts.filter(Boolean).join(", ") || "up to date"}.`);
}

function showSynced({ remotes, createdKey }: Synced): string {
  const key = createdKey && [
    "",
    paint("bold", `Made the key ${createdKey}.`),
    "Keep a copy, such as in a password manager: without it nobody can read the remote.",
    "On each other machine, put it in ~/.tenax/sync.key (by scp, say, never through the remote),",
    "and run this same command there.",
  ];
  return [...remotes.map(outcomeLine), ...(key || [])].join("\n");
}

function showRemotes({ remotes }: Remotes): string {
  const rows = remotes.map(({ address, projects, keyFile, endpoint }) => {
    const notes = [projects?.join(", ") ?? "all projects", keyFile && "encrypted", endpoint && `at ${endpoint}`];
    return [address, notes.filter(Boolean).join("; ")] as const;
  });
  return table(rows) || nothing(NONE);
}

function showStatus({ remotes, servers }: SyncStatus): string {
  const sections = remotes.flatMap((remote) =>
    section(remote.address, [
      ["kept", remote.kept ? "yes" : "no, so it is synced only by hand"],
      ["projects", remote.projects?.join(", ") ?? "all"],
      ["encrypted", remote.encrypted ? "yes" : "no"],
      ["last synced", remote.syncedAt ?? "never"],
      ["waiting", remote.waiting === null ? null : counted(remote.waiting, "records")],
      ["problems", someTroublesOf(remote).join("\n")],
    ]),
  );
  const teams = servers.flatMap((server) =>
    section(`${server.address} (your team's server)`, [
      ["last reached", server.syncedAt ?? "never"],
      ["waiting", counted(server.waiting, "records")],
      ["problems", someTroublesOf(server).join("\n")],
    ]),
  );
  return [...teams, ...sections].join("\n\n") || nothing(NONE);
}

export const syncCommands = [
  command({
    usage: "now [remote]",
    isDefault: true,
    summary: 'Sync with a folder, a bucket or a server, or with every kept remote. "now" may be left out',
    options: syncFlags,
    examples: ["tenax sync", "tenax sync ~/Dropbox/tenax", "tenax sync /media/stick/tenax --project shop --encrypt"],
    // In this process, which can show progress and has the user's credentials.
    run: async ({ args: [remote], flags, open }: Invocation<Input<"sync">>) =>
      reported(await (await open({})).sync({ ...flags, remote })),
    show: showSynced,
  }),
  command({
    usage: "add <remote>",
    summary: "Sync with a remote and keep it, so that the daemon syncs by itself",
    options: syncFlags,
    examples: [
      "tenax sync add ~/Dropbox/tenax --encrypt",
      "tenax sync add s3://backups/tenax --endpoint https://s3.example.com --project shop,global",
    ],
    run: async ({ args: [remote], flags, open }: Invocation<Input<"sync">>) =>
      reported(await (await open({})).addRemote({ ...flags, remote })),
    show: (synced) => `Added ${showSynced(synced)}`,
  }),
  operationCommand("listRemotes", {
    usage: "list",
    summary: "List the kept remotes",
    examples: ["tenax sync list"],
    show: showRemotes,
  }),
  operationCommand("removeRemote", {
    usage: "remove <remote>",
    summary: "Stop syncing with a remote",
    examples: ["tenax sync remove ~/Dropbox/tenax"],
    show: () => "Removed. Its files stay as they are, and a purge here no longer reaches them.",
  }),
  command({
    usage: "status",
    summary: "Say when each remote was last synced, what waits, and what went wrong",
    examples: ["tenax sync status"],
    run: async ({ open }) => failingUnlessOk(await (await open()).syncStatus()),
    show: showStatus,
  }),
];
