// The writes that the list and the inspector share. Each undo names its own write, so a later one is never taken back.

import type { BulkAction, ChangeManyResult } from "../../../../src/model/browse.ts";
import type { Change } from "../../../../src/model/change.ts";
import { messageOf } from "../../../../src/model/errors.ts";
import { LIMITS } from "../../../../src/model/limits.ts";
import type { Memory } from "../../../../src/model/memory.ts";
import { call, read } from "../../api/client.ts";
import { act, undoWrites } from "../../api/hooks.ts";
import { counted, formatCount } from "../../ui/format.ts";
import { toast } from "../../ui/toasts.tsx";

const DONE: Record<BulkAction, string> = {
  pin: "Pinned",
  unpin: "Unpinned",
  archive: "Archived",
  restore: "Restored",
  tag: "Tagged",
  untag: "Untagged",
};

/** `failure` says why it stopped after some parts. The part that failed may have been done all the same. */
type Changed = ChangeManyResult & { failure?: string };

function summary(action: BulkAction, { changed, summaries, refused: [first, ...more], failure }: Changed): string {
  const along =
    summaries.length > 0 ? `, including ${counted(summaries.length, "summary", "summaries")} that quoted the rest` : "";
  const done = `${DONE[action]} ${counted(changed.length, "memory", "memories")}${along}.`;
  if (failure) return `${done} Then it stopped: ${failure}`;
  return first ? `${done} Left ${more.length + 1} alone: ${first.reason}` : done;
}

/** A part that fails ends it. The parts before it can still be undone. */
async function changeInParts(ids: string[], action: BulkAction, tag?: string): Promise<Changed> {
  const parts: ChangeManyResult[] = [];
  let failure: string | undefined;
  for (let start = 0; start < ids.length && !failure; start += LIMITS.bulkItems) {
    if (ids.length > LIMITS.bulkItems)
      toast({ text: `${DONE[action]} ${formatCount(start)} of ${formatCount(ids.length)}…` });
    try {
      parts.push(await call("changeMany", { ids: ids.slice(start, start + LIMITS.bulkItems), action, tag }));
    } catch (error) {
      if (parts.every(({ changed }) => changed.length === 0)) throw error;
      failure = messageOf(error);
    }
  }
  const named = new Set(ids);
  return {
    changed: parts.flatMap(({ changed }) => changed),
    summaries: parts.flatMap(({ summaries }) => summaries).filter((id) => !named.has(id)),
    refused: parts.flatMap(({ refused }) => refused),
    failure,
    writes: parts.flatMap(({ writes }) => writes).reverse(),
  };
}

export function changeMany(ids: string[], action: BulkAction, tag?: string): Promise<ChangeManyResult | undefined> {
  const work = async (): Promise<Changed> => {
    const result = await changeInParts(ids, action, tag);
    if (result.changed.length === 0)
      throw new Error(result.refused[0]?.reason ?? "Nothing changed: it was so already.");
    return result;
  };
  return act(work, {
    done: (result) => summary(action, result),
    undo: ({ changed, writes }) => {
      if (changed.length > LIMITS.bulkItems) toast({ text: `Undoing ${formatCount(changed.length)} changes…` });
      return undoWrites(writes);
    },
  });
}

/** Takes back the whole write in which a memory had that change. */
export async function undoWrite(
  { id, namespace }: Pick<Memory, "id" | "namespace">,
  isIt: (change: Change) => boolean,
): Promise<unknown> {
  const change = (await read("history", { id })).changes.findLast(isIt);
  if (!change) throw new Error("That change is no longer in the log.");
  return undoWrites([{ namespace, batch: change.batch }]);
}
