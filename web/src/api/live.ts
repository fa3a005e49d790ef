// Follows the server's changes. EventSource cannot send a token, so the stream is read through fetch.
import { EventSourceParserStream } from "eventsource-parser/stream";
import { useEffect, useState, useSyncExternalStore } from "react";
import type { Reset } from "../../../src/model/change.ts";
import { dropAll, dropUnused } from "./cache.ts";
import { ApiError, request } from "./client.ts";
import { onErasure } from "./erased.ts";
import { queries } from "./hooks.ts";

const RETRY_MS = 2000;
/** How often a page whose stream is refused, as past a limit, checks what it shows. */
const POLL_MS = 8000;
/** A burst of changes, such as an import, refreshes the page no more often than this. */
const REFRESH_MS = 700;

let [isScheduled, refreshedAt] = [false, 0];
/** The next stream resumes here, so that it reports an erasure from while the page was hidden or offline. */
let lastEventId: string | undefined;

/** What a hidden tab holds may be erased before it is shown again, so it stays invisible until it has been checked. */
const veil = (isOn: boolean): boolean => document.documentElement.toggleAttribute("data-unchecked", isOn);
const isVeiled = (): boolean => document.documentElement.hasAttribute("data-unchecked");

function refreshSoon(): void {
  if (isScheduled) return;
  isScheduled = true;
  const refresh = (): void => {
    // An answer that is under way may be from before the change.
    if (queries.isFetching() > 0) return void setTimeout(refresh, REFRESH_MS / 4);
    [isScheduled, refreshedAt] = [false, Date.now()];
    dropUnused();
    void queries.invalidateQueries();
  };
  // A delay is cut to 32 bits, which can turn a very negative one into weeks.
  setTimeout(refresh, Math.max(0, refreshedAt + REFRESH_MS - Date.now()));
}

export interface Live {
  /** Undefined until it is known. */
  isLive?: boolean;
  /** The latest that changed what was on the screen. */
  reset?: Reset;
}

type Report = (changes: Live) => void;

async function listen(signal: AbortSignal, report: Report): Promise<void> {
  const { body } = await request("/v1/events", {
    signal,
    headers: lastEventId ? { "Last-Event-ID": lastEventId } : {},
  });
  const events = body?.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream()).getReader();
  for (let read = await events?.read(); read && !read.done; read = await events?.read()) {
    const { event, data, id } = read.value;
    lastEventId = id ?? lastEventId;
    if (event === "change") refreshSoon();
    else if (event === "reset") {
      const reset: Reset = JSON.parse(data);
      // Awaited, so that a burst of them never keeps cancelling the new answers.
      if (await (reset.reason === "erased" ? onErasure(reset.ids) : dropAll())) report({ reset });
    } else {
      report({ isLive: event === "ready" });
      // Anything may have been withdrawn before the stream was ready, or be the cause of its error.
      await dropAll();
      // After the events that came with it.
      setTimeout(() => signal.aborted || veil(false));
    }
  }
}

async function follow(signal: AbortSignal, report: Report): Promise<void> {
  while (!signal.aborted) {
    // Other requests show the server's errors.
    const failure: unknown = await listen(signal, report).catch((error) => error);
    if (signal.aborted) return;
    report({ isLive: false });
    const isRefused = failure instanceof ApiError && failure.status >= 400 && failure.status < 500;
    if (isRefused) {
      lastEventId = undefined;
      await dropAll();
    }
    veil(document.hidden);
    await new Promise((resume) => setTimeout(resume, isRefused ? POLL_MS : RETRY_MS));
  }
}

function onVisibility(listener: () => void): () => void {
  document.addEventListener("visibilitychange", listener);
  return () => document.removeEventListener("visibilitychange", listener);
}

/** A hidden tab disconnects, since a browser gives one server only six connections. */
export function useLive(): Live {
  const [live, setLive] = useState<Live>({});
  const isHidden = useSyncExternalStore(onVisibility, () => document.hidden);
  useEffect(() => {
    const stop = new AbortController();
    const report: Report = (changes) => setLive((before) => ({ ...before, ...changes }));
    report({ isLive: undefined });
    if (isHidden) return void veil(true);
    void follow(stop.signal, report);
    const patience = setTimeout(() => isVeiled() && dropAll().then(() => veil(document.hidden)), RETRY_MS);
    return () => {
      stop.abort();
      clearTimeout(patience);
    };
  }, [isHidden]);
  // Neither is for whoever signs in next.
  useEffect(
    () => () => {
      lastEventId = undefined;
      veil(false);
    },
    [],
  );
  return live;
}
