// The handoff that a new session resumes from, without retracted statements, and the record of who loaded it.

import { newId } from "../../model/ids.ts";
import { GLOBAL, type Namespace, type NamespaceInput } from "../../model/namespace.ts";
import {
  type ContextInput,
  FILES_CHANGED,
  presentSession,
  type ResumeResult,
  type StoredSession,
  warns,
} from "../../model/session.ts";
import type { NamespaceReader, Place } from "../../store/store.ts";
import { ageInDays, localDay } from "../../text/dates.ts";
import { redact } from "../../text/redact.ts";
import { oneLine, sentencesOf, shorten } from "../../text/shorten.ts";
import { terms } from "../../text/terms.ts";
import { inTurn } from "../../util/async.ts";
import { isFromAnotherMachine, sessionAtWork } from "../core/active-sessions.ts";
import { otherAuthor } from "../core/audience.ts";
import { agentOf, type Engine } from "../core/engine.ts";
import { placeOf } from "../core/locate.ts";
import { target } from "../core/namespaces.ts";
import { framed, quoted } from "../search/envelope.ts";

const MOST_MEMORIES = 50;
/** A sentence repeats a memory when they share this much of the shorter one, and at least two terms. */
const SHARED = 0.5;
const ACTIVE_SESSIONS_SHOWN = 3;
const OPEN_HANDOFFS_SHOWN = 5;
/** Older handoffs must leave room for the last one. */
const GIST_BYTES = { lead: 120, work: 280 };
const SESSIONS_READ = 20;
const LEFT_WORK_DAYS = 3;

/** A drafted handoff quotes the conversation, and must not repeat what has since been corrected or forgotten. */
async function withoutRetracted({ memories }: NamespaceReader, session: StoredSession): Promise<StoredSession> {
  if (!session.trace?.drafted) return session;
  const filter = { session: session.id, statuses: ["superseded", "archived"] } as const;
  const retired = await memories.byIds((await memories.first(filter, "newest", MOST_MEMORIES)).map(({ id }) => id));
  if (retired.length === 0) return session;
  const termSets = retired.map(({ content }) => new Set(terms(content)));
  const stands = (sentence: string): boolean => {
    const own = [...new Set(terms(sentence.replace(/^[\w ]{1,20}: /, "")))];
    const isRepeat = (other: Set<string>): boolean =>
      own.filter((term) => other.has(term)).length >= Math.max(2, SHARED * Math.min(own.length, other.size));
    return sentence.startsWith(FILES_CHANGED) || !termSets.some(isRepeat);
  };
  const left = (text: string | null): string | null =>
    (text ?? "")
      .split("\n")
      .map((line) => sentencesOf(line).filter(stands).join(" "))
      .filter(Boolean)
      .join("\n") || null;
  return {
    ...session,
    intent: left(session.intent),
    summary: left(session.summary),
    workingState: left(session.workingState),
  };
}

/** A small budget can leave the handoff out. */
export function handoffIn({ handoff, text }: ResumeResult): string | null {
  return handoff && text.includes(handoff.id) ? handoff.id : null;
}

/** Not for a hook, whose answer may come too late to be heard. Capture reports the ones that were. */
export async function noteLoad(
  engine: Engine,
  namespace: Namespace | undefined,
  reader: Pick<ContextInput, "agent" | "session">,
  result: ResumeResult,
): Promise<void> {
  const { store, principal, hasDeadline, readOnly } = engine;
  if (!namespace || hasDeadline || readOnly) return;
  const records = store.read(namespace.id);
  const agent = agentOf(engine, reader.agent && (await redact(reader.agent)));
  const named = reader.session ? await records.sessions.byId(reader.session) : undefined;
  const session = named?.principal === principal ? named : (await sessionAtWork(engine, records))(agent);
  engine.queries.addLoad(namespace.id, {
    id: newId(),
    at: engine.clock().toISOString(),
    principal,
    agent: session?.agent ?? agent,
    session: session?.id ?? null,
    handoff: handoffIn(result),
  });
}

/** Our own words, then stored text. */
export interface Passage {
  label: string;
  text: string;
}

export interface WorkStatus extends Pick<ResumeResult, "handoff" | "active"> {
  passages: Passage[];
}

