// Looking into the whole store and repairing it, for its operator. It shows everything, whoever the viewer is.

/** In the order in which they are repaired: each relies on those before it. */
// biome-ignore format: one line
export const FAULT_KINDS = ["database", "namespaces", "records", "keywords", "entries", "shelves", "tallies", "labels", "speakers", "fingerprints", "vectors", "references", "log"] as const;
export type FaultKind = (typeof FAULT_KINDS)[number];

export interface Fault {
  kind: FaultKind;
  /** Null for a fault of the whole store. */
  namespaceId: string | null;
  detail: string;
}

export interface Sizes {
  /** Tables and indexes, the largest first. */
  parts: { name: string; table: string; isIndex: boolean; bytes: number }[];
  namespaces: { name: string; owner: string; memories: number; turns: number; textBytes: number }[];
  models: { model: string; dimensions: number; vectors: number; bytes: number }[];
}

export type RawRow = Record<string, unknown>;

export interface Maintenance {
  /** Reads one snapshot, so writes may go on. Empty when the store is sound. */
  audit(): Promise<Fault[]>;
  /** Every step commits a store that is no worse. A fault that needs a backup is left as it is. */
  repair(fault: Fault, now: string): Promise<void>;
  /** Of the one model, or of all but it. Says how many. */
  dropVectors(namespaceId: string, which: { of: string } | { except: string }): Promise<number>;
  sizes(): Promise<Sizes>;
  /** By table, the row with this id and those that are derived from it or point to it. */
  rowsOf(id: string): Promise<Record<string, RawRow[]>>;
}
