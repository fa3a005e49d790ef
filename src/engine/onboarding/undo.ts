// Takes back what `tenax init` brought in. Memories are archived. Turns are deleted, since their files still have them.
import { TenaxError } from "../../model/errors.ts";
import { isFromRepository, type StoredMemory } from "../../model/memory.ts";
import type { Namespace } from "../../model/namespace.ts";
import type { Onboarding, UndoneInit } from "../../model/onboarding.ts";
import type { NamespaceWriter } from "../../store/store.ts";
import { inTurn } from "../../util/async.ts";
import { authorOf, type Engine } from "../core/engine.ts";
import { repositoryOf } from "../core/locate.ts";
import { allNamespaces, target } from "../core/namespaces.ts";
import { changeWhere, pagesOf } from "../core/pages.ts";
import { asOperator } from "../maintenance/transfer/run.ts";
import { archiving, restoring } from "../write/edit.ts";
import { predecessorsOf, repeatOf } from "../write/revise.ts";

const TURNS_AT_ONCE = 500;

async function restore(engine: Engine, writer: NamespaceWriter, memory: StoredMemory): Promise<number> {
  if (await repeatOf(writer.memories, memory)) return 0;
  await restoring(engine.clock())(memory, writer);
  return 1;
}

/** Says how many memories came back. */
export async function restoreUndone(engine: Engine, project: Namespace): Promise<number> {
  const { onboardings } = await engine.localState();
  const { archived } = await onboardings.of(project.id);
  let restored = 0;
  for (const { id } of (await allNamespaces(engine)).filter((namespace) => archived[namespace.id]))
    await engine.store.write(id, authorOf(engine), async (writer) => {
      for (const memory of await writer.memories.byIds(archived[id] ?? []))
        if (memory.status === "archived") restored += await restore(engine, writer, memory);
    });
  await onboardings.change(project.id, () => ({ archived: {} }));
  return restored;
}

/** A conversation may have moved between projects. One that a hook has seen is no longer init's alone. */
async function sessionsOf(engine: Engine, namespaces: Namespace[], onboarding: Onboarding): Promise<Set<string>> {
  const { conversations } = await engine.localState();
  const ids = new Set(onboarding.sessions);
  for (const { host, key } of onboarding.conversations) {
    const conversation = await conversations.byKey(host, key);
    if (!conversation || conversation.given) continue;
    // So that the next run reads it from its start.
    await conversations.putProgress(conversation.id, null);
    for (const { id } of namespaces) {
      const session = await engine.store.read(id).sessions.ofHost(host, key);
      if (session) ids.add(session.id);
    }
  }
  return ids;
}

/** Says how many turns it deleted. */
async function emptySession({ sessions, turns }: NamespaceWriter, id: string): Promise<number> {
  const session = await sessions.byId(id);
  if (session?.trace?.drafted)
    await sessions.update({ ...session, intent: null, summary: null, workingState: null }, "updated");
  for (let deleted = 0; ; ) {
    const { length } = await turns.remove((await turns.from(id, 0, TURNS_AT_ONCE)).map((turn) => turn.id));
    if (length === 0) return deleted;
    deleted += length;
  }
}

export async function undoInit(caller: Engine): Promise<UndoneInit> {
  const root = repositoryOf(caller)?.worktree ?? caller.cwd;
  const engine = await asOperator(caller.with({ cwd: root }), "init --undo", undefined);
  const { onboardings } = await engine.localState();
  const { namespace: project } = await target(engine, undefined);
  const onboarding = project && (await onboardings.of(project.id));
  // An undo that was interrupted has left its list.
  if (!project || !onboarding || !(onboarding.root || Object.keys(onboarding.archived).length > 0))
    throw new TenaxError("invalid_state", "`tenax init` has not been run here, so there is nothing to undo.");

  const namespaces = await allNamespaces(engine);
  const sessions = await sessionsOf(engine, namespaces, onboarding);
  await onboardings.change(project.id, ({ archived }) => ({ root: null, archived: { [project.id]: [], ...archived } }));
  const result = { namespace: project.name, archived: 0, restored: 0, deletedTurns: 0 };
  for (const namespace of namespaces) {
    /** What someone has pinned or said again since is theirs. */
    const isBrought = (memory: StoredMemory): boolean =>
      !memory.pinned &&
      memory.principal === engine.principal &&
      [memory, ...memory.sources].every((telling) =>
        isFromRepository({ ...telling, sources: [] })
          ? namespace.id === project.id
          : sessions.has(telling.session ?? ""),
      );
    const restoreReplaced = async (writer: NamespaceWriter, id: string): Promise<void> => {
      for (const earlier of await predecessorsOf(writer.memories, id)) {
        if (isBrought(earlier)) await restoreReplaced(writer, earlier.id);
        else if (earlier.status === "superseded") result.restored += await restore(engine, writer, earlier);
      }
    };
    const [reader, ids] = [engine.store.read(namespace.id), [] as string[]];
    for await (const page of pagesOf(reader)) ids.push(...page.filter(isBrought).map(({ id }) => id));
    if (ids.length > 0) {
      await onboardings.change(project.id, ({ archived }) => ({
        archived: { ...archived, [namespace.id]: [...(archived[namespace.id] ?? []), ...ids] },
      }));
      result.archived += await changeWhere(engine, namespace, isBrought, async (memory, writer) => {
        await archiving(memory, writer);
        await restoreReplaced(writer, memory.id);
        return true;
      });
    }
    for (const id of (await inTurn(sessions, async (each) => (await reader.sessions.byId(each))?.id ?? [])).flat())
      result.deletedTurns += await engine.store.write(namespace.id, authorOf(engine), (writer) =>
        emptySession(writer, id),
      );
  }
  return result;
}
