// Notices when a caller may no longer see something that they could, so that a client can drop its copies.
import type { Access, NamespaceView } from "../../model/access.ts";
import type { Change, ResetReason } from "../../model/change.ts";
import type { Engine } from "../core/engine.ts";
import { viewing } from "../write/viewing.ts";

const WEAKEST_FIRST: Access[] = ["read", "write", "own"];

export type Followed = Pick<NamespaceView, "id" | "name" | "access">;

export function erases({ action, reason, recordType }: Change): boolean {
  return reason.startsWith("purged") || (action === "removed" && ["memory", "turn", "session"].includes(recordType));
}

/**
 * The log hides every change of a record that has become private, so this compares how many records the caller sees.
 * It reads only what they could read themselves, and so tells nothing of the rest.
 */
export class Withdrawals {
  #access = new Map<string, Access>();
  readonly #visible = new Map<string, number>();

  /** Whether a namespace is gone, or the access to it is lower, since the last call. */
  amongNamespaces(followed: readonly Followed[]): ResetReason | undefined {
    const [before, now] = [this.#access, new Map(followed.map(({ id, access }) => [id, access]))];
    const rank = (access: Access | undefined): number => (access ? WEAKEST_FIRST.indexOf(access) : -1);
    this.#access = now;
    return [...before].some(([id, access]) => rank(now.get(id)) < rank(access)) ? "access" : undefined;
  }

  /** Whether the caller sees fewer of the namespace's records than at the last call. */
  async amongRecords(caller: Engine, namespaceId: string): Promise<ResetReason | undefined> {
    const { memories, turns, sessions } = (await viewing(caller)).store.read(namespaceId);
    const visible = (await memories.count({})) + (await turns.count()) + (await sessions.count());
    const before = this.#visible.get(namespaceId) ?? 0;
    this.#visible.set(namespaceId, visible);
    return visible < before ? "hidden" : undefined;
  }
}
