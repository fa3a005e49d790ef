// Command-line flags, most of them derived from an operation's schema. A flag only converts text; the schema checks it.
import { InvalidArgumentError, Option } from "commander";
import * as z from "zod/mini";
import type { Input } from "../../operations/client.ts";
import { type OperationName, operations } from "../../operations/table.ts";

export function flag(flags: string, description: string): Option {
  return new Option(flags, description);
}

export function numeric(flags: string, description: string): Option {
  return new Option(flags, description).argParser((value) => (value.trim() === "" ? Number.NaN : Number(value)));
}

function parseJson(value: string): unknown {
  try {
    return JSON.parse(value);
  } catch {
    throw new InvalidArgumentError("It is not valid JSON. Check that your shell kept the double quotes.");
  }
}

export function json(flags: string, description: string): Option {
  return new Option(flags, description).argParser(parseJson);
}

/** Takes `a,b` or a JSON array, and may be repeated. */
export function listed(flags: string, description: string): Option {
  return new Option(flags, description).argParser((value, earlier: unknown[] = []) => {
    const commaSeparated = (): string[] => value.split(",").flatMap((item) => item.trim() || []);
    return earlier.concat(value.trim().startsWith("[") ? parseJson(value) : commaSeparated());
  });
}

export const yesFlag = (): Option => flag("-y, --yes", "do not ask first");

/** Where a flag differs from its field. */
interface Spelling {
  /** Default: `--field-name`. */
  name?: string;
  /** A second name, which the help mentions but does not list. */
  synonym?: string;
  /** Replaces the field's. A flag that starts with `--no-` needs one. */
  description?: string;
  /** For a field that the operation requires, but that the command can also get elsewhere. */
  optional?: true;
  /** The name under which the command gets the value. Default: the field's. */
  attribute?: string;
}

/** The same in every command. */
const SPELLINGS: Record<string, Spelling> = {
  namespace: { name: "-p, --project", synonym: "--namespace" },
  allProjects: { synonym: "--all" },
  includeGlobal: { name: "--no-global", description: "leave global memories out" },
  limit: { name: "-n, --limit" },
  tags: { synonym: "--tag" },
  abstract: { synonym: "--abstract-text" },
};

/** For the operations that filter memories, where `after` is a date. */
export const FILTER_SPELLINGS = { after: { synonym: "--since" }, pinned: { description: "only pinned memories" } };

/** What the help calls the value of a text field. Any other is `<text>`. */
const VALUE_NAMES = {
  date: ["at", "after", "before", "createdAfter", "createdBefore", "asOf", "now", "since", "from", "to"],
  id: ["anchor", "by", "parent", "session"],
  name: ["namespace", "agent", "user", "model", "category", "entity"],
  path: ["path"],
};

type Schema = z.core.$ZodType;
type Definition = z.core.$ZodTypes["_zod"]["def"];

const definitionOf = (schema: Schema): Definition => schema._zod.def as Definition;

/** The definition of the value itself, without `optional` or `default`. Of "one or a list", the list's. */
function valueOfField(schema: Schema): Definition {
  const definition = definitionOf(schema);
  if ("innerType" in definition) return valueOfField(definition.innerType);
  return definition.type === "union" ? valueOfField(definition.options.at(-1) as Schema) : definition;
}

function choicesOf(schema: Schema): string[] | undefined {
  const value = valueOfField(schema);
  if (value.type === "array") return choicesOf(value.element);
  return value.type === "enum" ? Object.values(value.entries).map(String) : undefined;
}

/** "How many. Default: 10" becomes "how many (default: 10)". */
function descriptionOf(schema: Schema): string {
  const definition = definitionOf(schema);
  const inner = "innerType" in definition ? z.globalRegistry.get(definition.innerType) : undefined;
  const fallback = definition.type === "default" ? `. Default: ${definition.defaultValue}` : "";
  return `${z.globalRegistry.get(schema)?.description ?? inner?.description ?? ""}${fallback}`
    .replace(/^[A-Z](?![A-Z])/, (initial) => initial.toLowerCase())
    .replace(/\. Default: (.*)$/, " (default: $1)");
}

function flagOfType(field: string, schema: Schema, name: string, description: string): Option {
  switch (valueOfField(schema).type) {
    case "boolean":
      return flag(name, description);
    case "number":
      return numeric(`${name} <number>`, description);
    case "array":
      return listed(`${name} <list>`, description);
    case "record":
    case "object":
      return json(`${name} <json>`, description);
    case "enum":
      return flag(`${name} <choice>`, description);
    default: {
      const [valueName = "text"] = Object.entries(VALUE_NAMES).find(([, fields]) => fields.includes(field)) ?? [];
      return flag(`${name} <${valueName}>`, description);
    }
  }
}

function flagsOfField(field: string, schema: Schema, spelling: Spelling): Option[] {
  const { name = `--${field.replace(/[A-Z]/g, "-$&").toLowerCase()}`, synonym, optional, attribute = field } = spelling;
  const description = `${spelling.description ?? descriptionOf(schema)}${synonym ? `; also ${synonym}` : ""}`;
  const spelled = (flags: string): Option =>
    Object.assign(flagOfType(field, schema, flags, description), { attributeName: () => attribute });
  const option = spelled(name).makeOptionMandatory(!schema._zod.optin && !optional);
  // Only for the help and for completion: `choices()` would check the value too.
  option.argChoices = choicesOf(schema);
  return synonym ? [option, spelled(synonym).hideHelp()] : [option];
}

export type Field<Name extends OperationName> = keyof Input<Name> & string;

export interface FlagChoices<Name extends OperationName> {
  /** Default: every field. */
  only?: Field<Name>[];
  omit?: Field<Name>[];
  spell?: Partial<Record<Field<Name>, Spelling>>;
}

const fieldsOf = (name: OperationName): Record<string, Schema> => operations[name].input.shape;

/** A flag for each field of an operation's input. Its value reaches the command under the field's name. */
export function flagsOf<Name extends OperationName>(name: Name, choices: FlagChoices<Name> = {}): Option[] {
  const { only, omit = [], spell } = choices;
  return (Object.entries(fieldsOf(name)) as [Field<Name>, Schema][])
    .filter(([field]) => !omit.includes(field) && (only?.includes(field) ?? true))
    .flatMap(([field, schema]) => flagsOfField(field, schema, { ...SPELLINGS[field], ...spell?.[field] }));
}

export function takesList(name: OperationName, field: string): boolean {
  return valueOfField(fieldsOf(name)[field] as Schema).type === "array";
}

/** For a command that is not one operation. */
export const projectFlags = (): Option[] => flagsOf("showProject");
