// Sends recordings to the team's server, and queues them while it cannot be reached. For a server it is spooled first,
// so an outage loses nothing.

import type { WhoAmI } from "../../model/access.ts";
import type { Recorded, Recording } from "../../model/capture.ts";
import { messageOf, TenaxError } from "../../model/errors.ts";
import type { Check } from "../../model/repair.ts";
import type { OutboxMessage } from "../../store/local/outbox.ts";
import { toIso } from "../../text/dates.ts";
import type { Engine } from "../core/engine.ts";
import { repositoryOf, survivingFolder } from "../core/locate.ts";
import { destinationOf, teamOf } from "../core/team.ts";
import { record } from "./record.ts";
import { routed } from "./routed.ts";
import { noteSkipped, type Skip } from "./skipped.ts";

const RETRY_MS = { outage: 10_000, refusal: 3_600_000 };

export const recordAnywhere = routed("recordConversation", record);

export type Delivered = Pick<Recorded, "turns" | "memories">;

/** What is wrong with one message holds up no other. */
function isAboutMessage(error: unknown): boolean {
  return error instanceof TenaxError && ["invalid_input", "limit_exceeded"].includes(error.code);
}

/** In order for each folder, so that a later handoff is never overwritten by an earlier one. `atOnce` ignores the waits. */
export async function sendOutbox(engine: Engine, atOnce = false): Promise<Delivered> {
  const { outbox } = await engine.localState();
  const delivered: Delivered = { turns: 0, memories: [] };
  const heldUp = new Set<string>();
  const send = async ({ id, ...message }: OutboxMessage): Promise<void> => {
    const recording = await outbox.contentsOf(id);
    if (!recording) return;
    const { turns, memories } = await recordAnywhere({ ...engine, cwd: survivingFolder(message) }, recording);
    await outbox.remove(id);
    delivered.turns += turns;
    delivered.memories.push(...memories);
  };
  for (const message of await outbox.waiting()) {
    const [now, due] = [engine.clock().getTime(), Date.parse(message.dueAt)];
    if (message.destination !== destinationOf(engine) || heldUp.has(message.cwd)) continue;
    if (due > now && !atOnce) {
      if (due - now <= RETRY_MS.outage) heldUp.add(message.cwd);
      continue;
    }
    await send(message).catch((error) => {
      if (!isAboutMessage(error)) heldUp.add(message.cwd);
      return outbox.postpone(
        message.id,
        toIso(now + RETRY_MS[isAboutMessage(error) ? "refusal" : "outage"]),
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
  const message = {
    cwd: engine.cwd,
    repository: repositoryOf(engine)?.path ?? null,
    destination: destinationOf(engine),
    dueAt: engine.clock().toISOString(),
  };
  await (await engine.localState()).outbox.add(message, recording);
  return sendOutbox(engine);
}

export async function checkServer(engine: Engine): Promise<Check[]> {
  const team = await teamOf(engine);
  if (!team) return [];
  return team.call<WhoAmI>("whoAmI", {}).then(
    ({ principal }) => [
      { name: "server", status: "ok", detail: `this folder's memory is on ${team.url}, as ${principal}` },
    ],
    (error) => [{ name: "server", status: "error", detail: messageOf(error) }],
  );
}

/** Undefined when nothing waits. */
export async function outboxTrouble(engine: Engine): Promise<string | undefined> {
  const waiting = await (await engine.localState()).outbox.waiting();
  const error = waiting.find((message) => message.error)?.error;
  return error
    ? `${waiting.length} pieces of capture wait for the server, and are kept until it takes them. ${error}`
    : undefined;
}

export async function checkOutbox(engine: Engine): Promise<Check[]> {
  const detail = await outboxTrouble(engine);
  return detail ? [{ name: "outbox", status: "reduced", detail }] : [];
}
