import { viewing } from "../engine/access/callers.ts";
import type { Engine } from "../engine/engine.ts";
import type { AgentEngine } from "../engine/projects/locate.ts";
import { teamOf } from "../engine/team/server.ts";
import { TenaxError } from "../model/errors.ts";
import { inTurn } from "../model/in-turn.ts";
import { parse } from "../model/parse.ts";
import type { IngestInput } from "../model/turn.ts";
import { Redactor, redact, redactDeep } from "../text/redact.ts";
import type { Operation } from "./operation.ts";
import { permit, permitEdits } from "./permit.ts";
import { type OperationName, operations } from "./table.ts";

/** These find records, and are stored only once they have found one. */
const REFERENCES = ["id", "by", "source", "target", "parent", "path", "supersedes"];

const MOST_CONVERSATIONS = 1000;
/** For each open store, the latest ingested conversations from which something was removed. */
const redactors = new WeakMap<object, Map<string, Redactor>>();

/** What was removed from one turn is removed from the later ones too, also from those of a later call. */
async function withoutRepeats(
  { embeddings, principal }: Engine,
  name: OperationName,
  input: Record<string, unknown>,
): Promise<Record<string, unknown>> {
  if (name !== "ingest") return input;
  const { namespace, session, turns } = input as IngestInput;
  const known = redactors.get(embeddings) ?? new Map<string, Redactor>();
  redactors.set(embeddings, known);
  const key = JSON.stringify([principal, namespace, session]);
  const redactor = known.get(key) ?? new Redactor();
  const clean = await inTurn(turns, async (turn) => ({ ...turn, content: await redactor.redact(turn.content) }));
  if (redactor.hasLearned) known.set(key, redactor);
  if (known.size > MOST_CONVERSATIONS) known.delete(known.keys().next().value as string);
  return { ...input, turns: clean };
}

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
  const input = operation.permission === "write" ? await redacted(await withoutRepeats(caller, name, parsed)) : parsed;
  const team = operation.local ? undefined : await teamOf(caller, parsed.namespace as string | undefined);
  if (team) return operation.runAsClient?.(caller, team, input) ?? team.call(name, input);
  const engine = await viewing(caller);
  await permitEdits(engine, name, parsed);
  return operation.run(engine, input);
}
