// A written handoff stays open, and in the start block, until a session takes up its work or someone clears it.
import { TenaxError } from "../../model/errors.ts";
import {
  type ClearHandoffInput,
  FILES_CHANGED,
  isWritten,
  presentSession,
  type Session,
  type StoredSession,
} from "../../model/session.ts";
import type { SessionWriter } from "../../store/store.ts";
import { sentencesOf } from "../../text/shorten.ts";
import { terms } from "../../text/terms.ts";
import { authorOf, type Engine } from "../core/engine.ts";
import { findSession } from "../core/records.ts";

const LAST_REQUEST = /^Last request: (.*)$/m;
const CLOSED = { reason: "closed" } as const;

/** One term for each word, so that a file's name weighs no more than a verb. Chinese and Japanese go by their terms. */
function wordsOf(text: string): Set<string> {
  const words = text.toLowerCase().split(/\s+/);
  return new Set(words.flatMap((word) => terms(word).slice(0, /^[ -\u024f]*$/.test(word) ? 1 : undefined)));
}

function shareIn(words: ReadonlySet<string>, others: ReadonlySet<string>): number {
  return [...words].filter((word) => others.has(word)).length / words.size;
}

/** What it set out to do. An agent's closing words often repeat a warning that it only read, so they are left out. */
function aimsOf({ intent, summary, trace, handoffState }: StoredSession): string[] {
  if (trace?.drafted) return [intent, summary?.match(LAST_REQUEST)?.[1]].flatMap((text) => sentencesOf(text ?? ""));
  return [...sentencesOf(intent ?? ""), ...sentencesOf(summary ?? "").slice(0, handoffState ? undefined : 1)];
}

/** Whether the session was about every point that the handoff left. In doubt it was not, for a lost warning costs most. */
function addresses(session: StoredSession, handoff: StoredSession): boolean {
  // A newer handoff that repeats a point carries it on.
  const carried = session.handoffState ? sentencesOf(session.workingState ?? "") : [];
  // A session without a goal of its own inherits one, which is no evidence.
  const own = session.trace?.drafted && session.intent === handoff.intent ? { ...session, intent: null } : session;
  const aims = [...aimsOf(own), ...carried].map(wordsOf);
  const points = sentencesOf(handoff.workingState ?? handoff.summary ?? "").map(wordsOf);
  const isMet = (point: Set<string>): boolean => {
    const names = [...point].filter((word) => /[\d./]/.test(word));
    return aims.some(
      (aim) => shareIn(point, aim) > 0.5 && shareIn(aim, point) >= 0.5 && names.every((name) => aim.has(name)),
    );
  };
  const worded = points.filter(({ size }) => size > 0);
  return worded.length > 0 && worded.every(isMet);
}

function didWork(session: StoredSession): boolean {
  const { trace, summary } = session;
  return trace?.drafted ? trace.commands.length > 0 || Boolean(summary?.includes(FILES_CHANGED)) : isWritten(session);
}

/** Closes the handoffs whose work a finished session took up. `continued` is one that it was expressly told to go on with. */
export async function closeTakenUp(
  sessions: SessionWriter,
  session: StoredSession,
  continued: string | null,
): Promise<void> {
  if (session.status === "active" || !didWork(session)) return;
  for (const handoff of await sessions.openHandoffs()) {
    if (handoff.id === session.id || (handoff.endedAt ?? "") > (session.endedAt ?? "")) continue;
    const isUpdate = isWritten(session) && session.intent && session.intent === handoff.intent;
    if (handoff.id === continued || (isUpdate && session.branch === handoff.branch) || addresses(session, handoff))
      await sessions.update({ ...handoff, handoffState: "taken" }, "updated", CLOSED);
  }
}

export async function clearHandoff(engine: Engine, { id }: ClearHandoffInput): Promise<Session> {
  const { namespace, session } = await findSession(engine, id);
  return engine.store.write(namespace.id, authorOf(engine), async ({ sessions }) => {
    const current = (await sessions.byId(session.id)) as StoredSession;
    if (current.status === "active")
      throw new TenaxError("invalid_state", `Session ${current.id} is still active, and has left no handoff yet.`);
    if (current.handoffState !== "cleared")
      await sessions.update({ ...current, handoffState: "cleared" }, "updated", CLOSED);
    return presentSession(namespace, current);
  });
}
