// Removing a whole namespace: what deleting and purging it have in common.
import { LOCAL_PRINCIPAL } from "../../../model/access.ts";
import type { Namespace } from "../../../model/namespace.ts";
import type { NamespaceWriter } from "../../../store/store.ts";
import { authorOf, type Engine } from "../../core/engine.ts";
import { clearMachine, localStateEraser } from "./local-state.ts";
import { addTombstones, linesOf, tombstoneTextsOf } from "./sweep.ts";

/** The local state and the log are about this machine's user, whose conversations nobody else's purge may touch. */
export const concernsMachine = ({ remote }: Engine, { owner }: Namespace): boolean =>
  !remote || owner === LOCAL_PRINCIPAL;

export async function tombstoneEverything(writer: NamespaceWriter, namespace: Namespace): Promise<void> {
  const eraser = await writer.eraser();
  await eraser.markAllIds();
  for await (const page of eraser.memories(true))
    await addTombstones(writer, namespace, "memory", page.flatMap(tombstoneTextsOf));
  for await (const page of eraser.turns(true))
    await addTombstones(
      writer,
      namespace,
      "talk",
      page.map(({ content }) => content),
    );
  for await (const page of eraser.sessions(true)) await addTombstones(writer, namespace, "talk", page.flatMap(linesOf));
}

/** `first` runs in the same transaction. */
export async function removeNamespace(
  engine: Engine,
  namespace: Namespace,
  first: (writer: NamespaceWriter) => Promise<void>,
): Promise<void> {
  await engine.queries.flush();
  const hostSessions: string[] = [];
  await engine.store.write(namespace.id, authorOf(engine), async (writer) => {
    await first(writer);
    const eraser = await writer.eraser();
    // The local state may know the project by an earlier name.
    for await (const page of eraser.sessions(true))
      hostSessions.push(...page.flatMap(({ hostSession }) => hostSession ?? []));
    await eraser.voidCopies();
    await writer.namespace.remove();
  });
  await engine.embeddings.caches.catchUp();
  await (await localStateEraser(engine))?.removeNamespace(namespace.id);
  if (concernsMachine(engine, namespace))
    await clearMachine(engine, { names: [namespace.name], isWhole: true, hostSessions, ids: [], texts: [] });
}
