// Knows whether a dialog holds typed text, and keeps the browser from leaving it unasked.
import { type RefObject, useEffect, useEffectEvent, useState } from "react";

/** A word that is typed only to confirm is no loss. Its field says so with `data-confirms`. */
const TYPED_INTO = "textarea, input:not([type=checkbox], [type=radio], [type=search], [data-confirms])";

type TextField = HTMLInputElement | HTMLTextAreaElement;

const guards = new Set<(event: PopStateEvent) => void>();

/** Must hear of a step through the history before the router does. */
export function keepUnsaved(event: PopStateEvent): void {
  for (const guard of guards) guard(event);
}

export interface Unsaved {
  /** The first field whose text would be lost. */
  field(): TextField | undefined;
  discard(): void;
}

/** `onBack` is called in place of a step through the history that would lose text. */
export function useUnsaved(dialog: RefObject<HTMLDialogElement | null>, onBack: () => void): Unsaved {
  const [atFirst] = useState(() => new Map<TextField, string>());
  const field = (): TextField | undefined =>
    [...atFirst].find(([{ isConnected, value }, first]) => isConnected && value.trim() !== "" && value !== first)?.[0];
  const heldBack = useEffectEvent(onBack);
  useEffect(() => {
    const [stop, element] = [new AbortController(), dialog.current];
    const options = { signal: stop.signal };
    let address = location.href;
    const note = (target: EventTarget | null): void => {
      if (!(target instanceof Element && target.matches(TYPED_INTO) && target.closest("dialog") === element)) return;
      if (!atFirst.has(target as TextField)) atFirst.set(target as TextField, (target as TextField).value);
      address = location.href;
    };
    note(document.activeElement);
    for (const type of ["focusin", "beforeinput"])
      element?.addEventListener(type, ({ target }) => note(target), options);
    // The step cannot be cancelled, so the router is kept from hearing of it, and the address is put back.
    const holdBack = (event: PopStateEvent): void => {
      if (!field()) return;
      event.stopImmediatePropagation();
      history.pushState(null, "", address);
      heldBack();
    };
    guards.add(holdBack);
    window.addEventListener("beforeunload", (event) => field() && event.preventDefault(), options);
    return () => {
      guards.delete(holdBack);
      stop.abort();
    };
  }, []);
  return { field, discard: () => atFirst.clear() };
}
