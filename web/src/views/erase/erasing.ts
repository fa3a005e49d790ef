// What the user has asked to erase. The dialog belongs to the shell, since it outlives the row that opened it.
import { useSyncExternalStore } from "react";
import type { Input } from "../../api/client.ts";

export interface Erasing {
  /** For the dialog's title, as "this memory". */
  what: string;
  target: Pick<Input<"purge">, "id" | "ids" | "session" | "namespace">;
  /** Leaves a view that shows nothing else. */
  onErased?(): void;
  /** Why the last attempt failed. */
  trouble?: string;
}

let current: Erasing | undefined;
const listeners = new Set<() => void>();

/** Opens the dialog, or with undefined closes it. */
export function askToErase(erasing: Erasing | undefined): void {
  current = erasing;
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export const useErasing = (): Erasing | undefined => useSyncExternalStore(subscribe, () => current);
