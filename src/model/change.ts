export type RecordType = "namespace" | "memory" | "turn" | "session" | "link";

export type ChangeAction =
  "added" | "updated" | "reinforced" | "superseded" | "archived" | "restored" | "pinned" | "unpinned" | "ended";

/** Why a change was made. A code, because the log must hold none of the user's text. */
export type ChangeReason = "requested" | "repeated";

/** Who writes, and when. */
export interface Author {
  at: string;
  principal: string;
  agent: string | null;
}

/** One row of a namespace's append-only log. */
export interface Change extends Author {
  /** Counts from 1 in each namespace, without gaps. */
  number: number;
  /** The number of the first change of the same transaction. */
  batch: number;
  recordType: RecordType;
  recordId: string;
  action: ChangeAction;
  reason: ChangeReason;
}
