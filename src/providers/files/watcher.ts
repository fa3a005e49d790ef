// Says when it is worth looking at a folder of notes again.
import { statSync } from "node:fs";
import { basename, dirname, relative } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type FSWatcher, watch } from "chokidar";
import { messageOf } from "../../model/errors.ts";
import { identityOf, isIgnored, isMarkdown } from "./notes.ts";

/** One save is several events, and chokidar drops those within 50 ms of another. */
const GATHER_MS = 80;
/** Polling covers what raises no event: the end of a pause, a remounted disk, a change on a network drive. */
const LOOK_ANYWAY_MS = 3000;

export interface WatchOptions {
  signal: AbortSignal;
  warn(message: string): void;
}

async function listen(root: string, onEvent: () => void, warn: WatchOptions["warn"]): Promise<FSWatcher> {
  // A file is watched through its folder, since saving by rename makes it another file.
  const top = statSync(root, { throwIfNoEntry: false })?.isDirectory() ? root : dirname(root);
  const watcher = watch(top, {
    ignoreInitial: true,
    followSymlinks: false,
    ignorePermissionErrors: true,
    ignored: (path, stats) => {
      if (relative(top, path) === "" || relative(root, path) === "") return false;
      return top !== root || isIgnored(basename(path)) || (stats?.isFile() === true && !isMarkdown(path));
    },
  });
  watcher.on("all", onEvent).on("error", (error) => {
    warn(`Saves under ${root} may take a few seconds to be noticed (${messageOf(error)}).`);
  });
  await new Promise<void>((ready) => watcher.once("ready", ready));
  return watcher;
}

/** Yields at once, after each save and every few seconds, until the signal. Saves made meanwhile make one more. */
export async function* changesUnder(root: string, { signal, warn }: WatchOptions): AsyncGenerator<void> {
  let watcher: FSWatcher | undefined;
  let watched: string | undefined;
  let woken = new AbortController();
  const wake = (): void => woken.abort();
  signal.addEventListener("abort", wake);
  try {
    while (!signal.aborted) {
      woken = new AbortController();
      const identity = identityOf(root);
      if (identity && identity !== watched) {
        await watcher?.close();
        watcher = await listen(root, wake, warn);
      }
      watched = identity;
      yield;
      await sleep(LOOK_ANYWAY_MS, undefined, { signal: woken.signal }).catch(() => sleep(GATHER_MS));
    }
  } finally {
    signal.removeEventListener("abort", wake);
    await watcher?.close();
  }
}
