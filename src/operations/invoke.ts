import type { Engine } from "../engine/engine.ts";
import { TenaxError } from "../model/errors.ts";
import { parse } from "../model/parse.ts";
import { redact, redactDeep } from "../text/redact.ts";
import type { Operation } from "./operation.ts";

/** These find records, and are stored only once they have found one. */
const REFERENCES = ["id", "by", "source", "target", "parent", "path", "supersedes"];

/** The one write path's redaction: no handler that writes ever sees a secret, in any field. */
async function redacted(input: Record<string, unknown>): Promise<unknown> {
  const { namespace } = input;
  // Redacted, two such names would become one namespace.
  if (typeof namespace === "string" && (await redact(namespace)) !== namespace) {
    throw new TenaxError("invalid_input", "namespace looks like a secret, and cannot be stored. Pick another name.");
  }
  const references = Object.entries(input).filter(([field]) => REFERENCES.includes(field));
  return { ...(await redactDeep(input)), ...Object.fromEntries(references) };
}

/** permission → validate → redact → run */
export async function invoke(engine: Engine, operation: Operation, given: unknown): Promise<unknown> {
  const writes = operation.permission === "write";
  if (writes && engine.readOnly) {
    throw new TenaxError("forbidden", "This memory was opened read-only. Open it without `readOnly` to write.");
  }
  const input = parse(operation.input, given ?? {}) as Record<string, unknown>;
  return operation.run(engine, writes ? await redacted(input) : input);
}
