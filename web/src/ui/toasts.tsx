import { X } from "lucide-react";
import { type ReactNode, useEffect, useId, useSyncExternalStore } from "react";
import { Button, IconButton } from "./controls.tsx";
import { Message } from "./message.tsx";

export interface Toast {
  text: string;
  isError?: boolean;
  /** Neither time nor another toast takes it away. */
  stays?: boolean;
  /** Lets its sender find it again, to dismiss it. */
  about?: unknown;
  undo?(): void;
  retry?(): void;
}

const SHOWN_MS = 10_000;

let state: { shown: Toast[]; outlets: string[] } = { shown: [], outlets: [] };
const listeners = new Set<() => void>();

function change(changes: Partial<typeof state>): void {
  state = { ...state, ...changes };
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function dismiss(isIt: (toast: Toast) => boolean): void {
  change({ shown: state.shown.filter((each) => !isIt(each)) });
}

/** Replaces the previous toast, except that an error leaves an Undo in place. */
export function toast(added: Toast): void {
  change({ shown: [...state.shown.filter(({ stays, undo }) => stays || (added.isError && undo)), added] });
  if (!added.stays) setTimeout(() => dismiss((each) => each === added), SHOWN_MS);
}

function close(closed: Toast, then?: () => void): void {
  dismiss((each) => each === closed);
  then?.();
}

/** Does what the latest Undo button would. */
export function undoLatest(): void {
  const latest = state.shown.findLast(({ undo }) => undo);
  if (latest) close(latest, latest.undo);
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
      {outlets.at(-1) === id &&
        shown.map((each, index) => (
          <div key={index} className="toast" data-error={each.isError}>
            <span>
              <Message text={each.text} />
            </span>
            {each.undo && <Button onClick={() => close(each, each.undo)}>Undo</Button>}
            {each.retry && <Button onClick={() => close(each, each.retry)}>Try again</Button>}
            {each.stays && <IconButton icon={X} label="Dismiss" onClick={() => close(each)} />}
          </div>
        ))}
    </div>
  );
}
