// What this machine keeps beside the store: the local state, the log, and this process's caches.
import { existsSync, rmSync } from "node:fs";
import type { Progress, Visit } from "../../../model/capture.ts";
import type { Traces } from "../../../model/erase.ts";
import { localStatePath, sharedCacheFolder } from "../../../providers/system/environment.ts";
import { dropLogLines } from "../../../providers/system/log.ts";
import type { ConversationState, LocalStateEraser } from "../../../store/local/eraser.ts";
import { Quotes } from "../../../text/quotes.ts";
import { terms } from "../../../text/terms.ts";
import { stringsIn } from "../../../util/json.ts";
import { emptySessionState } from "../../capture/session-state.ts";
import type { Engine } from "../../core/engine.ts";
import { echoesOf, handoffWithout, isDistinctive } from "../../write/purged.ts";

export interface LocalTraces extends Traces {
  /** The names of the namespaces that were purged from, or with `isWhole` purged. */
  names: string[];
  isWhole: boolean;
  vanishedTerms?: ReadonlySet<string>;
}

/** Undefined on a machine that has no local state. */
export async function localStateEraser(engine: Engine): Promise<LocalStateEraser | undefined> {
  return existsSync(localStatePath(engine.config.home)) ? (await engine.localState()).eraser() : undefined;
}

/** Drops each text and each item of a list that holds purged words, whichever field it is in. */
function stateWithout<State extends object>(state: State, holds: (value: unknown) => boolean): State {
  const left = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.filter((item) => !holds(item));
    if (typeof value === "object" && value !== null) return stateWithout(value, holds);
    return holds(value) ? undefined : value;
  };
  return Object.fromEntries(Object.entries(state).map(([name, value]) => [name, left(value)])) as State;
}

/** Only how far it was read stays, so that none of its text comes back. */
function emptied({ watermark, hasTranscript }: Progress): Progress {
  return { watermark, hasTranscript, trail: emptySessionState(), recent: [] };
}

/** They are made again from the repositories' files, without those that hold a purged text. */
export async function dropSharedCaches({ config, embeddings, notify }: Engine): Promise<void> {
  const folder = sharedCacheFolder(config.home);
  await embeddings.caches.closeIdleStores();
  try {
    rmSync(folder, { recursive: true, force: true });
  } catch {
    // Windows keeps a file that another process has open.
    notify(`${folder} is in use, and may hold the text of a shared file. Delete it in a minute.`);
  }
}

export async function clearMachine(engine: Engine, remains: LocalTraces): Promise<void> {
  const { names, isWhole, texts, hostSessions, vanishedTerms } = remains;
  const ids = new Set(remains.ids);
  const [echoes, short] = [echoesOf(texts), new Quotes(texts.filter((text) => !isDistinctive(text)))];
  const quotes = (text: string): boolean =>
    echoes.areIn(text) || short.foundIn(text).some(({ standsAlone }) => standsAlone);
  const holds = (value: unknown): boolean => stringsIn(value).some(quotes);
  /** Diagnostic text is cheap to lose, so one purged term is enough to remove it. */
  const mayReveal = (text: string): boolean => quotes(text) || terms(text).some((term) => vanishedTerms?.has(term));
  // A failure's message does not say which namespace it is about.
  const mayTell = (message: string): boolean => isWhole || mayReveal(message);
  dropLogLines(engine.config.home, mayTell);
  await dropSharedCaches(engine);
  const eraser = await localStateEraser(engine);
  if (!eraser) return;

  // A server puts the person's name before the host's id.
  const gone = new Set(hostSessions.flatMap((id) => [id, id.slice(id.indexOf(":") + 1)]));
  if (isWhole)
    for (const { key, projects } of await eraser.conversations())
      if (projects.some((project) => names.includes(project))) gone.add(key);
  const cleared = <Each extends Visit>(visit: Each): Each => ({
    ...visit,
    trail: stateWithout(visit.trail, holds),
    recent: visit.recent.filter(({ content }) => !holds(content)),
  });
  const censored = ({ key, given, progress }: ConversationState): ConversationState => {
    if (gone.has(key)) return { key, given: null, progress: progress && emptied(progress) };
    return { key, given, progress: progress && { ...cleared(progress), left: progress.left?.map(cleared) } };
  };
  await eraser.rewriteConversations(censored, (key, step) => gone.has(key) || holds(step));
  await eraser.removeInjections(
    ({ key, namespace, text, memories }) =>
      gone.has(key) || names.includes(namespace) || memories.some(({ id }) => ids.has(id)) || mayReveal(text),
  );
  if (isWhole) for (const name of names) await eraser.removeHookCounts(name);
  await eraser.rewriteOutbox((recording) => {
    if (gone.has(recording.key) || (isWhole && names.includes(recording.namespace ?? ""))) return undefined;
    return {
      ...recording,
      turns: recording.turns.filter(({ content }) => !holds(content)),
      finds: recording.finds.filter(({ content }) => !holds(content)),
      handoff: handoffWithout(recording.handoff, holds),
    };
  });
  await eraser.blankErrors(mayTell);
}
