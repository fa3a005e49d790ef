// Hands what capture has read to its store. For a server it is spooled first, so an outage loses nothing.
import { messageOf, TenaxError } from "../../model/errors.ts";
import type { Recorded, Recording } from "../../model/recording.ts";
import type { Parcel } from "../../store/journal/outbox.ts";
import { toIso } from "../../text/dates.ts";
import { record } from "../capture/record.ts";
import { noteSkipped, type Skip } from "../capture/skipped.ts";
import type { Engine } from "../engine.ts";
import { repositoryOf, survivingFolder } from "../projects/locate.ts";
import { destinationOf, routed, teamOf } from "./server.ts";

const RETRY_MS = { outage: 10_000, refusal: 3_600_000 };

export const recordAnywhere = routed("recordConversation", record);

export type Delivered = Pick<Recorded, "turns" | "memories">;

/** What is wrong with one parcel holds up no other. */
function isAboutParcel(error: unknown): boolean {
  return error instanceof TenaxError && ["invalid_input", "limit_exceeded"].includes(error.code);
}

/** In order for each folder, so that a later handoff is never overwritten by an earlier one. `atOnce` ignores the waits. */
export async function sendOutbox(engine: Engine, atOnce = false): Promise<Delivered> {
  const { outbox } = await engine.journal();
  const delivered: Delivered = { turns: 0, memories: [] };
  const heldUp = new Set<string>();
  const send = async ({ id, ...parcel }: Parcel): Promise<void> => {
    const recording = await outbox.contentsOf(id);
    if (!recording) return;
    const { turns, memories } = await recordAnywhere({ ...engine, cwd: survivingFolder(parcel) }, recording);
    await outbox.remove(id);
    delivered.turns += turns;
    delivered.memories.push(...memories);
  };
  for (const parcel of await outbox.waiting()) {
    const [now, due] = [engine.clock().getTime(), Date.parse(parcel.dueAt)];
    if (parcel.destination !== destinationOf(engine) || heldUp.has(parcel.cwd)) continue;
    if (due > now && !atOnce) {
      if (due - now <= RETRY_MS.outage) heldUp.add(parcel.cwd);
      continue;
    }
    await send(parcel).catch((error) => {
      if (!isAboutParcel(error)) heldUp.add(parcel.cwd);
      return outbox.postpone(
        parcel.id,
        toIso(now + RETRY_MS[isAboutParcel(error) ? "refusal" : "outage"]),
        messageOf(error),
      );
    });
  }
  return delivered;
}

export async function deliver(
  engine: Engine,
  { skipped = [], ...recording }: Recording & { skipped?: Skip[] },
): Promise<Delivered> {
  for (const skip of skipped) await noteSkipped(engine, skip);
  if (!(await teamOf(engine, recording.namespace))) return recordAnywhere(engine, recording);
  const parcel = {
    cwd: engine.cwd,
    repository: repositoryOf(engine)?.path ?? null,
    destination: destinationOf(engine),
    dueAt: engine.clock().toISOString(),
  };
  await (await engine.journal()).outbox.add(parcel, recording);
  return sendOutbox(engine);
}
