import { TenaxError } from "../../../model/errors.ts";
import type { InitReport, UndoneInit } from "../../../model/onboarding.ts";
import { printable, shorten } from "../../../text/shorten.ts";
import { command, EXIT, type Invocation } from "../command.ts";
import { flag, flagsOf, yesFlag } from "../options.ts";
import { confirm, paint, table, warn, writeToStderr } from "../terminal.ts";
import { counted, indented } from "../views.ts";

interface InitFlags {
  dryRun?: boolean;
  undo?: boolean;
  yes?: boolean;
}

const NAMES_SHOWN = 4;
const SAMPLE = { lines: 12, lineBytes: 200 };

/** Empty when nothing was found. */
function showFound({ namespace, found }: InitReport): string {
  const named = (paths: string[]): string =>
    paths.length > NAMES_SHOWN
      ? `${paths.length} files: ${paths.slice(0, NAMES_SHOWN - 1).join(", ")}, …`
      : paths.join(", ");
  const some = ({ length }: string[]): string => (length > 0 ? counted(length, "files") : "");
  const { read, chosen, reverts } = found.commits;
  const rows = table([
    ["Transcripts", found.transcripts.map(({ host, conversations }) => `${conversations} of ${host}`).join(", ")],
    ["Chat histories", some(found.chatHistories)],
    ["Rule files", named(found.ruleFiles)],
    ["Agents' memories", some(found.memoryFiles)],
    ["Decision records", some(found.decisionRecords)],
    [
      "Commits",
      chosen > 0 ? `${chosen} of ${read}, chosen for their reasons, with ${counted(reverts, "reverts")}` : "",
    ],
  ]);
  return rows && `${paint("bold", `Found for ${namespace}:`)}\n${indented(rows)}`;
}

function excerpt(heading: string, text: string): string {
  // Without the frame around it.
  const lines = printable(text).split("\n").slice(1, -1);
  const more = lines.length > SAMPLE.lines ? [`… and ${counted(lines.length - SAMPLE.lines, "lines")} more`] : [];
  const shown = lines.slice(0, SAMPLE.lines).map((line) => shorten(line, SAMPLE.lineBytes));
  return text && `${paint("bold", heading)}\n${indented([...shown, ...more].join("\n"))}`;
}

function showInit(report: InitReport, { dryRun }: InitFlags): string {
  const { added, sample, problems } = report;
  for (const problem of problems) warn(`Skipped: ${problem}`);
  if (!added || !sample)
    return [dryRun && (showFound(report) || "Nothing was found."), "Nothing was changed."].filter(Boolean).join("\n");
  const news = [
    added.turns && counted(added.turns, "turns"),
    added.fromConversations && `${counted(added.fromConversations, "memories")} from conversations`,
    added.fromFiles && `${counted(added.fromFiles, "memories")} from files`,
    added.commits && counted(added.commits, "commits"),
    added.restored && `${counted(added.restored, "memories")} from before the undo`,
  ].filter(Boolean);
  return [
    news.length > 0 ? `Brought in ${news.join(", ")}.` : "There is nothing new to bring in.",
    excerpt("The next session starts with:", sample.start),
    sample.read && excerpt(`An agent that reads ${sample.read.file} is told:`, sample.read.text),
    'Try `tenax recall "why …?"`. Run `tenax init` again for new commits, or add --undo to take it back.',
  ]
    .filter(Boolean)
    .join("\n\n");
}

function showUndone({ archived, restored, deletedTurns }: UndoneInit): string {
  const back = restored > 0 ? ` Restored ${counted(restored, "memories")} that they had replaced.` : "";
  return `Archived ${counted(archived, "memories")}, and removed ${counted(deletedTurns, "turns")}.${back} \`tenax init\` brings them in again.`;
}

async function runInit({ flags, open }: Invocation<InitFlags>): Promise<InitReport | UndoneInit> {
  if (flags.undo && flags.dryRun) throw new TenaxError("invalid_input", "Give either --undo or --dry-run.");
  // In this process, which can show progress and be interrupted.
  const tenax = await open({});
  if (flags.undo) return tenax.undoInit();
  const preview = await tenax.init({ dryRun: true });
  if (flags.dryRun) return preview;
  const found = showFound(preview);
  if (found) writeToStderr(`${found}\n\n`);
  if (flags.yes || (await confirm(found ? "Bring them in?" : "Nothing was found. Follow rule files that come later?")))
    return tenax.init();
  process.exitCode = EXIT.failure;
  return preview;
}

export const initCommand = command({
  usage: "init",
  summary: "Bring in this repository's transcripts, rule files, decision records and git history",
  options: () => [yesFlag(), flag("--undo", "take back all that init brought in here"), ...flagsOf("init")],
  examples: ["tenax init", "tenax init --dry-run", "tenax init --yes", "tenax init --undo"],
  run: runInit,
  show: (result, flags) => ("found" in result ? showInit(result, flags) : showUndone(result)),
});
