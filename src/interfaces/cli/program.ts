import { Command, Option } from "commander";
import { packageVersion } from "../../providers/system/assets.ts";
import { type CommandSpec, register } from "./command.ts";
import { namespaceCommands, tokenCommands, whoAmICommand } from "./commands/access.ts";
import { bench } from "./commands/bench.ts";
import { captureCommands, transcriptCommands } from "./commands/capture.ts";
import { evalCommand } from "./commands/compliance.ts";
import { daemonCommands, hookCommand } from "./commands/daemon.ts";
import { demo } from "./commands/demo.ts";
import { dispatchCommands } from "./commands/dispatch.ts";
import { eraseCommands } from "./commands/erase.ts";
import { entityCommands, graphCommands } from "./commands/graph.ts";
import { hookControlCommands } from "./commands/hooks.ts";
import { feedbackCommands, learnCommand, queryLogCommands } from "./commands/learning.ts";
import { llmCommands } from "./commands/llm.ts";
import { memoryCommands } from "./commands/memories.ts";
import { notesCommands } from "./commands/notes.ts";
import { opencodeCommands } from "./commands/opencode.ts";
import { projectCommands } from "./commands/projects.ts";
import { conflictCommands, historyCommands } from "./commands/reconciliation.ts";
import { repairCommands } from "./commands/repair.ts";
import { retrievalCommands } from "./commands/retrieval.ts";
import { savingCommands } from "./commands/saving.ts";
import { serveCommands } from "./commands/serve.ts";
import { handoffCommands, sessionCommands } from "./commands/sessions.ts";
import { ruleCommands, setupCommands } from "./commands/setup.ts";
import { systemCommands } from "./commands/system.ts";
import { transferCommands } from "./commands/transfer.ts";
import { tuiCommand } from "./commands/tui.ts";
import { uiCommands } from "./commands/ui.ts";
import { upkeepCommands } from "./commands/upkeep.ts";
import { write, writeToStderr } from "./terminal.ts";

export interface Group {
  heading: string;
  /** Set when its commands are subcommands of this one. */
  parent?: { name: string; summary: string };
  commands: CommandSpec[];
}

export const GROUPS: Group[] = [
  {
    heading: "Agents",
    commands: [
      ...setupCommands,
      ...hookControlCommands,
      ...captureCommands,
      ...notesCommands,
      ...llmCommands,
      hookCommand,
      ...opencodeCommands,
    ],
  },
  {
    heading: "Agents",
    parent: { name: "transcripts", summary: "List, search and read what was said" },
    commands: transcriptCommands,
  },
  {
    heading: "Agents",
    parent: { name: "daemon", summary: "See, start or stop the background process" },
    commands: daemonCommands,
  },
  {
    heading: "Agents",
    parent: { name: "rules", summary: "Mark projects off or sealed, by path or remote" },
    commands: ruleCommands,
  },
  { heading: "Dispatch", commands: dispatchCommands },
  { heading: "Look", commands: [...uiCommands, tuiCommand] },
  { heading: "Remember", commands: [...savingCommands, ...memoryCommands] },
  { heading: "Recall", commands: retrievalCommands },
  { heading: "Recall", commands: entityCommands },
  {
    heading: "Recall",
    parent: { name: "graph", summary: "Traverse, find a path, or rank by centrality" },
    commands: graphCommands,
  },
  {
    heading: "Keep true",
    parent: { name: "conflicts", summary: "List, settle and count conflicts" },
    commands: conflictCommands,
  },
  { heading: "Keep true", commands: [...historyCommands, ...upkeepCommands, ...eraseCommands] },
  {
    heading: "Learn",
    parent: { name: "feedback", summary: "Say what helped and what did not" },
    commands: feedbackCommands,
  },
  { heading: "Learn", commands: [learnCommand] },
  {
    heading: "Learn",
    parent: { name: "queries", summary: "Export or delete the query log" },
    commands: queryLogCommands,
  },
  { heading: "Hand over", commands: [...handoffCommands, evalCommand] },
  {
    heading: "Hand over",
    parent: { name: "session", summary: "Start, end, resume and list sessions" },
    commands: sessionCommands,
  },
  {
    heading: "Manage",
    parent: { name: "project", summary: "Add, list, show and rename projects" },
    commands: projectCommands,
  },
  { heading: "Move and keep safe", commands: [...transferCommands, ...repairCommands] },
  { heading: "Share", commands: [...serveCommands, whoAmICommand] },
  {
    heading: "Share",
    parent: { name: "token", summary: "Create, list and revoke a server's tokens" },
    commands: tokenCommands,
  },
  {
    heading: "Share",
    parent: { name: "namespace", summary: "Create, share and delete namespaces" },
    commands: namespaceCommands,
  },
  { heading: "Manage", commands: [...systemCommands, demo, bench] },
];

function subcommandTerm(command: Command): string {
  const names = [command.name(), ...command.aliases()].join("|");
  return `${names} ${command.usage().replace("[options]", "").trim()}`;
}

const EXAMPLES = `
Examples:
  tenax save "We chose pnpm as the package manager, because npm workspaces broke the lockfile"
  tenax recall "which package manager do we use?"
  tenax context
  tenax help search`;

const namesOf = ({ usage, alias }: CommandSpec): (string | undefined)[] => [usage.split(" ")[0], alias];

/** Setting up every command takes a twentieth of a search's time, so when one is named it is the only one. */
function groupsFor(typed: string | undefined): Group[] {
  const named = GROUPS.flatMap((group) => {
    const commands = group.commands.filter((spec) =>
      (group.parent ? [group.parent.name] : namesOf(spec)).includes(typed),
    );
    return commands.length > 0 ? { ...group, commands } : [];
  });
  return typed && named.length > 0 ? named : GROUPS;
}

export function buildProgram(firstWord?: string): Command {
  const program = new Command("tenax")
    .description("One persistent memory for every AI agent that you use.")
    .version(packageVersion())
    .option("--json", "print the result as JSON")
    // Rememora's scripts pass this. The store is never encrypted.
    .addOption(new Option("--no-encryption").hideHelp())
    .configureOutput({ writeOut: write, writeErr: writeToStderr })
    .configureHelp({ showGlobalOptions: true, subcommandTerm })
    .showHelpAfterError("Add --help for usage. Put -- before a text that starts with a dash.")
    .addHelpText("after", EXAMPLES)
    .exitOverride();
  for (const { heading, parent, commands } of groupsFor(firstWord)) {
    program.commandsGroup(`${heading}:`);
    const owner = parent ? program.command(parent.name).description(parent.summary) : program;
    for (const spec of commands) register(owner, spec);
  }
  return program.helpCommand("help [command]", "Show a command's flags and examples");
}
