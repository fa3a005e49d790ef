import { type KeyboardEvent as KeyEvent, useEffect, useEffectEvent } from "react";

function isForThePage({ target, ctrlKey, metaKey, altKey, key }: KeyboardEvent, dialogs: number): boolean {
  const within = (selector: string): boolean => target instanceof Element && target.closest(selector) !== null;
  if (key === "Enter" && within("a, button, summary")) return false;
  const isTyping = within("input:not([type=checkbox]), textarea, select");
  return !(ctrlKey || metaKey || altKey || isTyping || document.querySelectorAll("dialog[open]").length !== dialogs);
}

/** Single-key shortcuts, by `KeyboardEvent.key`. They are off while the user types, or another dialog is on top. */
export function useKeys(actions: Record<string, (() => unknown) | undefined>, dialogs = 0): void {
  const onKey = useEffectEvent((event: KeyboardEvent): void => {
    const action = isForThePage(event, dialogs) ? actions[event.key] : undefined;
    if (!action) return;
    event.preventDefault();
    action();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent): void => onKey(event);
    window.addEventListener("keydown", listener);
    return () => window.removeEventListener("keydown", listener);
  }, []);
}

export function submitOnControlEnter({ key, ctrlKey, metaKey, currentTarget }: KeyEvent<HTMLFormElement>): void {
  if (key === "Enter" && (ctrlKey || metaKey)) currentTarget.requestSubmit();
}
