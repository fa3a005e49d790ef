import { existsSync } from "node:fs";
import type { Command, Option } from "commander";
import type { OpenOptions } from "../../engine/core/open.ts";
import { quote, TenaxError } from "../../model/errors.ts";
import { GLOBAL } from "../../model/namespace.ts";
import { type Call, tenaxOver } from "../../operations/client.ts";
import { changesStore, type Input, type Output, openOnDemand, type Tenax } from "../../operations/library.ts";
import type { OperationName } from "../../operations/table.ts";
import type { Config } from "../../providers/config.ts";
import { tenaxHome } from "../../providers/system/environment.ts";
import { leaveFilesToExit } from "../../providers/system/sqlite.ts";
import { addressFile } from "../daemon/protocol.ts";
import { type Field, type FlagChoices, flagsOf, takesList } from "./options.ts";
import { print, progressBars, warn } from "./terminal.ts";

export const EXIT = { failure: 1, usage: 2, interrupted: 130 };

export interface Invocation<Flags> {
  args: [string, ...(string | undefined)[]];
  /** Not yet checked: the operation's schema does that. */
  flags: Flags;
  /** For a command that prints as it goes. */
  asJson: boolean;
  /** Opens a store that is closed when the command ends. Without options, a daemon that is up serves it. */
  open(options?: OpenOptions, startsDaemon?: boolean): Promise<Tenax>;
}

export interface CommandSpec<Flags = never, Result = unknown> {
  /** Its name and arguments, as commander writes them. */
  usage: string;
  alias?: string;
  /** In its group, it runs when no other is named. */
  isDefault?: true;
  summary: string;
  options?: () => Option[];
  examples: string[];
  run(invocation: Invocation<Flags>): Promise<Result>;
  /** For people. With --json the result is printed as it is. */
  show(result: Result, flags: Flags): string;
}

export function command<Flags, Result>(spec: CommandSpec<Flags, Result>): CommandSpec {
  return spec as CommandSpec;
}

/** The words of a last argument such as `<query...>`, around which quotes are optional. */
export const textOf = (words: unknown): string => (words as string[]).join(" ");

interface OperationSpec<Name extends OperationName>
  extends Omit<CommandSpec<Input<Name>, Output<Name>>, "options" | "run"> {
  /** The field that each argument fills. Default: the one that `usage` names. */
  args?: Field<Name>[];
  flags?: FlagChoices<Name>;
}

/** A command that only calls an operation. Each field that is not an argument is a flag. */
export function operationCommand<Name extends OperationName>(name: Name, spec: OperationSpec<Name>): CommandSpec {
  const fields = (): Field<Name>[] => spec.args ?? ((spec.usage.match(/(?<=[<[])\w+/g) ?? []) as Field<Name>[]);
  const valueFor = (field: string, given: unknown): unknown =>
    Array.isArray(given) && !takesList(name, field) ? textOf(given) : given;
  return command<Input<Name>, Output<Name>>({
    ...spec,
    options: () => flagsOf(name, { ...spec.flags, omit: [...fields(), ...(spec.flags?.omit ?? [])] }),
    async run({ args, flags, open }) {
      const given = fields().map((field, index) => [field, valueFor(field, args[index])]);
      const call = (await open())[name] as (input: object) => Promise<Output<Name>>;
      return call({ ...flags, ...Object.fromEntries(given) });
    },
  });
}

/** For a value that may come as an argument or as a flag. Taking either of two would silently lose the other. */
export function eitherOf(argument: string | undefined, flagged: string | undefined, flag: string): string | undefined {
  if (argument === undefined || flagged === undefined || argument === flagged) return argument ?? flagged;
  throw new TenaxError("invalid_input", `Give either the argument or ${flag}, not both.`);
}

/** An operation's error starts with a field's name. This puts the flag that the user typed in its place. */
function inTermsOfFlags(error: unknown, { options }: Command): unknown {
  if (!(error instanceof TenaxError)) return error;
  const flagFor = (field: string): string => options.find((option) => option.attributeName() === field)?.long ?? field;
  return new TenaxError(error.code, error.message.replace(/^(?!content)\w+/, flagFor), { cause: error.cause });
}

/** A misspelt project would otherwise look like an empty one. Any other failure says nothing about the name. */
async function warnIfUnknown(tenax: Tenax | undefined, namespace: string | undefined): Promise<void> {
  if (namespace && namespace !== GLOBAL) {
    await tenax?.showProject({ namespace }).catch((error) => {
      if (error?.code === "not_found") warn(`There is no project named ${quote(namespace)} yet.`);
    });
  }
}

function hasDaemon(): boolean {
  return existsSync(addressFile(tenaxHome(process.env)));
}

/** The daemon outlives a command, and so takes on the model's download and any re-embedding. */
async function delegateToDaemon(config: Config, mustDownload: boolean): Promise<boolean> {
  if (!config.daemon || (mustDownload && !config.modelHub)) return false;
  return (await import("../daemon/control.ts")).ensureDaemon(config);
}

/** The same memory, which adds each write that succeeds to the list. */
function noting(writes: OperationName[], tenax: Tenax): Tenax {
  const call: Call = async (name, input, narrowing) => {
    const result = await (Object.keys(narrowing).length > 0 ? tenax.as(narrowing) : tenax)[name](input as never);
    if (changesStore(name, input)) writes.push(name);
    return result;
  };
  return tenaxOver(call, { settle: tenax.settle, close: tenax.close });
}

async function execute(spec: CommandSpec, parsed: Command): Promise<void> {
  const opened: Tenax[] = [];
  const writes: OperationName[] = [];
  const bars = progressBars();
  const open = async (options?: OpenOptions, startsDaemon = false): Promise<Tenax> => {
    // A command that says how long to wait for the model lives long enough to fetch it.
    const delegate = options?.modelWaitMs === undefined ? delegateToDaemon : undefined;
    const all = { onNotice: warn, onDownload: bars.onDownload, onProgress: bars.onProgress, delegate, ...options };
    const tenax = await (startsDaemon || (!options && hasDaemon())
      ? (await import("../daemon/shared.ts")).openShared(all, startsDaemon)
      : openOnDemand(all, parsed.opts().dryRun ? "on-copy" : undefined));
    opened.push(tenax);
    return noting(writes, tenax);
  };
  const [flags, asJson] = [parsed.opts() as never, Boolean(parsed.optsWithGlobals().json)];
  try {
    const result = await spec.run({ args: parsed.processedArgs as [string], flags, asJson, open });
    await warnIfUnknown(opened[0], parsed.opts().namespace);
    print(asJson && result ? JSON.stringify(result, null, 2) : spec.show(result, flags));
    if (writes.length > 0) await (await import("./send-on.ts")).sendOn(opened[0] as Tenax, writes);
  } catch (error) {
    throw inTermsOfFlags(error, parsed);
  } finally {
    bars.stop();
    leaveFilesToExit();
    for (const tenax of opened) await tenax.close();
  }
}

export function register(parent: Command, spec: CommandSpec): void {
  const added = parent.command(spec.usage, { isDefault: spec.isDefault }).description(spec.summary);
  if (spec.alias) added.alias(spec.alias);
  for (const option of spec.options?.() ?? []) added.addOption(option);
  added.addHelpText("after", `\nExamples:\n${spec.examples.map((example) => `  ${example}`).join("\n")}`);
  added.action(() => execute(spec, added));
}
