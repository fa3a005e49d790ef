import { type ReactNode, useEffect, useId, useSyncExternalStore } from "react";
import { Button } from "./controls.tsx";

export interface Toast {
  text: string;
  isError?: boolean;
  undo?(): void;
}

const SHOWN_MS = 10_000;

let state: { shown?: Toast; outlets: string[] } = { outlets: [] };
const listeners = new Set<() => void>();

function change(changes: Partial<typeof state>): void {
  state = { ...state, ...changes };
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** Replaces the previous toast. */
export function toast(shown: Toast): void {
  change({ shown });
  setTimeout(() => state.shown === shown && change({ shown: undefined }), SHOWN_MS);
}

/** Does what the toast's Undo button would. */
export function undoLatest(): void {
  const undo = state.shown?.undo;
  if (undo) change({ shown: undefined });
  undo?.();
}

/**
 * An open dialog makes the rest of the page inert, so each dialog has its own outlet, and the latest shows the toast.
 */
export function Toasts(): ReactNode {
  const [id, { shown, outlets }] = [useId(), useSyncExternalStore(subscribe, () => state)];
  useEffect(() => {
    change({ outlets: [...state.outlets, id] });
    return () => change({ outlets: state.outlets.filter((other) => other !== id) });
  }, [id]);
  return (
    <div className="toasts" aria-live="polite">
      {shown && outlets.at(-1) === id && (
        <div className="toast" data-error={shown.isError}>
          <span>{shown.text}</span>
          {shown.undo && <Button onClick={undoLatest}>Undo</Button>}
        </div>
      )}
    </div>
  );
}
