// Python types for the JSON Schemas of the OpenAPI document.
import type { JsonSchema } from "../../src/interfaces/http/openapi.ts";

const KEYWORDS = new Set(
  `and as assert async await break class continue def del elif else except finally for from global if import in is
  lambda nonlocal not or pass raise return try while with yield`.split(/\s+/),
);
/** What models.py imports. A class of such a name would take its place in every class below. */
const IMPORTED = ["Any", "Literal", "Mapping", "Model", "NotRequired", "Sequence", "SkipValidation", "TypedDict"];
const SCALARS: Record<string, string> = { string: "str", boolean: "bool", integer: "int", null: "None" };

export const capitalised = (name: string): string => name.replace(/^./, (letter) => letter.toUpperCase());
export const fieldsOf = (schema: JsonSchema): [string, JsonSchema][] =>
  Object.entries(schema.properties ?? {}) as [string, JsonSchema][];
export const isRequired = (schema: JsonSchema, field: string): boolean => schema.required?.includes(field) ?? false;
const choicesOf = (schema: JsonSchema): JsonSchema[] | undefined => schema.anyOf ?? schema.oneOf;

/** `wire_name` in the SDK is the inverse. */
export function pythonName(name: string): string {
  if (!/^[a-z][a-zA-Z0-9]*$/.test(name)) throw new Error(`${name} is not in camel case, which the Python SDK assumes.`);
  return KEYWORDS.has(name) ? `${name}_` : name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}

export function docstring(lines: string[], indent: string): string {
  const text = lines.map((line, at) => (at > 0 && line ? indent + line : line)).join("\n");
  const escaped = text.replaceAll("\\", "\\\\").replace(/"(?="|$)/g, '\\"');
  return `${indent}"""${escaped}${lines.length > 1 ? `\n${indent}` : ""}"""`;
}

/** The fields that hold objects with fixed keys. Any other object is the caller's own, and keeps its keys. */
export function shapeOf(schema: JsonSchema): object | undefined {
  if (schema.items) return shapeOf(schema.items as JsonSchema);
  if (schema.properties) return Object.fromEntries(fieldsOf(schema).map(([name, field]) => [name, shapeOf(field)]));
  const shapes = choicesOf(schema)?.flatMap((choice) => shapeOf(choice) ?? []);
  return shapes?.length ? Object.assign({}, ...shapes) : undefined;
}

function literal(value: unknown): string {
  return typeof value === "boolean" ? capitalised(String(value)) : value === null ? "None" : JSON.stringify(value);
}

const singular = (name: string): string => name.replace(/ies$/, "y").replace(/(?<!s|u|Stat|alia)s$/, "");

/** Collects the classes of one direction: TypedDicts for input, and pydantic models for output. */
export class Classes {
  /** In an order in which each comes after those that it uses. */
  readonly definitions = new Map<string, string>();
  readonly #names = new Map<string, string>();
  readonly #isInput: boolean;

  constructor(direction: "input" | "output") {
    this.#isInput = direction === "input";
  }

  /** Schemas of the same structure share a class, which takes the first free name that is offered for it. */
  name(schema: JsonSchema, ...candidates: string[]): string {
    const isNote = (key: string, value: unknown): boolean => key === "description" && typeof value === "string";
    const structure = JSON.stringify([schema.properties, schema.required], (key, value) =>
      isNote(key, value) ? undefined : value,
    );
    const taken = new Set([...IMPORTED, ...this.#names.values()]);
    const name = this.#names.get(structure) ?? candidates.find((candidate) => !taken.has(candidate));
    if (!name) throw new Error(`No name is left for a class: ${candidates.join(", ")} are all taken.`);
    this.#names.set(structure, name);
    return name;
  }

  /** `owner` and `field` say where the schema stands, for the name of its class. */
  typeOf(schema: JsonSchema, owner: string, field: string): string {
    const inner = (part: unknown): string => this.typeOf(part as JsonSchema, owner, field);
    const choices =
      choicesOf(schema) ?? (Array.isArray(schema.type) && schema.type.map((type) => ({ ...schema, type })));
    if (choices) return [...new Set(choices.map(inner))].join(" | ");
    if ("const" in schema) return `Literal[${literal(schema.const)}]`;
    if (schema.enum) {
      const type = `Literal[${schema.enum.map(literal).join(", ")}]`;
      // A later server may know more values.
      return this.#isInput ? type : `SkipValidation[${type}]`;
    }
    switch (schema.type) {
      case undefined:
        return "Any";
      case "number":
        // Without `int`, pydantic would turn counts into floats.
        return this.#isInput ? "float" : "int | float";
      case "array":
        return `${this.#isInput ? "Sequence" : "list"}[${inner(schema.items ?? {})}]`;
      case "object": {
        if (schema.properties) return this.#define(schema, owner, field);
        const values = typeof schema.additionalProperties === "object" ? schema.additionalProperties : {};
        return `${this.#isInput ? "Mapping" : "dict"}[str, ${inner(values)}]`;
      }
      default:
        return SCALARS[schema.type as string] as string;
    }
  }

  #define(schema: JsonSchema, owner: string, field: string): string {
    // The members of a tagged union are named after their tags.
    const tag = fieldsOf(schema).find(([, value]) => typeof value.const === "string")?.[1].const ?? "";
    const own = capitalised(`${tag}`) + capitalised(singular(field)) + (this.#isInput ? "Input" : "");
    const qualified = owner.replace(/(Input|Result)$/, "") + own;
    const name = this.name(schema, own, qualified, ...[2, 3, 4, 5].map((count) => qualified + count));
    if (this.definitions.has(name)) return name;
    const lines = fieldsOf(schema).flatMap(([key, value]) => {
      const type = this.typeOf(value, name, key);
      const optional = this.#isInput ? `NotRequired[${type}]` : `${type.replace(/ \| None$/, "")} | None = None`;
      const declaration = `    ${pythonName(key)}: ${isRequired(schema, key) ? type : optional}`;
      return value.description ? [declaration, docstring([value.description], "    ")] : [declaration];
    });
    const base = this.#isInput ? "TypedDict" : "Model";
    this.definitions.set(name, `class ${name}(${base}):\n${lines.join("\n") || "    pass"}`);
    return name;
  }
}
