// Takes erased text off the page at once: out of the answers, the toasts and the address.
import { flushSync } from "react-dom";
import { clearAddress, hasWords, keepAddress, noteErasure, onErasureInOtherTab } from "../shell/history.ts";
import { dismiss } from "../ui/toasts.tsx";
import { isTyping } from "../ui/typing.ts";
import { dropAll, dropUnused, hasShown } from "./cache.ts";

/** Marks the toast that reports an erasure, which the next one leaves in place. */
export const ERASED = Symbol("erased");

/** The event stream reports this page's own erasure too, within about this long. */
const ECHO_MS = 2000;

let ownUntil = 0;

/** `leave` moves away from what was erased. Resolves to whether anything on the screen has changed. */
function forget(leave?: () => void): Promise<boolean> {
  // First, or the address that is left would show its own earlier answers.
  dropUnused();
  // Rendered now, so that no query sends the erased words to the server again.
  flushSync(() => {
    leave?.();
    clearAddress();
    dismiss(({ about }) => about !== ERASED);
  });
  return dropAll({ atOnce: true });
}

/** For the event stream. Resolves to whether the user should be told. */
export async function onErasure(ids: string[]): Promise<boolean> {
  if (performance.now() < ownUntil) {
    await dropAll();
    return false;
  }
  noteErasure();
  const wasShown = hasShown(ids);
  // The words that found a record may be its own.
  if (wasShown && hasWords() && !isTyping()) return forget();
  if (wasShown) dismiss(({ about }) => about !== ERASED);
  else keepAddress();
  // Someone else's erasure must not cost this user their text, search or selection, so the answers are swapped instead.
  await dropAll();
  return wasShown;
}

/** Forgets after a failure too, since the answer alone may have been lost. */
export async function whileErasing<Result>(erase: () => Promise<Result>, leave?: () => void): Promise<Result> {
  let result: Result | undefined;
  ownUntil = Number.POSITIVE_INFINITY;
  try {
    result = await erase();
    return result;
  } finally {
    ownUntil = performance.now() + ECHO_MS;
    noteErasure();
    void forget(result && leave);
  }
}

// A hidden tab has no event stream. It learns what was erased, and so whether its address must go, once it is shown.
onErasureInOtherTab(() => document.hidden && void dropAll());
