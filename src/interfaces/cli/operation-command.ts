import type { Input, Output } from "../../operations/library.ts";
import type { OperationName } from "../../operations/table.ts";
import { type CommandSpec, command, textOf } from "./command.ts";
import { type Field, type FlagChoices, flagsOf, takesList } from "./options.ts";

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
