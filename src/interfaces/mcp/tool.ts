// How an MCP tool is declared, and the forms in which it returns memories.
import type { ToolAnnotations } from "@modelcontextprotocol/server";
import * as z from "zod/mini";
import { LOCAL_PRINCIPAL } from "../../model/access.ts";
import { quote, TenaxError } from "../../model/errors.ts";
import type { Memory } from "../../model/memory.ts";
import { withoutNulls } from "../../model/parse.ts";
import type { Hit } from "../../model/search.ts";
import type { Input, Tenax } from "../../operations/library.ts";
import { type OperationName, operations } from "../../operations/table.ts";

/** The state of one client's connection. */
export interface Connection {
  tenax: Tenax;
  /** The client's own name for itself. */
  agent: string;
  /** The handoff that this client was last shown in each namespace, which its own then continues. */
  pickedUp: Map<string | undefined, string>;
  isRemote: boolean;
}

/** An operation under the names that MCP clients know. Types, limits and descriptions come from its schema. */
export interface Tool<Name extends OperationName = OperationName> {
  name: string;
  title: string;
  description: string;
  operation: Name;
  /** The tool's parameters, and the operation's field for each. */
  parameters: Record<string, keyof Input<Name> & string>;
  /** The parameters that the model is told of. Default: all. The others are still taken. */
  listed?: string[];
  /** Default: those that the operation requires. */
  required?: string[];
  idempotent?: boolean;
  call(input: Input<Name>, connection: Connection): Promise<object | string>;
}

export function tool<Name extends OperationName>(definition: Tool<Name>): Tool {
  return definition as unknown as Tool;
}

interface Property {
  type?: string;
  description?: string;
  default?: unknown;
  anyOf?: Property[];
}

interface ObjectSchema {
  type: "object";
  properties: Record<string, Property>;
  required: string[];
}

/** Some hosts drop a tool whose parameter is a union, so only its first form is offered. */
function simplest({ anyOf, ...property }: Property): Property {
  return { ...anyOf?.[0], ...property };
}

export function inputSchemaOf({ operation, parameters, ...own }: Tool): ObjectSchema {
  const { properties, required = [] } = z.toJSONSchema(operations[operation].input, { io: "input" }) as ObjectSchema;
  const entries: [string, string][] = Object.entries(parameters).filter(([name]) => own.listed?.includes(name) ?? true);
  return {
    type: "object",
    properties: Object.fromEntries(entries.map(([parameter, field]) => [parameter, simplest(properties[field] ?? {})])),
    required: own.required ?? entries.filter(([, field]) => required.includes(field)).map(([parameter]) => parameter),
  };
}

/** A Standard Schema, in a form that the MCP SDK and the AI SDK both take. Neither takes the other's type for it. */
export interface Described {
  "~standard": {
    version: 1;
    vendor: string;
    validate(value: unknown): { value: object };
    jsonSchema: Record<"input" | "output", () => Record<string, unknown>>;
    types?: { input: object; output: object };
  };
}

/** Describes the arguments without validating them, so that the operation's own error reaches the model. */
export function described(tool: Tool): Described {
  const schema = (): Record<string, unknown> => ({ ...inputSchemaOf(tool) });
  const validate = (value: unknown): { value: object } => ({ value: value ?? {} });
  return { "~standard": { version: 1, vendor: "tenax", validate, jsonSchema: { input: schema, output: schema } } };
}

/** No tool is destructive: forgetting archives, and an edit keeps the earlier version. */
export function annotationsOf({ title, operation, idempotent = true }: Tool): ToolAnnotations {
  const readOnlyHint = operations[operation].permission === "read";
  return { title, readOnlyHint, destructiveHint: false, idempotentHint: idempotent, openWorldHint: false };
}

/** Gemini CLI adds this to every tool's schema, for its own scheduler, and then passes it on. */
const HOST_PARAMETER = "wait_for_previous";

export async function callTool(definition: Tool, args: object, connection: Connection): Promise<object | string> {
  const fields = new Map<string, string>(Object.entries(definition.parameters));
  const given = Object.entries(withoutNulls(args)).filter(([parameter]) => parameter !== HOST_PARAMETER);
  const input = given.map(([parameter, value]) => {
    if (fields.has(parameter)) return [fields.get(parameter), value];
    const known = [...fields.keys()].join(", ") || "none";
    throw new TenaxError(
      "invalid_input",
      `${definition.name} has no parameter ${quote(parameter)}. It takes: ${known}.`,
    );
  });
  return definition.call(Object.fromEntries(input), connection).catch((error) => {
    if (!(error instanceof TenaxError)) throw error;
    const parameterFor = (field: string): string => [...fields].find(([, each]) => each === field)?.[0] ?? field;
    throw new TenaxError(error.code, error.message.replace(/^\w+/, parameterFor), { cause: error });
  });
}

export function briefOf(record: Memory | Hit): object {
  const { id, content, category, entity, entities = [], tags = [], status = "active" } = record;
  const warnings = "score" in record && { conflicts: record.conflicts, stale: record.stale };
  const author =
    "score" in record ? record.author : record.principal === LOCAL_PRINCIPAL ? undefined : record.principal;
  const turn = "score" in record && record.type === "turn" ? record : undefined;
  return {
    id,
    content: turn?.shown ?? content,
    date: record.at,
    category: category ?? "turn",
    ...(turn && { speaker: turn.speaker ?? null }),
    entity: entity ?? entities[0] ?? null,
    tags,
    // What was said is neither current nor retired.
    status: turn ? "quoted" : status,
    ...(author && { author }),
    ...warnings,
  };
}

export function recordOf(memory: Memory): object {
  const { uri, namespace, importance, confidence, pinned, at, createdAt, supersededBy } = memory;
  const details = { uri, namespace, importance, confidence, pinned, superseded_by: supersededBy };
  return { ...briefOf(memory), event_date: at, created_at: createdAt, ...details };
}
