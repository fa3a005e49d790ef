// Capture that is due waits in the local state. Any process may do it, and a lease keeps two off one conversation.
import { setTimeout } from "node:timers/promises";
import { messageOf } from "../../model/errors.ts";
import { isRunning } from "../../providers/system/lock.ts";
import type { Conversation } from "../../store/local/conversations.ts";
import { toIso } from "../../text/dates.ts";
import { redact } from "../../text/redact.ts";
import { isPaused } from "../core/automation.ts";
import type { Engine } from "../core/engine.ts";
import { destinationOf } from "../core/team.ts";
import { addUp, type Captured, type CaptureOptions, capture } from "./capture.ts";
import { sendOutbox } from "./outbox.ts";

const LEASE_MS = 5 * 60_000;
const RETRY = { firstMs: 5000, most: 8 };
const POLL_MS = 20;

function isLeased({ clock }: Engine, { worker, leasedUntil }: Conversation): boolean {
  return worker !== null && (leasedUntil ?? "") > clock().toISOString() && isRunning(worker);
}

/** Undefined when another worker has it. A failure is noted for `doctor`, tried again later, and thrown. */
export async function captureLeased(
  engine: Engine,
  seen: Conversation,
  options: Partial<CaptureOptions> & { fromStart?: boolean } = {},
): Promise<Captured | undefined> {
  const { conversations, activity } = await engine.localState();
  const later = (milliseconds: number): string => toIso(engine.clock().getTime() + milliseconds);
  const job = isLeased(engine, seen) ? undefined : await conversations.lease(seen, process.pid, later(LEASE_MS));
  if (!job) return undefined;
  let held = job;
  const onBatch = async (): Promise<void> => {
    held = (await conversations.lease(held, process.pid, later(LEASE_MS))) ?? held;
    await options.onBatch?.();
  };
  try {
    const occasion = job.live ? (job.dueAt && job.occasion) || "look" : "end";
    const progress = options.fromStart ? null : job.progress;
    const captured = await capture(engine, { ...job, progress }, { ...options, occasion, onBatch });
    await conversations.release(job, 0, null);
    const { turns, added: memories } = captured;
    await activity.noteHost(job.host, {
      error: null,
      ...(turns + memories > 0 && { capturedAt: later(0), turns, memories }),
    });
    return captured;
  } catch (error) {
    // Past the last retry nothing is lost either: the watermark stays, and the next hook asks again.
    await conversations.release(
      job,
      job.failures + 1,
      job.failures < RETRY.most ? later(RETRY.firstMs * 3 ** job.failures) : null,
    );
    await activity.noteHost(job.host, { error: await redact(messageOf(error)) });
    throw error;
  }
}

async function due(engine: Engine): Promise<Conversation[]> {
  const now = engine.clock().toISOString();
  const queued = await (await engine.localState()).conversations.queued();
  const isHere = ({ cwd }: Conversation): number => Number(cwd === engine.cwd);
  return queued
    .filter(({ dueAt, destination }) => (dueAt as string) <= now && destination === destinationOf(engine))
    .sort((a, b) => isHere(b) - isHere(a));
}

/** Does what is due and that nobody else is at, the caller's own folder first. */
export async function workQueue(engine: Engine, signal?: AbortSignal): Promise<Captured & { conversations: number }> {
  const total = { conversations: 0, turns: 0, added: 0, memories: [] };
  const onBatch = async (): Promise<void> => signal?.throwIfAborted();
  if (!(await isPaused(engine))) await sendOutbox(engine);
  while (!signal?.aborted) {
    const next = (await due(engine)).find((conversation) => !isLeased(engine, conversation));
    if (!next || (await isPaused(engine))) break;
    const captured = await captureLeased(engine, next, { onBatch }).catch((error) =>
      engine.notify(`Capture failed: ${messageOf(error)}`),
    );
    if (captured) addUp(total, captured);
    total.conversations += Number(Boolean(captured?.turns));
  }
  return total;
}

/** Ends the sessions that have long been silent, since a host that dies says nothing. With `look`, asks after the others. */
export async function queueSilent(engine: Engine, look?: (conversation: Conversation) => boolean): Promise<void> {
  const { conversations } = await engine.localState();
  const now = engine.clock();
  const silentSince = toIso(now.getTime() - engine.config.tuning.capture.idleMinutes * 60_000);
  for (const conversation of await conversations.live()) {
    if (conversation.seenAt < silentSince) await conversations.queue(conversation.id, "silence", now.toISOString());
    else if (look?.(conversation)) await conversations.queue(conversation.id, "look", now.toISOString());
  }
}

/** Resolves when nothing is due, whoever does the work, or at the deadline. The work goes on past it. */
export async function catchUp(engine: Engine, deadline: number): Promise<void> {
  workQueue(engine).catch(() => {});
  while (Date.now() < deadline && (await due(engine)).length > 0) await setTimeout(POLL_MS);
}
