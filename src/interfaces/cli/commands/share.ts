import { quote, TenaxError } from "../../../model/errors.ts";
import type { Memory } from "../../../model/memory.ts";
import { NO_REPOSITORY, type Shared, type SharedFiles, type SuggestedShares } from "../../../model/shared-files.ts";
import { oneLine, printable, shorten } from "../../../text/shorten.ts";
import { command, EXIT, type Invocation } from "../command.ts";
import { flag, flagsOf } from "../options.ts";
import { ask, paint, warn, writeToStderr } from "../terminal.ts";
import { indented, memoryLine } from "../views.ts";

interface ShareFlags {
  list?: boolean;
  limit?: number;
}

const LINE_BYTES = 200;

/** Reads "1 3", "2-5, 8" or "all". */
function picked(answer: string, offered: readonly Memory[]): Memory[] {
  if (/^\s*all\s*$/i.test(answer)) return [...offered];
  const choices = answer.replace(/\s*-\s*/g, "-").split(/[\s,]+/);
  return choices.filter(Boolean).flatMap((choice) => {
    const [, from, to = from] = /^(\d+)(?:-(\d+))?$/.exec(choice) ?? [];
    if (1 <= Number(from) && Number(from) <= Number(to) && Number(to) <= offered.length)
      return offered.slice(Number(from) - 1, Number(to));
    throw new TenaxError(
      "invalid_input",
      `${quote(choice)} is not on the list. Give numbers from 1 to ${offered.length}.`,
    );
  });
}

async function runShare({
  args,
  flags,
  asJson,
  open,
}: Invocation<ShareFlags>): Promise<Shared | SharedFiles | SuggestedShares> {
  const ids = args[0] as unknown as string[];
  if (flags.list && ids.length > 0) throw new TenaxError("invalid_input", "Give either ids or --list.");
  const tenax = await open();
  if (ids.length > 0) return tenax.share({ ids });
  // Also without --list, so that a folder outside any repository is refused before the question.
  const present = await tenax.listShared();
  if (!present.worktree) throw new TenaxError("invalid_state", NO_REPOSITORY);
  if (flags.list) {
    if (present.problems.length > 0) process.exitCode = EXIT.failure;
    return present;
  }
  const offer = await tenax.suggestShares({ limit: flags.limit });
  if (asJson || offer.memories.length === 0) return offer;
  const width = String(offer.memories.length).length;
  for (const [index, memory] of offer.memories.entries())
    writeToStderr(`${String(index + 1).padStart(width)}  ${memoryLine(memory)}\n`);
  const chosen = picked((await ask('\nShare which? Such as "1 3-5" or "all"; Enter for none:')) ?? "", offer.memories);
  return tenax.share({ ids: chosen.map(({ id }) => id) });
}

function showFiles({ files, problems }: SharedFiles): string {
  for (const problem of problems) warn(`Skipped: ${problem}`);
  const lines = files.map(
    ({ path, content }) => `${paint("cyan", path)}\n${indented(printable(shorten(oneLine(content), LINE_BYTES)))}`,
  );
  return lines.join("\n") || "This repository has no shared memories. `tenax share` offers some.";
}

function showShared({ files, warnings }: Shared): string {
  for (const warning of warnings) warn(warning);
  const lines = files.map(({ outcome, path }) => `${paint("dim", outcome.padEnd(9))} ${printable(path)}`);
  if (files.some(({ outcome }) => outcome !== "unchanged"))
    lines.push("Read and commit them like code. What is once in git's history cannot be purged.");
  return lines.join("\n") || "Nothing was shared.";
}

export const shareCommand = command({
  usage: "share [ids...]",
  summary: "Write memories into the repository for every clone to get, or pick from the likely ones",
  options: () => [
    flag("--list", "show the repository's shared memories, and exit with 1 if a file is skipped"),
    ...flagsOf("suggestShares", { omit: ["namespace"] }),
  ],
  examples: ["tenax share", "tenax share ID", "tenax share --list"],
  run: runShare,
  show(result) {
    if ("problems" in result) return showFiles(result);
    return "warnings" in result
      ? showShared(result)
      : "There is nothing to suggest. `tenax share ID` shares any memory.";
  },
});
