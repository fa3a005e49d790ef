import { viewing } from "../engine/access/callers.ts";
import type { Engine } from "../engine/engine.ts";
import type { AgentEngine } from "../engine/projects/locate.ts";
import { teamOf } from "../engine/team/server.ts";
import { TenaxError } from "../model/errors.ts";
import { parse } from "../model/parse.ts";
import { redact, redactDeep } from "../text/redact.ts";
import type { Operation } from "./operation.ts";
import { permit, permitEdits } from "./permit.ts";
import { type OperationName, operations } from "./table.ts";

/** These find records, and are stored only once they have found one. */
const REFERENCES = ["id", "by", "source", "target", "parent", "path", "supersedes"];

/** The one write path's redaction: no handler that writes ever sees a secret, in any field. */
async function redacted(input: Record<string, unknown>): Promise<object> {
  const { namespace } = input;
  // Redacted, two such names would become one namespace.
  if (typeof namespace === "string" && (await redact(namespace)) !== namespace) {
    throw new TenaxError("invalid_input", "namespace looks like a secret, and cannot be stored. Pick another name.");
  }
  const references = Object.entries(input).filter(([field]) => REFERENCES.includes(field));
  return { ...(await redactDeep(input)), ...Object.fromEntries(references) };
}

/** permission → validate → redact → run, here or on the team's server */
export async function invoke(opened: Engine, name: OperationName, given: unknown): Promise<unknown> {
  const operation: Operation = operations[name];
  permit(opened, name, operation);
  const parsed = parse(operation.input, given ?? {}) as Record<string, unknown>;
  // What an agent writes in a folder joins what its hooks captured there.
  const caller: AgentEngine = parsed.agent ? { workspace: "existing", ...opened } : opened;
  const input = operation.permission === "write" ? await redacted(parsed) : parsed;
  const team = operation.local ? undefined : await teamOf(caller, parsed.namespace as string | undefined);
  if (team) return operation.runAsClient?.(caller, team, input) ?? team.call(name, input);
  const engine = await viewing(caller);
  await permitEdits(engine, name, parsed);
  return operation.run(engine, input);
}
