// The four kinds of thing to review, in one shape: what is shown, and what can be done about it.

import type { Flag, ReviewList, SettledReview, Verdict } from "../../../../src/model/browse.ts";
import type { ChangeReason, Conflict, ResolveConflictInput } from "../../../../src/model/change.ts";
import type { StaleFile } from "../../../../src/model/list.ts";
import type { Memory } from "../../../../src/model/memory.ts";
import { call } from "../../api/client.ts";
import { formatShare } from "../../ui/format.ts";

export interface Action {
  label: string;
  key: string;
  /** What the toast says. */
  done: string;
  /** Set when the user writes a text first, starting from this one. */
  draft?: string;
  run(content?: string): Promise<SettledReview>;
}

export interface Item {
  id: string;
  /** Why it is here. */
  reasons: string[];
  at: string;
  /** One memory, or two to compare. */
  sides: [Side] | [Side, Side];
  actions: Action[];
}

export interface Side {
  label?: string;
  memory: Memory;
}

const DIFFERENCES: Partial<Record<ChangeReason, string>> = {
  "value-changed": "They give different values",
  switched: "They name different choices",
  negated: "One denies the other",
  reversed: "One reverses the other",
  reworded: "They are alike, and may disagree",
  restated: "They say the same",
  consolidated: "Upkeep found that they say the same",
  llm: "The LLM found that one replaces the other",
  resolution: "The LLM settled their conflict",
};

const differenceOf = (reason: ChangeReason): string => DIFFERENCES[reason] ?? "They disagree";

export const settling =
  (ids: string[], verdict: Verdict): Action["run"] =>
  (content) =>
    call("settleReview", { ids, verdict, content });

export function conflictItem({ id, older, newer, ground: reason, createdAt }: Conflict): Item {
  const resolving =
    (strategy: ResolveConflictInput["strategy"]): Action["run"] =>
    async (content) => {
      const { change, redacted } = await call("resolveConflict", { id, strategy, content });
      return { undo: [{ namespace: older.namespace, change }], redacted };
    };
  const draft = `${older.content}\n${newer.content}`;
  return {
    id,
    reasons: [differenceOf(reason)],
    at: createdAt,
    sides: [
      { label: "Older", memory: older },
      { label: "Newer", memory: newer },
    ],
    actions: [
      { label: "Keep older", key: "o", done: "Kept the older one.", run: resolving("keep_older") },
      { label: "Keep newer", key: "n", done: "Kept the newer one.", run: resolving("keep_newer") },
      { label: "Keep both", key: "b", done: "Kept both.", run: resolving("keep_both") },
      { label: "Merge", key: "m", done: "Merged into one.", draft, run: resolving("merge") },
    ],
  };
}

export function supersessionItem({ retired, replacement, change }: ReviewList["supersessions"][number]): Item {
  const ids = [retired.id];
  const isCurrent = replacement.status === "active";
  const swap = { label: "Keep only the old", key: "o", done: "Swapped them.", run: settling(ids, "keep_retired") };
  return {
    id: retired.id,
    reasons: [differenceOf(change.reason)],
    at: change.at,
    sides: [
      { label: "Retired", memory: retired },
      { label: isCurrent ? "Replaced by" : `Replaced by (since ${replacement.status})`, memory: replacement },
    ],
    actions: [
      { label: "Fine", key: "y", done: "Marked as fine.", run: settling(ids, "accept") },
      { label: "Bring it back", key: "b", done: "It is current again.", run: settling(ids, "keep_both") },
      ...(isCurrent ? [swap] : []),
    ],
  };
}

function doubtedItem(memory: Memory, reasons: string[]): Item {
  const ids = [memory.id];
  return {
    id: memory.id,
    reasons,
    at: memory.updatedAt,
    sides: [{ memory }],
    actions: [
      { label: "It is right", key: "y", done: "Confirmed.", run: settling(ids, "confirm") },
      { label: "Edit", key: "e", done: "Corrected.", draft: memory.content, run: settling(ids, "confirm") },
      { label: "Archive", key: "a", done: "Archived.", run: settling(ids, "archive") },
    ],
  };
}

export function flaggedItem({ memory, flags }: ReviewList["flagged"][number]): Item {
  const wordsFor = ({ kind, note }: Flag): string =>
    ({
      corrected: "Feedback said that it is wrong",
      review: note ? `An agent flagged it: ${note}` : "An agent flagged it",
      uncertain: `Its confidence is only ${formatShare(memory.confidence)}`,
    })[kind];
  return doubtedItem(memory, flags.map(wordsFor));
}

export function staleItem(memory: Memory & { stale: StaleFile[] }): Item {
  const wordsFor = ({ path, change, renamedTo }: StaleFile): string =>
    `${path} was ${{ deleted: "deleted", renamed: `renamed to ${renamedTo}`, rewritten: "largely rewritten" }[change]}`;
  return doubtedItem(memory, memory.stale.map(wordsFor));
}
