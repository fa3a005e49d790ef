// One action on a selection: a transaction for each namespace, so that one undo takes each back whole.

import type { ChangeManyInput, ChangeManyResult } from "../../model/browse.ts";
import { TenaxError } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Namespace } from "../../model/namespace.ts";
import { fold } from "../../text/terms.ts";
import { inTurn } from "../../util/async.ts";
import { authorOf, type Engine } from "../core/engine.ts";
import { findMemory } from "../core/records.ts";
import { archiving, type Edit, pinning, restoring } from "../write/edit.ts";
import { revise, summariesOf, writeOf } from "../write/revise.ts";

function tagging(tag: string, isWanted: boolean): Edit {
  return async (memory, writer) => {
    const others = memory.tags.filter((each) => fold(each) !== fold(tag));
    if (others.length < memory.tags.length === isWanted) return memory;
    if (isWanted && others.length >= LIMITS.labels)
      throw new TenaxError("invalid_state", `It has ${LIMITS.labels} tags, which is the limit. Take one off first.`);
    const tags = isWanted ? [...others, tag] : others;
    return revise(writer, memory, { tags }, { action: "updated", reason: "requested" });
  };
}

function editFor({ action, tag }: ChangeManyInput, now: Date): Edit {
  if (action === "archive") return archiving;
  if (action === "restore") return restoring(now);
  if (action === "pin" || action === "unpin") return pinning(action === "pin");
  if (tag) return tagging(tag, action === "tag");
  throw new TenaxError("invalid_input", `${action} needs a tag. Say which.`);
}

/** The message of an error of that code. Any other is thrown on. */
function refusal(error: unknown, code: TenaxError["code"]): string {
  if (error instanceof TenaxError && error.code === code) return error.message;
  throw error;
}

function changeIn(engine: Engine, { id, name }: Namespace, ids: string[], edit: Edit): Promise<ChangeManyResult> {
  return engine.store.write(id, authorOf(engine), async (writer) => {
    const result: ChangeManyResult = { changed: [], summaries: [], refused: [], writes: [] };
    const quoting =
      edit === archiving ? (await summariesOf(writer, ids)).filter(({ status }) => status === "active") : [];
    for (const each of ids) {
      // Read in turn: archiving one memory also archives its summary.
      const memory = await writer.memories.byId(each);
      try {
        if (memory && (await edit(memory, writer)) !== memory) result.changed.push(each);
      } catch (error) {
        // Each edit refuses before it writes.
        result.refused.push({ id: each, reason: refusal(error, "invalid_state") });
      }
    }
    for (const { id, status } of await writer.memories.byIds(quoting.map((summary) => summary.id))) {
      if (status === "active" || result.changed.includes(id)) continue;
      result.changed.push(id);
      if (!ids.includes(id)) result.summaries.push(id);
    }
    return { ...result, writes: result.changed.length > 0 ? [await writeOf(writer, name)] : [] };
  });
}

export async function changeMany(engine: Engine, input: ChangeManyInput): Promise<ChangeManyResult> {
  const edit = editFor(input, engine.clock());
  const held = await inTurn(input.ids, (id) => findMemory(engine, id));
  const namespaces = new Map(held.map(({ namespace }) => [namespace.id, namespace]));
  const results = await inTurn(namespaces.values(), (namespace) => {
    const ids = [...new Set(held.flatMap((each) => (each.namespace.id === namespace.id ? each.memory.id : [])))];
    // A read-only project in the selection must not fail the call, or the caller could not undo the rest.
    return changeIn(engine, namespace, ids, edit).catch((error): ChangeManyResult => {
      const reason = refusal(error, "forbidden");
      return { changed: [], summaries: [], refused: ids.map((id) => ({ id, reason })), writes: [] };
    });
  });
  return {
    changed: results.flatMap(({ changed }) => changed),
    summaries: results.flatMap(({ summaries }) => summaries),
    refused: results.flatMap(({ refused }) => refused),
    writes: results.flatMap(({ writes }) => writes),
  };
}
