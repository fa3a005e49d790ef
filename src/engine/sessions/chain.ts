// Links each session to the one before it.
//
// Only a parent that a caller named, or that a hook handed over, is stored: it counts as taking up that handoff. Any
// other link is worked out when it is read, so it holds however late a transcript is curated or synced, and after a purge.
import type { Namespace } from "../../model/namespace.ts";
import {
  presentSession,
  type Session,
  type SessionChain,
  type SessionChainInput,
  type StoredSession,
} from "../../model/session.ts";
import type { SessionReader, SessionSpan } from "../../store/store.ts";
import { inTurn } from "../../util/async.ts";
import type { Engine } from "../core/engine.ts";
import { allNamespaces, target } from "../core/namespaces.ts";

/** Every session continues the last, so a whole chain is a project's whole history. */
const EACH_WAY = 5;

type Parents = ReadonlyMap<string, string>;

/** The latest of those that it may continue, from its own worktree if there is one. `ended` has the latest last. */
function nearestOf(ended: readonly SessionSpan[], { id, principal, worktree }: SessionSpan): string | undefined {
  const mayContinue = (other: SessionSpan): boolean =>
    other.parent !== id && (other.principal === principal || other.isHandedOver);
  // One from another machine has no worktree.
  const isHere = (other: SessionSpan): boolean => !worktree || !other.worktree || other.worktree === worktree;
  return (ended.findLast((other) => isHere(other) && mayContinue(other)) ?? ended.findLast(mayContinue))?.id;
}

/**
 * Each session's parent, in the order that they started. As with a handoff, its own branch comes first. Sessions that
 * overlap do not continue each other.
 */
async function parentsIn(sessions: SessionReader): Promise<Parents> {
  const spans = await sessions.spans();
  const visible = new Set(spans.map(({ id }) => id));
  const parents = new Map<string, string>();
  const ended: SessionSpan[] = [];
  const endedOn = new Map<string | null, SessionSpan[]>();
  // The next to end is last.
  const running: { span: SessionSpan; endedAt: string }[] = [];
  for (const span of spans) {
    const { id, parent, branch, startedAt, endedAt } = span;
    const over = running.splice(running.findLastIndex((each) => each.endedAt > startedAt) + 1);
    for (const { span: other } of over.reverse()) {
      ended.push(other);
      if (!endedOn.has(other.branch)) endedOn.set(other.branch, []);
      endedOn.get(other.branch)?.push(other);
    }
    const previous =
      parent && visible.has(parent) ? parent : (nearestOf(endedOn.get(branch) ?? [], span) ?? nearestOf(ended, span));
    if (previous) parents.set(id, previous);
    if (endedAt && span.hasContent)
      running.splice(running.findLastIndex((each) => each.endedAt > endedAt) + 1, 0, { span, endedAt });
  }
  return parents;
}

function presentWith(parents: Parents | undefined, namespace: Namespace, session: StoredSession): Session {
  return presentSession(namespace, { ...session, parent: parents?.get(session.id) ?? session.parent });
}

/** Gives each session that has no stored parent the one before it. */
export async function presentLinked(
  { store }: Engine,
  namespace: Namespace,
  sessions: readonly StoredSession[],
): Promise<Session[]> {
  const parents = sessions.some(({ parent }) => !parent)
    ? await parentsIn(store.read(namespace.id).sessions)
    : undefined;
  return sessions.map((session) => presentWith(parents, namespace, session));
}

function ancestorsOf(id: string, parents: Parents): string[] {
  // A set, since imported sessions could name each other.
  const line = new Set([id]);
  for (let parent = parents.get(id); parent && !line.has(parent) && line.size <= EACH_WAY; parent = parents.get(parent))
    line.add(parent);
  return [...line].slice(1).reverse();
}

/** A memory outlives the session that it names, so one that is not there is no error. */
export async function sessionChain(engine: Engine, input: SessionChainInput): Promise<SessionChain> {
  const { namespace: own } = await target(engine, input.namespace);
  for (const namespace of [...(own ? [own] : []), ...(await allNamespaces(engine))]) {
    const { sessions, turns } = engine.store.read(namespace.id);
    const session = await sessions.byId(input.session);
    const hasTranscript = (await turns.from(input.session, 0, 1)).length > 0;
    if (!session && !hasTranscript) continue;
    const found = { namespace: namespace.name, hasTranscript };
    if (!session) return { ...found, session: null, before: [], after: [] };
    const parents = await parentsIn(sessions);
    const load = async (ids: string[]): Promise<Session[]> =>
      (await inTurn(ids, (id) => sessions.byId(id))).flatMap((each) =>
        each ? presentWith(parents, namespace, each) : [],
      );
    const before = ancestorsOf(session.id, parents);
    const after = [...parents.keys()].filter((id) => parents.get(id) === session.id && id !== session.id);
    return {
      ...found,
      session: presentWith(parents, namespace, session),
      before: await load(before),
      after: await load(after.filter((id) => !before.includes(id)).slice(-EACH_WAY)),
    };
  }
  return { namespace: null, session: null, hasTranscript: false, before: [], after: [] };
}
