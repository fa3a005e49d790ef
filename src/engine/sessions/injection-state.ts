import type { InjectionState } from "../../model/capture.ts";

export const NOTHING_INJECTED: InjectionState = {
  memories: [],
  fixes: [],
  tokens: 0,
  files: [],
  contextDue: false,
  compacted: false,
};

/** The model no longer has what it was given, nor what was said. */
export function afterCompaction(injected: InjectionState | null): InjectionState {
  const { session, folder, loaded, files, redacted } = injected ?? NOTHING_INJECTED;
  return { ...NOTHING_INJECTED, session, folder, loaded, files, redacted, contextDue: true, compacted: true };
}

/** A project's context is given on the first visit. `start` is where the conversation began. */
export function afterMove(injected: InjectionState, start: string, folder: string): InjectionState {
  const visited = [...new Set([...(injected.visited ?? []), injected.folder ?? start])];
  const contextDue = injected.contextDue || !visited.includes(folder);
  return { ...injected, folder, visited, contextDue, loaded: undefined, files: [] };
}

const MOST_REDACTED = 20_000;

export function withRedacted(injected: InjectionState | null, hashes: readonly number[]): InjectionState {
  const redacted = [...new Set([...(injected?.redacted ?? []), ...hashes])].slice(-MOST_REDACTED);
  return { ...(injected ?? NOTHING_INJECTED), redacted };
}

const MOST_FILES = 20;

/** The files in play, the latest last. */
export function withLatest(files: readonly string[], latest: readonly string[]): string[] {
  return [...files.filter((file) => !latest.includes(file)), ...new Set(latest)].slice(-MOST_FILES);
}
