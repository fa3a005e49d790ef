import { presentSession, type SessionChain, type SessionChainInput, type StoredSession } from "../../model/session.ts";
import type { SessionReader } from "../../store/store.ts";
import { allNamespaces, target } from "../access/namespaces.ts";
import type { Engine } from "../engine.ts";

/** With hooks every session continues the last, so a whole chain is a project's whole history. */
const EACH_WAY = 5;

async function forebearsOf(sessions: SessionReader, session: StoredSession): Promise<StoredSession[]> {
  const found: StoredSession[] = [];
  for (let { parent } = session; parent && found.length < EACH_WAY; ) {
    const earlier = await sessions.byId(parent);
    if (earlier) found.unshift(earlier);
    parent = earlier?.parent ?? null;
  }
  return found;
}

/** A memory outlives the session that it names, so one that is not there is no error. */
export async function sessionChain(engine: Engine, input: SessionChainInput): Promise<SessionChain> {
  const { namespace: own } = await target(engine, input.namespace);
  for (const namespace of [...(own ? [own] : []), ...(await allNamespaces(engine))]) {
    const { sessions, turns } = engine.store.read(namespace.id);
    const session = await sessions.byId(input.session);
    const hasTranscript = (await turns.from(input.session, 0, 1)).length > 0;
    if (!session && !hasTranscript) continue;
    const present = (each: StoredSession) => presentSession(namespace, each);
    return {
      namespace: namespace.name,
      session: session ? present(session) : null,
      hasTranscript,
      before: session ? (await forebearsOf(sessions, session)).map(present) : [],
      after: session ? (await sessions.continuing(session.id, EACH_WAY)).reverse().map(present) : [],
    };
  }
  return { namespace: null, session: null, hasTranscript: false, before: [], after: [] };
}
