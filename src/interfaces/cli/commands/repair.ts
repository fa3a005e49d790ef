// The commands that back up, restore, reindex and inspect the store.

import { existsSync } from "node:fs";
import type { OpenOptions } from "../../../engine/core/open.ts";
import { TenaxError } from "../../../model/errors.ts";
import { isUri } from "../../../model/ids.ts";
import { formatBytes } from "../../../model/limits.ts";
import type { Memory } from "../../../model/memory.ts";
import type { Backup, BackupList, Inspection, Reindexing, Restoration } from "../../../model/repair.ts";
import type { Input } from "../../../operations/library.ts";
import { printable } from "../../../text/shorten.ts";
import { command, type Invocation, operationCommand } from "../command.ts";
import { flag, flagsOf, json } from "../options.ts";
import { confirm, paint, table, warn } from "../terminal.ts";
import { memoryLine, section } from "../views.ts";

function showBackups(backups: Backup[]): string {
  const line = ({ path, createdAt, bytes }: Backup): string =>
    `${paint("dim", `${createdAt.slice(0, 19)}Z`)}  ${formatBytes(bytes).padStart(9)}  ${printable(path)}`;
  return backups.map(line).join("\n") || "There is no backup yet. Run `tenax backup`.";
}

const contents = ({ memories, turns }: Restoration["backup"]): string => `memories: ${memories}, turns: ${turns}`;

function whatRestoreDoes({ path, backup, replaced }: Restoration): string {
  const store = replaced ? contents(replaced) : "damaged, too new or missing";
  return `${path} (${contents(backup)}) will replace the whole store (${store}), of which a copy is kept.`;
}

function showRestoration(result: Restoration): string {
  if (result.dryRun) return printable(`The backup is sound. ${whatRestoreDoes(result)}`);
  return table([
    ["restored", `${result.path} (${contents(result.backup)})`],
    ["left out as purged", result.purged || null],
    ["the old store", result.kept],
  ]);
}

function showReindexing({ mended, remaining, model, vectors }: Reindexing): string {
  return table([
    ["mended", mended.join("\n") || "nothing"],
    ["vectors", model && `${model}: ${vectors.filled} filled in, ${vectors.dropped} old ones dropped`],
    ["remaining", remaining.join("\n")],
  ]);
}

function showInspection({ sizes, rows = {} }: Inspection): string {
  if (!sizes) {
    const lines = (each: Record<string, unknown>[]): string =>
      printable(each.map((row) => JSON.stringify(row)).join("\n"));
    return Object.entries(rows)
      .map(([name, each]) => `${paint("bold", name)}\n${lines(each)}`)
      .join("\n\n");
  }
  const { store, files, parts, namespaces, models } = sizes;
  const sized = (items: { name: string; bytes: number }[]) =>
    items.map(({ name, bytes }) => [name, formatBytes(bytes)] as const);
  return [
    printable(`${store.location}, ${formatBytes(store.bytes)}, ${store.engine}`),
    ...section(
      "Namespaces",
      namespaces.map(({ name, memories, turns, textBytes }) => [
        name,
        `memories: ${memories}, turns: ${turns}, text: ${formatBytes(textBytes)}`,
      ]),
    ),
    ...section(
      "Models",
      models.map(({ model, dimensions, vectors, bytes }) => [
        model,
        `vectors: ${vectors}, dimensions: ${dimensions}, ${formatBytes(bytes)}`,
      ]),
    ),
    ...section("Tables", sized(parts.filter(({ isIndex }) => !isIndex))),
    ...section("Indexes", sized(parts.filter(({ isIndex }) => isIndex))),
    ...section("Files in the home", sized(files)),
  ].join("\n\n");
}

interface RestoreFlags {
  yes?: boolean;
  dryRun?: boolean;
}

async function restoreFile(path: string, { yes, dryRun }: RestoreFlags): Promise<Restoration> {
  const { restoreBackup } = await import("../../library/recovery.ts");
  const options = { onNotice: warn };
  if (!yes && !dryRun) {
    const preview = await restoreBackup({ path, dryRun: true }, options);
    if (!(await confirm(`${whatRestoreDoes(preview)} Go ahead?`)))
      throw new TenaxError("invalid_state", "Nothing was restored.");
  }
  return restoreBackup({ path, dryRun }, options);
}

/** An id or a URI means a memory, even if a file has that name. */
function namesFile(given: string): boolean {
  if (isUri(given) || /^[0-9a-z]{26}$/i.test(given)) return false;
  return existsSync(given) || /[\\/]|\.(?:db|sqlite3?|bak|jsonl)$/i.test(given);
}

export const restoreCommand = command({
  usage: "restore <id-or-file>",
  summary: "Make an archived or superseded memory current again, or replace the store with a backup",
  options: () => [
    flag("-y, --yes", "restore a backup without asking"),
    flag("--dry-run", "check a backup, and change nothing"),
  ],
  examples: ["tenax list --status archived", "tenax restore ID", "tenax restore ~/tenax-monday.db"],
  async run({ args: [given], flags, open }: Invocation<RestoreFlags>): Promise<Memory | Restoration> {
    if (namesFile(given)) return restoreFile(given, flags);
    if (flags.dryRun) throw new TenaxError("invalid_input", "--dry-run is for a backup, and there is no such file.");
    return (await open()).restore({ id: given });
  },
  show: (result) => ("backup" in result ? showRestoration(result) : memoryLine(result)),
});

type ReindexFlags = Input<"reindex"> & Pick<OpenOptions, "embedder" | "embedding">;

export const repairCommands = [
  command({
    usage: "backup [path]",
    summary: "Copy the whole store to a file, while it is in use",
    options: () => [...flagsOf("backup", { omit: ["path"] }), flag("--list", "list the backups instead")],
    examples: ["tenax backup", "tenax backup ~/tenax-monday.db", "tenax backup --list"],
    async run({
      args: [path],
      flags: { force, list },
      open,
    }: Invocation<{ force?: boolean; list?: boolean }>): Promise<Backup | BackupList> {
      if (!list) return (await open()).backup({ path, force });
      if (path) throw new TenaxError("invalid_input", "--list takes no path. Leave one of them out.");
      return (await import("../../library/recovery.ts")).listBackups();
    },
    show: (result) => showBackups("backups" in result ? result.backups : [result]),
  }),
  command({
    usage: "reindex",
    summary: "Make every index agree with the rows, and move the vectors to the chosen model",
    options: () => [
      flag("--embedder <name>", "prepare this embedder's vectors, while the present one stays in use"),
      json("--embedding <json>", "its settings, as in config.jsonc"),
      ...flagsOf("reindex"),
    ],
    examples: ["tenax reindex", "tenax reindex --embedder ollama"],
    async run({ flags: { embedder, embedding, ...input }, open }: Invocation<ReindexFlags>) {
      const prepares = Boolean(embedder || embedding);
      const result = await (await open({ embedder, embedding })).reindex({
        ...input,
        keepOld: input.keepOld || prepares,
      });
      if (result.remaining.length > 0) process.exitCode = 1;
      else if (prepares) warn("To switch, put the same in config.jsonc. `tenax reindex` then drops the old vectors.");
      return result;
    },
    show: showReindexing,
  }),
  operationCommand("inspect", {
    usage: "inspect [id]",
    summary: "Show what takes the room, or one record's rows as they are stored",
    examples: ["tenax inspect", "tenax inspect ID"],
    show: showInspection,
  }),
];
