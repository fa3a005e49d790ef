import type { Given } from "../../model/capture.ts";

export const NOTHING_GIVEN: Given = {
  memories: [],
  fixes: [],
  tokens: 0,
  files: [],
  contextDue: false,
  compacted: false,
};

/** The model no longer has what it was given, nor what was said. */
export function afterCompaction(given: Given | null): Given {
  const { session, folder, loaded, files, redacted } = given ?? NOTHING_GIVEN;
  return { ...NOTHING_GIVEN, session, folder, loaded, files, redacted, contextDue: true, compacted: true };
}

/** A project's context is given on the first visit. `start` is where the conversation began. */
export function afterMove(given: Given, start: string, folder: string): Given {
  const visited = [...new Set([...(given.visited ?? []), given.folder ?? start])];
  const contextDue = given.contextDue || !visited.includes(folder);
  return { ...given, folder, visited, contextDue, loaded: undefined, files: [] };
}

const MOST_REDACTED = 20_000;

export function withRedacted(given: Given | null, hashes: readonly number[]): Given {
  const redacted = [...new Set([...(given?.redacted ?? []), ...hashes])].slice(-MOST_REDACTED);
  return { ...(given ?? NOTHING_GIVEN), redacted };
}

const MOST_FILES = 20;

/** The files in play, the latest last. */
export function withLatest(files: readonly string[], latest: readonly string[]): string[] {
  return [...files.filter((file) => !latest.includes(file)), ...new Set(latest)].slice(-MOST_FILES);
}
