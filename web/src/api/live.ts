// Follows the server's changes. EventSource cannot send a token, so the stream is read through fetch.
import { EventSourceParserStream } from "eventsource-parser/stream";
import { useEffect, useState, useSyncExternalStore } from "react";
import { request } from "./client.ts";
import { queries } from "./hooks.ts";

const RETRY_MS = 2000;
/** A burst of changes, such as an import, refreshes the page no more often than this. */
const REFRESH_MS = 700;

let [isScheduled, refreshedAt] = [false, 0];

function refreshSoon(): void {
  if (isScheduled) return;
  isScheduled = true;
  const refresh = (): void => {
    // An answer that is under way may be from before the change.
    if (queries.isFetching() > 0) return void setTimeout(refresh, REFRESH_MS / 4);
    [isScheduled, refreshedAt] = [false, Date.now()];
    void queries.invalidateQueries();
  };
  // A delay is cut to 32 bits, which can turn a very negative one into weeks.
  setTimeout(refresh, Math.max(0, refreshedAt + REFRESH_MS - Date.now()));
}

async function follow(signal: AbortSignal, onState: (isLive: boolean) => void): Promise<void> {
  while (!signal.aborted) {
    try {
      const { body } = await request("/v1/events", { signal });
      const events = body?.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream()).getReader();
      for (let read = await events?.read(); read && !read.done; read = await events?.read()) {
        if (read.value.event === "ready") onState(true);
        // Refresh on "ready" too, for changes from before the stream started.
        refreshSoon();
      }
    } catch {
      // Ignored: other requests show the server's errors.
    }
    if (!signal.aborted) onState(false);
    await new Promise((resume) => setTimeout(resume, RETRY_MS));
  }
}

function onVisibility(listener: () => void): () => void {
  document.addEventListener("visibilitychange", listener);
  return () => document.removeEventListener("visibilitychange", listener);
}

/** Undefined until it is known. A hidden tab disconnects, since a browser gives one server only six connections. */
export function useLive(): boolean | undefined {
  const [isLive, setLive] = useState<boolean>();
  const isHidden = useSyncExternalStore(onVisibility, () => document.hidden);
  useEffect(() => {
    const stop = new AbortController();
    if (!isHidden) void follow(stop.signal, setLive);
    return () => stop.abort();
  }, [isHidden]);
  return isLive;
}
