// Sets up commander with the command that was typed, or with all of them.
import { Command, CommanderError, Option } from "commander";
import { packageVersion } from "../../providers/system/assets.ts";
import { type CommandSpec, register } from "./command.ts";
import { retrievalCommands } from "./commands/retrieval.ts";
import { print, write, writeToStderr } from "./terminal.ts";
import type { Group } from "./topics.ts";

type Entry = CommandSpec | Group;

function subcommandTerm(command: Command): string {
  const names = [command.name(), ...command.aliases()].join("|");
  return `${names} ${command.usage().replace("[options]", "").trim()}`;
}

/** Not commander's `version()`, for which every command would read the package's manifest. */
function printVersion(): never {
  print(packageVersion());
  throw new CommanderError(0, "commander.version", "");
}

function programOf(entries: Entry[]): Command {
  const program = new Command("tenax")
    .option("-V, --version", "print the version")
    .on("option:version", printVersion)
    .option("--json", "print the result as JSON")
    // Rememora's scripts pass this. The store is never encrypted.
    .addOption(new Option("--no-encryption").hideHelp())
    .configureOutput({ writeOut: write, writeErr: writeToStderr })
    .configureHelp({ showGlobalOptions: true, subcommandTerm })
    .showHelpAfterError("Add --help for usage. Put -- before a text that starts with a dash.")
    .exitOverride();
  for (const entry of entries) {
    if ("usage" in entry) register(program, entry);
    else {
      const group = program.command(entry.name).description(entry.summary);
      for (const spec of entry.commands) register(group, spec);
    }
  }
  return program;
}

/** Building every command's flags takes longer than a search, so a command that is named is the only one set up. */
export async function buildProgram(firstWord = ""): Promise<Command> {
  const isNamed = (entry: Entry): boolean =>
    ("usage" in entry ? [entry.usage.split(" ")[0], entry.alias] : [entry.name]).includes(firstWord);
  // These are the commands that scripts wait for most, so they do not even load the others.
  if (retrievalCommands.some(isNamed)) return programOf(retrievalCommands.filter(isNamed));
  const entries = (await import("./topics.ts")).TOPICS.flatMap(({ commands }) => commands);
  if (entries.some(isNamed)) return programOf(entries.filter(isNamed));
  return (await import("./help.ts")).withHelp(programOf(entries));
}
