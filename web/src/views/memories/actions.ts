// The writes that the list and the inspector share. Each undo names its own write, so a later one is never taken back.

import { isAble } from "../../../../src/model/access.ts";
import type { BulkAction, ChangeManyResult } from "../../../../src/model/browse.ts";
import type { Change } from "../../../../src/model/change.ts";
import type { Memory } from "../../../../src/model/memory.ts";
import { call } from "../../api/client.ts";
import { act, useRead } from "../../api/hooks.ts";
import { counted } from "../../ui/format.ts";

const DONE: Record<BulkAction, string> = {
  pin: "Pinned",
  unpin: "Unpinned",
  archive: "Archived",
  restore: "Restored",
  tag: "Tagged",
  untag: "Untagged",
};

export interface Rights {
  /** The projects that a memory may be added to, or undefined for a caller who may add none. */
  addsTo: string[] | undefined;
  mayEdit(namespace: string): boolean;
}

/** The server decides. This only keeps from offering what it would refuse. */
export function useRights(): Rights {
  const [me, namespaces] = [useRead("whoAmI", {}).data, useRead("listNamespaces", {}).data?.namespaces ?? []];
  const writable = namespaces.filter(({ access }) => access !== "read").map(({ name }) => name);
  const may = (ability: "add" | "edit"): boolean => me !== undefined && !me.readOnly && isAble(me, ability);
  // The caller's global namespace is created by its first write.
  const hasGlobal = me?.namespaces?.includes("global") ?? true;
  return {
    addsTo: may("add") ? [...new Set([...(hasGlobal ? ["global"] : []), ...writable])] : undefined,
    mayEdit: (namespace) => may("edit") && writable.includes(namespace),
  };
}

function summary(action: BulkAction, { changed, refused: [first, ...more] }: ChangeManyResult): string {
  const done = `${DONE[action]} ${counted(changed.length, "memory", "memories")}.`;
  return first ? `${done} Left ${more.length + 1} alone: ${first.reason}` : done;
}

export function changeMany(ids: string[], action: BulkAction, tag?: string): Promise<ChangeManyResult | undefined> {
  const work = async (): Promise<ChangeManyResult> => {
    const result = await call("changeMany", { ids, action, tag });
    if (result.changed.length === 0)
      throw new Error(result.refused[0]?.reason ?? "Nothing changed: it was so already.");
    return result;
  };
  return act(work, {
    done: (result) => summary(action, result),
    undo: async ({ writes }) => {
      for (const write of writes) await call("undo", write);
    },
  });
}

/** Takes back the whole write in which a memory had that change. */
export async function undoWrite(
  { id, namespace }: Pick<Memory, "id" | "namespace">,
  isIt: (change: Change) => boolean,
): Promise<unknown> {
  const change = (await call("history", { id })).changes.findLast(isIt);
  if (!change) throw new Error("That change is no longer in the log.");
  return call("undo", { namespace, batch: change.batch });
}
