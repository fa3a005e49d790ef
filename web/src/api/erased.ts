// Takes erased text off the page at once: out of the answers, the toasts and the address.
import { flushSync } from "react-dom";
import { clearAddress, noteErasure, onErasureInOtherTab } from "../shell/history.ts";
import { dismiss } from "../ui/toasts.tsx";
import { isTyping } from "../ui/typing.ts";
import { dropAll, dropUnused } from "./cache.ts";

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
export async function onErasure(): Promise<boolean> {
  if (performance.now() < ownUntil) {
    await dropAll();
    return false;
  }
  noteErasure();
  // Someone else's erasure must not cost this user their text, so the answers around it are swapped instead.
  return isTyping() ? dropAll() : forget();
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

// A hidden tab has no event stream.
onErasureInOtherTab(() => document.hidden && void forget());
