// The sessions that hooks and capture keep for a host's conversations.
import { isDeepStrictEqual } from "node:util";
import { LOCAL_PRINCIPAL } from "../../model/access.ts";
import type { Recording } from "../../model/capture.ts";
import type { ConversationKey } from "../../model/conversation.ts";
import { derivedId } from "../../model/ids.ts";
import type { Namespace } from "../../model/namespace.ts";
import type { StoredSession } from "../../model/session.ts";
import type { NamespaceWriter } from "../../store/store.ts";
import { isSmallTalk } from "../../text/small-talk.ts";
import { authorOf, type Engine } from "../core/engine.ts";
import { placeOf } from "../core/locate.ts";
import { closeTakenUp } from "./handoffs.ts";
import { newSession } from "./sessions.ts";

type SessionNews = Pick<
  Recording,
  "isOver" | "ending" | "loaded" | "startedAt" | "seenAt" | "branch" | "handoff" | "commands"
> &
  Partial<Pick<Recording, "turns">>;

const TURNS_READ = 200;

function updated(session: StoredSession, news: SessionNews, branch: string | null): StoredSession {
  const { isOver, handoff, seenAt = session.trace?.seenAt ?? session.startedAt } = news;
  const { drafted = true, commands = [] } = session.trace ?? {};
  const trace = { drafted, seenAt, commands: news.commands ?? commands };
  const seenEnding = session.status === "active" ? null : session.ending;
  // Someone has ended it in their own words, which stand.
  if (!drafted) return { ...session, intent: session.intent ?? handoff?.intent ?? null, trace };
  return {
    ...session,
    ...handoff,
    branch,
    trace,
    // A cleared draft comes back once its conversation goes on.
    handoffState: isOver ? session.handoffState : null,
    status: isOver ? "ended" : "active",
    endedAt: isOver ? seenAt : null,
    ending: isOver ? (news.ending ?? seenEnding) : "pending",
  };
}

/** Every later capture tells of it again, and its id makes that one load. */
async function keepLoad({ usage }: NamespaceWriter, session: StoredSession, { loaded }: SessionNews): Promise<void> {
  const { id, principal, agent } = session;
  if (loaded) await usage.logLoad({ id: derivedId(id, loaded.at), ...loaded, principal, agent, session: id });
}

/** Whether the user said no more than "continue". "Fix the typo" is too short to be a goal too, but is other work. */
async function onlyWentOn({ turns }: NamespaceWriter, { id }: StoredSession, news: SessionNews): Promise<boolean> {
  const all = [...(await turns.from(id, 0, TURNS_READ)), ...(news.turns ?? [])];
  const said = all.filter(({ speaker }) => speaker === "user");
  return said.length > 0 && said.every(({ content }) => isSmallTalk(content));
}

/** Opens the conversation's session, or opens it again, or brings it up to date. */
export async function keepSession(
  engine: Engine,
  namespace: Namespace,
  { host, key }: ConversationKey,
  news: SessionNews,
): Promise<StoredSession> {
  const fresh = await newSession(engine, { agent: host });
  const hostSession = engine.principal === LOCAL_PRINCIPAL ? key : `${engine.principal}:${key}`;
  const place = placeOf(engine);
  return engine.store.write(namespace.id, authorOf(engine, host), async (writer) => {
    const { sessions } = writer;
    const known = await sessions.ofHost(fresh.agent, hostSession);
    const branch = (news.isOver ? (known?.branch ?? news.branch) : undefined) || place.branch;
    if (known) {
      // One that only says "continue" has the goal of the session that it picked up.
      const inherits =
        news.handoff?.summary && !news.handoff.intent && (await onlyWentOn(writer, known, news)) && known.parent;
      const intent = inherits ? (await sessions.byId(inherits))?.intent : undefined;
      const session = { ...updated(known, news, branch), ...(intent && { intent }) };
      const action = known.status === "active" && session.status !== "active" ? "ended" : "updated";
      if (!isDeepStrictEqual(session, known)) {
        await sessions.update(session, action);
        if (session.trace?.drafted) await closeTakenUp(sessions, session, inherits || null);
      }
      await keepLoad(writer, session, news);
      return session;
    }
    const parent = news.isOver ? null : ((await sessions.handoffFor(place))?.id ?? null);
    const startedAt = news.startedAt ?? fresh.startedAt;
    const session = updated({ ...fresh, hostSession, parent, startedAt }, news, branch);
    await sessions.add(session);
    await closeTakenUp(sessions, session, null);
    await keepLoad(writer, session, news);
    return session;
  });
}