/** For the text: somebody else's session goes by their name as well as their agent's. */
function credited(engine: Engine, session: StoredSession): StoredSession {
  const author = otherAuthor(engine, session);
  return author && author !== session.agent ? { ...session, agent: `${author}'s ${session.agent}` } : session;
}

function whereabouts({ worktree, branch }: StoredSession, here: Place): string {
  const onBranch = branch
    ? ` on ${here.branch && branch !== here.branch ? "another branch, " : "branch "}${branch}`
    : "";
  return (
    onBranch + (here.worktree && worktree && worktree !== here.worktree ? `, in another worktree, ${worktree}` : "")
  );
}

function handoffPassages(session: StoredSession, here: Place): Passage[] {
  const { id, agent, status, endedAt, intent, summary, workingState } = session;
  const verb = status === "transferred" ? "handed over" : "ended";
  const name = session.handoffState === "open" ? `once done: tenax session clear ${id}` : `session ${id}`;
  const heading = `${agent} ${verb} on ${localDay(endedAt ?? session.startedAt)}${whereabouts(session, here)} (${name})`;
  return [
    { label: "## Last Session\n", text: heading },
    { label: "Intent: ", text: intent ?? "" },
    { label: "Summary: ", text: summary ?? "" },
    { label: "## Working State\n", text: workingState ?? "" },
  ];
}

/** A text that is too long keeps its warnings. */
function gistOf(text: string, bytes: number): string {
  if (Buffer.byteLength(text) <= bytes) return text;
  const sentences = sentencesOf(text).sort((a, b) => Number(warns(b)) - Number(warns(a)));
  return shorten(sentences.join(" "), bytes);
}

/** The working state is a passage of its own, so that a long summary cannot crowd it out. */
function openPassages(open: StoredSession[], here: Place): Passage[] {
  const rank = ({ branch, worktree, summary, workingState }: StoredSession): number =>
    2 * Number(warns(summary) || warns(workingState)) + Number(branch === here.branch || worktree === here.worktree);
  const shown = open.toSorted((a, b) => rank(b) - rank(a)).slice(0, OPEN_HANDOFFS_SHOWN);
  const more = open.length > shown.length ? `; ${open.length - shown.length} more: tenax session list --open` : "";
  const heading = `## Open Handoffs (once one is done: tenax session clear ID${more})\n`;
  return shown.flatMap((session, index) => {
    const { id, agent, startedAt, endedAt, summary, workingState } = session;
    const source = `${agent}, ${localDay(endedAt ?? startedAt)}${whereabouts(session, here)}, ${id}`;
    const label = `${index === 0 ? heading : ""}- [${quoted(source)}] `;
    const work = gistOf(workingState ?? summary ?? "", GIST_BYTES.work);
    if (!summary || !workingState) return [{ label, text: work }];
    return [
      { label, text: gistOf(summary, warns(summary) ? GIST_BYTES.work : GIST_BYTES.lead) },
      { label: "Left to do: ", text: work },
    ];
  });
}

function activePassage(session: StoredSession, handoff: StoredSession | undefined, here: Place): Passage {
  const pickedUp = handoff && session.parent === handoff.id ? ", and has picked up this handoff" : "";
  const intent = session.intent ? `: ${shorten(oneLine(session.intent), 200)}` : "";
  const text = `${session.agent} since ${localDay(session.startedAt)}${whereabouts(session, here)}${pickedUp}${intent}`;
  return { label: "Still active: ", text };
}

/** A host that is killed says nothing, so a session that has not ended may be either. */
function unendedPassages(session: StoredSession, where: string, now: Date): Passage[] {
  const { agent, intent, summary, workingState, trace } = session;
  const minutes = Math.round(ageInDays(trace?.seenAt ?? "", now) * 24 * 60);
  return [
    {
      label: "## Unfinished Session\n",
      text: `${agent} is still at work ${where}, or was cut off. Last seen ${minutes} min ago`,
    },
    { label: "Intent: ", text: intent ?? "" },
    { label: "So far: ", text: summary ?? "" },
    { label: "Open: ", text: workingState ?? "" },
  ];
}

