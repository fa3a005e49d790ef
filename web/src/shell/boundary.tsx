// Catches what a view throws, above all that its code could not be fetched.
import { Component, type ReactNode, useEffect } from "react";
import { Failure } from "../ui/states.tsx";
import { isTyping } from "../ui/typing.ts";
import { BASE } from "./address.ts";

const RETRY_MS = 1000;
const RELOADED_AT = "tenax.reloadedAt";
/** If reloading does not help, it must not go on without a pause. */
const RELOAD_PAUSE_MS = 10_000;

/** Browsers have no error type for it. These are the words of Chromium and Firefox, and of Safari. */
const isFailedImport = (error: unknown): boolean =>
  error instanceof TypeError && /dynamically imported module|module script failed/.test(error.message);

/** A browser remembers a failed import until the page is reloaded. After an upgrade, that also fetches the new files. */
function useReloadWhenReachable(): void {
  useEffect(() => {
    const stop = new AbortController();
    const timer = setInterval(async () => {
      if (isTyping() || Date.now() - Number(sessionStorage.getItem(RELOADED_AT)) < RELOAD_PAUSE_MS) return;
      const response = await fetch(`${BASE}/`, { signal: stop.signal }).catch(() => undefined);
      if (!response?.ok) return;
      sessionStorage.setItem(RELOADED_AT, String(Date.now()));
      location.reload();
    }, RETRY_MS);
    return () => {
      clearInterval(timer);
      stop.abort();
    };
  }, []);
}

/** It has no button to reload, which would trade this for the browser's own error page. */
function NotFetched(): ReactNode {
  useReloadWhenReachable();
  return (
    <Failure error="It opens by itself when the server answers. If that runs on this machine, start it with `tenax ui`." />
  );
}

interface BoundaryProps {
  /** What the failure is shown in. */
  frame?(failure: ReactNode): ReactNode;
  children: ReactNode;
}

export class Boundary extends Component<BoundaryProps, { error?: unknown }> {
  override state: { error?: unknown } = {};

  static getDerivedStateFromError(error: unknown): { error: unknown } {
    return { error };
  }

  override render(): ReactNode {
    const [{ error }, { frame, children }] = [this.state, this.props];
    if (!error) return children;
    const failure = isFailedImport(error) ? <NotFetched /> : <Failure error={error} retry={() => location.reload()} />;
    return frame ? frame(failure) : failure;
  }
}
