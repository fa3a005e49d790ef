// Sends recordings to the team's server, and queues them while it cannot be reached. A recording is queued before it is
// sent, so an outage loses nothing.

import type { WhoAmI } from "../../model/access.ts";
import type { Recorded, Recording } from "../../model/capture.ts";
import { messageOf, TenaxError } from "../../model/errors.ts";
import type { Check } from "../../model/repair.ts";
import type { OutboxMessage } from "../../store/local/outbox.ts";
import { toIso } from "../../text/dates.ts";
import type { Engine } from "../core/engine.ts";
import { repositoryOf, survivingFolder } from "../core/locate.ts";
import { destinationOf, teamOf } from "../core/team.ts";
import { noteSkipped, type Skip } from "./skipped.ts";

const RETRY_MS = { outage: 10_000, refusal: 3_600_000 };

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
    const { turns, memories } = await engine
      .with({ cwd: survivingFolder(message) })
      .call("recordConversation", recording);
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

/** A recording that is refused is halved until it fits, or until the turn or memory at fault is alone and is skipped. */
async function recordInParts(engine: Engine, recording: Recording): Promise<Delivered> {
  try {
    return await engine.call("recordConversation", recording);
  } catch (error) {
    if (!isAboutMessage(error)) throw error;
    // This throws if the fault is in the session's own fields, and then nothing is skipped.
    await engine.call("recordConversation", { ...recording, turns: [], finds: [] });
    const { turns, finds } = recording;
    if (turns.length + finds.length <= 1) {
      await noteSkipped(engine, { item: turns.length > 0 ? "message" : "memory", error });
      return { turns: 0, memories: [] };
    }
    // Turns go first, since a memory refers to its turn.
    const half = Math.floor((turns.length + finds.length) / 2);
    const cut = Math.max(0, half - turns.length);
    const first = await recordInParts(engine, {
      ...recording,
      turns: turns.slice(0, half),
      finds: finds.slice(0, cut),
    });
    const rest = await recordInParts(engine, { ...recording, turns: turns.slice(half), finds: finds.slice(cut) });
    return { turns: first.turns + rest.turns, memories: [...first.memories, ...rest.memories] };
  }
}

export async function deliver(
  engine: Engine,
  { skipped = [], ...recording }: Recording & { skipped?: Skip[] },
): Promise<Delivered> {
  for (const skip of skipped) await noteSkipped(engine, skip);
  if (!(await teamOf(engine, recording.namespace))) return recordInParts(engine, recording);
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
