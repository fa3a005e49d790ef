// Notices when a caller may no longer see something that they could, so that a client can drop its copies.
import type { Access, NamespaceView } from "../../model/access.ts";
import { type Change, isPurge, type RecordType, type Reset } from "../../model/change.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Engine } from "../core/engine.ts";
import { viewing } from "../write/viewing.ts";

const WEAKEST_FIRST: Access[] = ["read", "write", "own"];

export type Followed = Pick<NamespaceView, "id" | "name" | "access">;

const COUNTED: RecordType[] = ["memory", "turn", "session"];

export function erases({ action, reason, recordType }: Change): boolean {
  return isPurge({ reason }) || (action === "removed" && COUNTED.includes(recordType));
}

/**
 * The log hides every change of a record that has become private, so this compares how many records the caller sees.
 * It reads only what they could read themselves, and so tells nothing of the rest.
 */
export class Withdrawals {
  #access = new Map<string, Access>();
  /** How many records the caller saw, and the last change that the count can have included. */
  readonly #counts = new Map<string, { visible: number; upTo: number }>();

  /** Whether a namespace is gone, or the access to it is lower, since the last call. */
  amongNamespaces(followed: readonly Followed[]): Reset | undefined {
    const [before, now] = [this.#access, new Map(followed.map(({ id, access }) => [id, access]))];
    const rank = (access: Access | undefined): number => (access ? WEAKEST_FIRST.indexOf(access) : -1);
    this.#access = now;
    return [...before].some(([id, access]) => rank(now.get(id)) < rank(access)) ? { reason: "access" } : undefined;
  }

  /** Whether the caller sees fewer of the namespace's records than at the last call, apart from those added since. */
  async amongRecords(caller: Engine, namespaceId: string): Promise<Reset | undefined> {
    const { memories, turns, sessions, changes } = (await viewing(caller)).store.read(namespaceId);
    const before = this.#counts.get(namespaceId);
    // Read first, so that the count includes every one of them.
    const since = before ? await changes.after(before.upTo, LIMITS.results) : [];
    const added = since.filter(({ action, recordType }) => action === "added" && COUNTED.includes(recordType));
    const visible = (await memories.count({})) + (await turns.count()) + (await sessions.count());
    this.#counts.set(namespaceId, { visible, upTo: (await changes.last())?.number ?? 0 });
    return before && visible < before.visible + added.length ? { reason: "hidden" } : undefined;
  }
}