function didWork({ trace, summary, workingState }: StoredSession): boolean {
  return trace?.drafted ? Boolean(workingState || summary?.includes(FILES_CHANGED)) : Boolean(summary ?? workingState);
}

/** A quick question since then must not hide the work that was left before it. */
async function workBefore(
  engine: Engine,
  reader: NamespaceReader,
  last: StoredSession | undefined,
): Promise<Passage[]> {
  if (!last?.trace?.drafted || didWork(last)) return [];
  const isRecent = ({ endedAt, branch }: StoredSession): boolean =>
    endedAt !== null && branch === last.branch && ageInDays(endedAt, new Date(last.startedAt)) <= LEFT_WORK_DAYS;
  const found = (await reader.sessions.latest(undefined, SESSIONS_READ)).find(
    (each) => isRecent(each) && didWork(each),
  );
  // An open one is shown anyway, and a closed one is no longer work to do.
  if (!found || found.handoffState) return [];
  const { agent, endedAt, intent, summary, workingState } = credited(engine, await withoutRetracted(reader, found));
  const text = [`${agent}, ${localDay(endedAt ?? "")}`, intent, summary, workingState].filter(Boolean).join("\n");
  return [{ label: "## Work Before That\n", text }];
}

/** Where the work on a project stands: the nearest handoff, and who else is still at it. */
async function workStatusOf(engine: Engine, namespace: Namespace | undefined, own?: string): Promise<WorkStatus> {
  if (!namespace) return { handoff: null, active: [], passages: [] };
  const reader = engine.store.read(namespace.id);
  const { sessions } = reader;
  const here = placeOf(engine);
  const nearest = await sessions.handoffFor(here);
  const last = nearest && (await withoutRetracted(reader, nearest));
  const others = (await sessions.latest("active", SESSIONS_READ)).filter(({ id }) => id !== own);
  // A hook opens a session before anything is asked in it.
  const begun = others.filter(({ trace, intent, summary }) => !trace || intent || summary);
  const active = await inTurn(begun.slice(0, ACTIVE_SESSIONS_SHOWN), (session) => withoutRetracted(reader, session));
  const recent = active.filter(({ trace }) => trace && trace.seenAt >= (last?.endedAt ?? ""));
  const foreign = await inTurn(recent, (session) => isFromAnotherMachine(reader, session));
  const ownUnended = recent.find(({ worktree }, index) => !foreign[index] && worktree === here.worktree);
  const unended = ownUnended ?? recent.find(({ branch }, index) => foreign[index] && branch === here.branch);
  const where = ownUnended ? "here" : "on another machine";
  const open = (await sessions.openHandoffs()).filter(({ id }) => id !== last?.id);
  const passages = [
    ...(unended ? unendedPassages(credited(engine, unended), where, engine.clock()) : []),
    ...(last ? handoffPassages(credited(engine, last), here) : []),
    ...openPassages(
      open.map((each) => credited(engine, each)),
      here,
    ),
    ...(await workBefore(engine, reader, last)),
    ...active.filter((each) => each !== unended).map((each) => activePassage(credited(engine, each), last, here)),
  ];
  return {
    handoff: last ? presentSession(namespace, last) : null,
    active: active.map((session) => presentSession(namespace, session)),
    passages: passages.filter(({ text }) => text),
  };
}

/** In a team's project, the user's private side of it may have the later handoff: from before they joined, or as a reader. */
export async function latestWorkStatus(
  engine: Engine,
  namespace: Namespace | undefined,
  own?: string,
): Promise<WorkStatus> {
  const status = await workStatusOf(engine, namespace, own);
  const side = namespace && engine.beside?.find(({ name }) => name !== GLOBAL);
  const other = side && (await workStatusOf(engine, side, own));
  return other && (other.handoff?.endedAt ?? "") > (status.handoff?.endedAt ?? "") ? other : status;
}

export async function resumeSession(engine: Engine, input: NamespaceInput): Promise<ResumeResult> {
  const { name, namespace } = await target(engine, input.namespace);
  const { passages, ...work } = await workStatusOf(engine, namespace);
  const result = {
    namespace: name,
    ...work,
    text: framed(passages.map(({ label, text }) => label + quoted(text))),
  };
  await noteLoad(engine, namespace, {}, result);
  return result;
}
