// Starts, updates, ends and lists sessions.
import { TenaxError } from "../../model/errors.ts";
import { newId } from "../../model/ids.ts";
import type { Namespace } from "../../model/namespace.ts";
import {
  type EndActiveSessionInput,
  type EndActiveSessionResult,
  type EndSessionInput,
  type HandoffInput,
  isWritten,
  type ListSessionsInput,
  leavesWork,
  type Session,
  type SessionList,
  type StartSessionInput,
  type StoredSession,
} from "../../model/session.ts";
import type { NamespaceReader, NamespaceWriter } from "../../store/store.ts";
import { oneLine, shorten } from "../../text/shorten.ts";
import { activeSessionsHere } from "../core/active-sessions.ts";
import { agentOf, authorOf, type Engine } from "../core/engine.ts";
import { placeOf } from "../core/locate.ts";
import { forReading, forWriting, target } from "../core/namespaces.ts";
import { findSession } from "../core/records.ts";
import { presentLinked } from "./chain.ts";
import { closeTakenUp } from "./handoffs.ts";

const MEMORIES_IN_SUMMARY = 5;

type Ending = Omit<EndSessionInput, "id">;

const orNull = (text: string | undefined): string | null => text?.trim() || null;

async function present(engine: Engine, namespace: Namespace, session: StoredSession): Promise<Session> {
  return (await presentLinked(engine, namespace, [session]))[0] as Session;
}

export async function newSession(engine: Engine, { agent, intent, parent }: StartSessionInput): Promise<StoredSession> {
  return {
    id: newId(),
    agent: agentOf(engine, agent) ?? agent,
    principal: engine.principal,
    status: "active",
    intent: orNull(intent),
    summary: null,
    workingState: null,
    ...placeOf(engine),
    parent: parent ? (await findSession(engine, parent)).session.id : null,
    hostSession: null,
    trace: null,
    ending: "pending",
    handoffState: null,
    startedAt: engine.clock().toISOString(),
    endedAt: null,
  };
}

/** A hook links each session to the last handoff, whatever it is about. Any other stored parent was named on purpose. */
const namedParentOf = ({ trace, parent }: StoredSession): string | null => (trace ? null : parent);

async function finish(
  engine: Engine,
  { sessions }: NamespaceWriter,
  session: StoredSession,
  ending: Ending,
  continued = namedParentOf(session),
): Promise<StoredSession> {
  const { worktree, branch } = placeOf(engine);
  const isWorded = Boolean(orNull(ending.summary) ?? orNull(ending.workingState));
  const ended: StoredSession = {
    ...session,
    status: ending.status,
    ending: session.ending === "pending" ? "agent" : session.ending,
    // What capture has drafted stands until someone gives their own words.
    ...(isWorded && { summary: orNull(ending.summary), workingState: orNull(ending.workingState) }),
    trace: session.trace && { ...session.trace, drafted: !isWorded },
    // Work often starts on the default branch, and is handed over on the one that it made.
    branch: worktree === session.worktree ? (branch ?? session.branch) : session.branch,
    endedAt: engine.clock().toISOString(),
  };
  if (isWritten(ended) && (ending.open ?? leavesWork(ended))) ended.handoffState = "open";
  await sessions.update(ended, "ended", isWritten(ended) ? { reason: "handoff" } : undefined);
  await closeTakenUp(sessions, ended, continued);
  return ended;
}

async function summarise({ memories }: NamespaceReader, { id, intent }: StoredSession): Promise<string> {
  const filter = { session: id, statuses: ["active"] } as const;
  const best = await memories.first(filter, "importance", MEMORIES_IN_SUMMARY);
  const saved = (await memories.byIds(best.map((rank) => rank.id))).map(({ content }) =>
    shorten(oneLine(content), 200),
  );
  const goal = intent ? [`Worked on: ${intent}`] : [];
  const list = saved.length > 0 ? [`Saved ${await memories.count(filter)}:`, ...saved.map((line) => `- ${line}`)] : [];
  // Empty when there is nothing to tell, so that the session does not take the place of a real handoff.
  return [...goal, ...list].join("\n");
}

export async function startSession(engine: Engine, input: StartSessionInput): Promise<Session> {
  const session = await newSession(engine, input);
  const namespace = await forWriting(engine, input.namespace);
  await engine.store.write(namespace.id, authorOf(engine, input.agent), ({ sessions }) => sessions.add(session));
  return present(engine, namespace, session);
}

export async function endSession(engine: Engine, { id, ...ending }: EndSessionInput): Promise<Session> {
  const { namespace, session } = await findSession(engine, id);
  if (session.principal !== engine.principal)
    throw new TenaxError("forbidden", "Only whoever started a session may end it.");
  const ended = await engine.store.write(namespace.id, authorOf(engine, session.agent), async (writer) => {
    const current = (await writer.sessions.byId(session.id)) as StoredSession;
    if (current.status === "active") return finish(engine, writer, current, ending);
    throw new TenaxError(
      "invalid_state",
      `Session ${current.id} has ended already. Use \`tenax handoff\` to leave a new note.`,
    );
  });
  return present(engine, namespace, ended);
}

export async function endActiveSession(engine: Engine, input: EndActiveSessionInput): Promise<EndActiveSessionResult> {
  const { namespace } = await target(engine, input.namespace);
  if (!namespace) return { session: null };
  const ended = await engine.store.write(namespace.id, authorOf(engine, input.agent), async (writer) => {
    const [session] = await activeSessionsHere(engine, writer, input.agent);
    if (!session) return null;
    const summary = orNull(input.summary) ?? (input.autoSummary ? await summarise(writer, session) : undefined);
    return finish(engine, writer, session, { ...input, summary });
  });
  return { session: ended && (await present(engine, namespace, ended)) };
}

/** Ends the agent's session as transferred. An agent that never started one gets one for the purpose. */
export async function handoff(engine: Engine, input: HandoffInput): Promise<Session> {
  const fresh = await newSession(engine, { ...input, parent: input.parent ?? input.follows });
  const namespace = await forWriting(engine, input.namespace);
  const ended = await engine.store.write(namespace.id, authorOf(engine, input.agent), async (writer) => {
    const [active] = await activeSessionsHere(engine, writer, input.agent);
    if (!active) await writer.sessions.add(fresh);
    const session = active
      ? { ...active, intent: active.intent ?? fresh.intent, parent: active.parent ?? fresh.parent }
      : { ...fresh, ending: "handoff" as const };
    const continued = input.parent ? fresh.parent : active && namedParentOf(active);
    return finish(engine, writer, session, { ...input, status: "transferred" }, continued ?? null);
  });
  return present(engine, namespace, ended);
}

export async function listSessions(
  engine: Engine,
  { status, open, limit, offset = 0, ...selection }: ListSessionsInput,
): Promise<SessionList> {
  const { namespaces } = await forReading(engine, { ...selection, includeGlobal: selection.allProjects ?? false });
  const sessions: Session[] = [];
  for (const namespace of namespaces) {
    const { sessions: stored } = engine.store.read(namespace.id);
    const latest = open
      ? (await stored.openHandoffs()).filter((session) => !status || session.status === status)
      : await stored.latest(status, offset + limit);
    sessions.push(...(await presentLinked(engine, namespace, latest)));
  }
  return {
    sessions: sessions.sort((a, b) => Date.parse(b.startedAt) - Date.parse(a.startedAt)).slice(offset, offset + limit),
  };
}
