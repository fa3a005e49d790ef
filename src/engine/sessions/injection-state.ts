// What each context window of a conversation has been given, so that nothing is given twice.
import type { Given, InjectionState } from "../../model/capture.ts";

export const NOTHING_GIVEN: Given = { memories: [], fixes: [], tokens: 0 };
export const NOTHING_INJECTED: InjectionState = { ...NOTHING_GIVEN, files: [], contextDue: false, compacted: false };

const MAX_SUBAGENTS = 16;

/** The state as the main agent or a sub-agent has it. A sub-agent has seen nothing of its parent's session. */
export function stateOfWindow(injected: InjectionState, subagent: string | undefined): InjectionState {
  if (!subagent) return injected;
  return { ...NOTHING_INJECTED, ...injected.subagents?.find(({ id }) => id === subagent) };
}

export function withGiven(injected: InjectionState, subagent: string | undefined, given: Given): InjectionState {
  if (!subagent) return { ...injected, ...given };
  const others = injected.subagents?.filter(({ id }) => id !== subagent) ?? [];
  return { ...injected, subagents: [...others, { ...given, id: subagent }].slice(-MAX_SUBAGENTS) };
}

/** The model no longer has what it was given, nor what was said. */
export function afterCompaction(injected: InjectionState | null): InjectionState {
  const { session, folder, loaded, files, redacted, subagents } = injected ?? NOTHING_INJECTED;
  return {
    ...NOTHING_INJECTED,
    session,
    folder,
    loaded,
    files,
    redacted,
    subagents,
    contextDue: true,
    ownStateDue: true,
    compacted: true,
  };
}

/** A project's context is given on the first visit. `start` is where the conversation began. */
export function afterMove(injected: InjectionState, start: string, folder: string): InjectionState {
  const visited = [...new Set([...(injected.visited ?? []), injected.folder ?? start])];
  const contextDue = injected.contextDue || !visited.includes(folder);
  return { ...injected, folder, visited, contextDue, loaded: undefined, files: [], coveredFiles: [] };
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
