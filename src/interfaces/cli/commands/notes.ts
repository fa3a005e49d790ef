import { existsSync, realpathSync } from "node:fs";
import { messageOf, TenaxError } from "../../../model/errors.ts";
import type { NotesSync, SyncNotesInput } from "../../../model/notes.ts";
import type { Tenax } from "../../../operations/library.ts";
import { absolute } from "../../../providers/system/folders.ts";
import { printable } from "../../../text/shorten.ts";
import { stopSignal } from "../../../util/signals.ts";
import { type CommandSpec, command, type Invocation } from "../command.ts";
import { flag, flagsOf } from "../options.ts";
import { print, warn } from "../terminal.ts";
import { counted } from "../views.ts";

const COUNTS = ["added", "superseded", "archived", "restored"] as const;

function showSync(sync: NotesSync): string {
  if (sync.state === "paused") return "Tenax is paused. The notes are synced when that ends.";
  if (sync.state === "missing") return "The notes are gone or unmounted. Their memories stay as they are.";
  const done = COUNTS.filter((name) => sync[name] > 0).map((name) => `${sync[name]} ${name}`);
  return printable(`Synced ${counted(sync.files, "files")} into ${sync.namespace}: ${done.join(", ") || "no change"}.`);
}

async function watch(tenax: Tenax, input: SyncNotesInput, show: (sync: NotesSync) => string): Promise<void> {
  const { changesUnder } = await import("../../../providers/files/watcher.ts");
  let state: NotesSync["state"] | undefined;
  let told = new Set<string>();
  for await (const _ of changesUnder(input.path, { signal: stopSignal(), warn })) {
    const problems = await tenax.syncNotes(input).then(
      (sync) => {
        if (sync.state !== state || COUNTS.some((name) => sync[name] > 0)) print(show(sync));
        state = sync.state;
        return sync.problems;
      },
      (error) => {
        // A locked store or a full disk is temporary, and the next sync tries again.
        if (!state) throw error;
        return [messageOf(error)];
      },
    );
    for (const problem of problems) if (!told.has(problem)) warn(problem);
    told = new Set(problems);
  }
}

export const notesCommands: CommandSpec[] = [
  command({
    usage: "watch <path>",
    summary: "Keep memories in step with a folder of Markdown notes, or with one file",
    options: () => [
      flag("--once", "sync and exit, with 1 if a file was skipped"),
      ...flagsOf("syncNotes", { omit: ["path"] }),
    ],
    examples: ["tenax watch ~/.openclaw/workspace/memory", "tenax watch MEMORY.md --project shop --once"],
    async run({ args, flags, asJson, open }: Invocation<{ once?: boolean; namespace?: string }>) {
      const given = absolute(args[0], process.cwd());
      if (!args[0] || !existsSync(given)) {
        throw new TenaxError("not_found", `There is no folder or file at "${args[0]}". Check the path.`);
      }
      const input = { path: realpathSync.native(given), namespace: flags.namespace };
      const tenax = await open();
      if (!flags.once) return watch(tenax, input, asJson ? JSON.stringify : showSync);
      const sync = await tenax.syncNotes(input);
      for (const problem of sync.problems) warn(problem);
      if (sync.problems.length > 0) process.exitCode = 1;
      return sync;
    },
    show: (sync) => (sync ? showSync(sync) : ""),
  }),
];
