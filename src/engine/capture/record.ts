// The store's half of capture. Doing it twice stores nothing twice.

import { inTurn } from "../../model/in-turn.ts";
import { GLOBAL, type Namespace } from "../../model/namespace.ts";
import type { Recorded, Recording } from "../../model/recording.ts";
import type { Draft } from "../../model/remember.ts";
import { forWriting, namespaceNamed } from "../access/namespaces.ts";
import { authorOf, type Engine } from "../engine.ts";
import { unpurgedRecording } from "../erase/keep-out.ts";
import { queueCuration } from "../llm/queue.ts";
import { isSealed } from "../projects/rules.ts";
import { saveMany } from "../remember/save.ts";
import { keepSession } from "../sessions/hosted.ts";
import { retainedSince } from "../upkeep/retention.ts";
import { wasDiscarded } from "./discarded.ts";
import { ingest } from "./ingest.ts";
import { isRepeatedRule } from "./repeated.ts";
import { isItemFault, orSkip } from "./skipped.ts";

type Traced = Draft & Required<Pick<Draft, "at" | "category">>;

/** Whether this very telling is in the store already, or must stay out of it. */
async function isSettled(engine: Engine, namespace: Namespace | undefined, draft: Traced): Promise<boolean> {
  if (!namespace) return false;
  const reader = engine.store.read(namespace.id);
  const fromTurn = draft.sourceTurn ? await reader.memories.fromTurns([draft.sourceTurn]) : [];
  // An edit since then has changed the text, but not where it came from.
  const wordings = await inTurn(fromTurn, async ({ id }) =>
    (await reader.memories.revisions(id)).map(({ memory }) => memory),
  );
  const tellings = [...fromTurn, ...wordings.flat(), ...(await reader.memories.repeatsOf(draft.content))].flatMap(
    (memory) => [memory, ...memory.sources],
  );
  const isTold = tellings.some(({ content, session }) => content === draft.content && session === draft.session);
  return isTold || wasDiscarded(reader, draft);
}

async function saveNew(engine: Engine, name: string, drafts: Traced[]): Promise<Recorded["memories"]> {
  const namespace = await namespaceNamed(engine, name);
  const settled = await inTurn(drafts, (draft) => isSettled(engine, namespace, draft));
  const memories = drafts.filter((_, index) => !settled[index]);
  const { results } = await saveMany(engine, { namespace: name, memories });
  return results.flatMap(({ id, outcome }, index) => {
    const { category, content } = memories[index] as Traced;
    return outcome === "added" ? { id, namespace: name, category, content } : [];
  });
}

/** In one transaction if it can be, and otherwise each by itself. */
async function keep(engine: Engine, name: string, drafts: Traced[]): Promise<Recorded["memories"]> {
  if (drafts.length === 0) return [];
  return saveNew(engine, name, drafts).catch(async (error) => {
    if (!isItemFault(error)) throw error;
    return (await inTurn(drafts, (draft) => orSkip(engine, "memory", () => saveNew(engine, name, [draft])))).flat();
  });
}

export async function record(engine: Engine, given: Recording): Promise<Recorded> {
  const namespace = await forWriting(engine, given.namespace);
  const recording = await unpurgedRecording(engine, namespace, given);
  if (recording.sealed && !engine.remote && !namespace.sealed && namespace.name !== GLOBAL)
    await engine.store.write(namespace.id, authorOf(engine), (writer) => writer.namespace.update({ sealed: true }));
  const { id: session } = await keepSession(engine, namespace, recording, recording);
  const turns = recording.turns.filter(({ at }) => at >= retainedSince(engine));
  const { added } = await ingest(engine, { namespace: namespace.name, session, turns });
  const refs = recording.finds.flatMap(({ ref }) => ref ?? []);
  const sources = refs.length > 0 ? await engine.store.read(namespace.id).turns.byRefs(session, refs) : [];
  const mayLeave = !recording.sealed && !engine.rights.namespaces && !(await isSealed(engine, namespace));
  const [local, general]: [Traced[], Traced[]] = [[], []];
  for (const find of recording.finds) {
    const { ref, personal, ...fields } = find;
    const draft = {
      ...fields,
      agent: recording.host,
      session,
      sourceTurn: sources.find((turn) => turn.ref === ref)?.id,
    };
    (personal && mayLeave ? general : local).push(draft);
    if (personal || !mayLeave) continue;
    // The project keeps a repeated rule too, since it may correct an older one there.
    const ifRepeated = async (): Promise<Traced[]> =>
      (await isRepeatedRule(engine, namespace, find)) && !(await isSettled(engine, namespace, draft)) ? [draft] : [];
    general.push(...(await orSkip(engine, "memory", ifRepeated)));
  }
  const memories = [...(await keep(engine, namespace.name, local)), ...(await keep(engine, GLOBAL, general))];
  if (added > 0) await queueCuration(engine, namespace, session);
  return { session, turns: added, memories };
}
