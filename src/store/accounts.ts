// What a store holds beside the namespaces: tokens, and what several servers must agree on.
import type { Token } from "../model/access.ts";

/** The caller that a store's view is for. What they may not see is left out of every read, count and search. */
export interface Viewer {
  principal: string;
  /** Counts as an owner of every namespace, but not as the author of what is private. */
  admin: boolean;
  /** Of the principal's private memories, only this agent's are seen. */
  agent?: string;
  seesSystem: boolean;
  /** The transaction of each write marks this receipt as applied, and fails if another attempt has taken it over. */
  receipt?: HeldReceipt;
}

export interface Tokens {
  add(token: Token, hash: string): Promise<void>;
  byHash(hash: string): Promise<Token | undefined>;
  /** Without a principal, everyone's. The oldest first. */
  all(principal?: string): Promise<Token[]>;
  revoke(id: string, at: string): Promise<void>;
}

/** What became of a request that carried an idempotency key. */
export interface Receipt {
  principal: string;
  key: string;
  /** A hash of the request. */
  request: string;
  /** Names the one run of the request that may write. */
  attempt: string;
  claimedAt: string;
  /** One of its writes was committed. */
  applied: boolean;
  /** Its answer as JSON, once it has one. */
  result: string | null;
}

/** In place of an answer that may not be kept. */
export const WITHHELD = "null";

export type HeldReceipt = Pick<Receipt, "principal" | "key" | "attempt">;
export type Claim = Omit<Receipt, "applied" | "result">;

export interface Receipts {
  /** Undefined when the key is new, and now the caller's. */
  claim(claim: Claim): Promise<Receipt | undefined>;
  /** Takes over from a server that never finished. False when the receipt has changed since it was read. */
  takeOver(abandoned: Receipt, claim: Claim): Promise<boolean>;
  renew(held: HeldReceipt, at: string): Promise<void>;
  complete(held: HeldReceipt, result: string): Promise<void>;
  /** Frees the key of a request that failed, unless a write of it was committed. */
  release(held: HeldReceipt): Promise<void>;
  prune(before: string): Promise<void>;
}

export interface Accounts {
  readonly tokens: Tokens;
  readonly receipts: Receipts;
  /** Whether anyone but the local user has ever been given access. */
  isShared(): Promise<boolean>;
  /** True for exactly one of all who ask once the job is due. It is then due again at `next`. */
  claimJob(name: string, now: string, next: string): Promise<boolean>;
}
