import { formatBytes } from "../../../model/limits.ts";
import { type ExportResult, type ImportReport, STDOUT } from "../../../model/transfer.ts";
import type { Input } from "../../../operations/library.ts";
import { printable } from "../../../text/shorten.ts";
import { command, eitherOf, type Invocation } from "../command.ts";
import { flagsOf } from "../options.ts";
import { paint, table } from "../terminal.ts";

const SKIPS_SHOWN = 20;

function showReport({ format, dryRun, namespaces, counts: byKind, skipped, omitted }: ImportReport): string {
  const words = {
    added: dryRun ? "to add" : "added",
    updated: dryRun ? "to update" : "updated",
    existing: "already there",
    skipped: "skipped",
  };
  const rows = Object.entries(byKind).map(([kind, outcomes]) => {
    const parts = (Object.keys(words) as (keyof typeof words)[]).filter((outcome) => outcomes[outcome] > 0);
    return [kind, parts.map((outcome) => `${outcomes[outcome]} ${words[outcome]}`).join(", ")] as const;
  });
  const unlisted = Object.values(byKind).reduce((sum, each) => sum + each.skipped, 0) - SKIPS_SHOWN;
  return [
    printable(`${format}${namespaces.length > 0 ? `, into ${namespaces.join(", ")}` : ""}`),
    rows.length > 0 ? table(rows) : "It holds nothing to import.",
    ...skipped
      .slice(0, SKIPS_SHOWN)
      .map(({ position, kind, reason }) => paint("yellow", `Skipped ${kind} at ${position}: ${reason}`)),
    ...(unlisted > 0 ? [`And ${unlisted} more. --json lists up to 1,000.`] : []),
    ...omitted.map(({ what, count }) => `Left out ${what}: ${count}`),
    ...(dryRun ? ["Nothing was changed."] : []),
  ].join("\n");
}

function showExport(result: ExportResult | undefined): string {
  if (!result) return "";
  const heading = printable(`Wrote ${result.path} (${formatBytes(result.bytes)}).`);
  return `${heading}\n${table(Object.entries(result.counts)) || "Nothing is stored."}`;
}

const FORMAT_OF_EXTENSION = /\.(md|csv)$/i;

export const transferCommands = [
  command({
    usage: "import <path>",
    summary: "Bring in an export, another memory tool's store, Markdown, or a JSON or CSV list",
    options: () =>
      flagsOf("import", {
        omit: ["path"],
        spell: {
          embed: { name: "--no-embed", description: "do not wait for the vectors; later searches fill them in" },
        },
      }),
    examples: ["tenax import ~/.rememora --dry-run", "tenax import docs/adr", "tenax import tenax.jsonl"],
    // In this process, which can show progress and be interrupted.
    run: async ({ args: [path], flags, open }: Invocation<Omit<Input<"import">, "path">>) =>
      (await open({})).import({ ...flags, path }),
    show: showReport,
  }),
  command({
    usage: "export [file]",
    summary: "Write everything out with its history, or the memories as Markdown or CSV",
    options: () =>
      flagsOf("export", {
        spell: {
          path: {
            name: "-o, --output",
            description: "the same as the argument (default: standard output)",
            optional: true,
          },
          format: { description: "the file's format (default: by its name, else json)" },
        },
      }),
    examples: ["tenax export tenax.jsonl", "tenax export --project shop --format md"],
    async run({ args: [file], flags, open }: Invocation<Partial<Input<"export">>>) {
      const path = eitherOf(file, flags.path, "--output") ?? STDOUT;
      const format = flags.format ?? (FORMAT_OF_EXTENSION.exec(path)?.[1]?.toLowerCase() as typeof flags.format);
      const result = await (await open({})).export({ ...flags, path, format });
      return path === STDOUT ? undefined : result;
    },
    show: showExport,
  }),
];
