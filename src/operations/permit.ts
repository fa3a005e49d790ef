// What a role needs for each operation. Which namespaces a caller reaches is the engine's and the store's matter.
import { findMemory, mayEdit } from "../engine/access/records.ts";
import type { Engine } from "../engine/engine.ts";
import { type Ability, isAble } from "../model/access.ts";
import { TenaxError } from "../model/errors.ts";
import type { Operation } from "./operation.ts";
import type { OperationName } from "./table.ts";

// biome-ignore format: one line for each ability
const WRITES: Partial<Record<Ability, OperationName[]>> = {
  add: ["save", "saveMany", "putItems", "ingest", "recordConversation", "relate", "giveFeedback", "findPurged", "startSession", "endSession", "endActiveSession", "handoff"],
  editOwn: ["update", "forget", "restore", "supersede", "pin", "wrong"],
  edit: ["resolveConflict", "settleReview", "undo", "unrelate", "addAlias", "forgetMany", "changeMany", "publish", "clearHandoff"],
};

/** Any write that is not listed takes the most. */
export function abilityFor(name: OperationName, { permission }: Operation): Ability {
  if (permission === "read") return "read";
  return (Object.keys(WRITES) as Ability[]).find((ability) => WRITES[ability]?.includes(name)) ?? "manage";
}

function refusal({ rights }: Engine, what: string): TenaxError {
  return new TenaxError("forbidden", `The role ${rights.roles.join(" within ")} may not ${what}.`);
}

export function permit(engine: Engine, name: OperationName, operation: Operation): void {
  if (operation.local && engine.remote)
    throw new TenaxError("forbidden", `${name} works only on the machine that it is run on.`);
  if (operation.permission === "write" && engine.readOnly)
    throw new TenaxError(
      "forbidden",
      `This ${engine.remote ? "caller is" : "memory was opened"} read-only, and may not write.`,
    );
  if (!isAble(engine.rights, abilityFor(name, operation))) throw refusal(engine, `call ${name}`);
}

interface Edits {
  id?: string;
  supersedes?: string | string[];
  memories?: Edits[];
}

/** A role without "edit" may change or replace only what its own agent saved. */
export async function permitEdits(engine: Engine, name: OperationName, input: Edits): Promise<void> {
  const { rights } = engine;
  if (isAble(rights, "edit")) return;
  const replaced = [input, ...(input.memories ?? [])].flatMap(({ supersedes = [] }) => supersedes);
  for (const reference of WRITES.editOwn?.includes(name) ? [input.id as string] : replaced) {
    const { memory } = await findMemory(engine, reference);
    if (!mayEdit(engine, memory))
      throw refusal(engine, isAble(rights, "editOwn") ? "change what another agent saved" : "replace a memory");
  }
}
