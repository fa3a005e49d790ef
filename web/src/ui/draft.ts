import { useEffect, useRef, useState } from "react";

/** A debounced input: holds the draft value, and passes it to `onRest` after a pause. */
export function useDraft(
  restMs: number,
  onRest: (value: string) => void,
): [string | undefined, (value: string) => void] {
  const [[draft, setDraft], timer] = [useState<string>(), useRef(0)];
  useEffect(() => () => clearTimeout(timer.current), []);
  const enter = (value: string): void => {
    setDraft(value);
    clearTimeout(timer.current);
    timer.current = window.setTimeout(() => {
      onRest(value);
      setDraft(undefined);
    }, restMs);
  };
  return [draft, enter];
}
