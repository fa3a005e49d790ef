import type { Namespace, NamespaceInput } from "../../model/namespace.ts";
import type { ResumeResult, Session } from "../../model/session.ts";
import type { Place } from "../../store/store.ts";
import { localDay } from "../../text/dates.ts";
import { oneLine, shorten } from "../../text/shorten.ts";
import { target } from "../access/namespaces.ts";
import type { Engine } from "../engine.ts";
import { placeOf } from "../projects/locate.ts";
import { framed, quoted } from "../recall/envelope.ts";
import { presentSession } from "./sessions.ts";

const ACTIVE_SESSIONS_SHOWN = 3;

/** Our own words, then stored text. */
export interface Passage {
  label: string;
  text: string;
}

export interface Standing extends Pick<ResumeResult, "handoff" | "active"> {
  passages: Passage[];
}

function whereabouts({ worktree, branch }: Session, here: Place): string {
  const onBranch = branch
    ? ` on ${here.branch && branch !== here.branch ? "another branch, " : "branch "}${branch}`
    : "";
  return (
    onBranch + (here.worktree && worktree && worktree !== here.worktree ? `, in another worktree, ${worktree}` : "")
  );
}

function handoffPassages(session: Session, here: Place): Passage[] {
  const { id, agent, status, endedAt, intent, summary, workingState } = session;
  const verb = status === "transferred" ? "handed over" : "ended";
  const heading = `${agent} ${verb} on ${localDay(endedAt ?? session.startedAt)}${whereabouts(session, here)} (session ${id})`;
  return [
    { label: "## Last Session\n", text: heading },
    { label: "Intent: ", text: intent ?? "" },
    { label: "Summary: ", text: summary ?? "" },
    { label: "## Working State\n", text: workingState ?? "" },
  ].filter(({ text }) => text);
}

function activePassage(session: Session, handoff: Session | null, here: Place): Passage {
  const pickedUp = handoff && session.parent === handoff.id ? ", and has picked up this handoff" : "";
  const intent = session.intent ? `: ${shorten(oneLine(session.intent), 200)}` : "";
  const text = `${session.agent} since ${localDay(session.startedAt)}${whereabouts(session, here)}${pickedUp}${intent}`;
  return { label: "Still active: ", text };
}

/** Where the work on a project stands: the nearest handoff, and who is still at it. */
export async function standingOf(engine: Engine, namespace: Namespace | undefined): Promise<Standing> {
  if (!namespace) return { handoff: null, active: [], passages: [] };
  const { sessions } = engine.store.read(namespace.id);
  const here = placeOf(engine);
  const last = await sessions.handoffFor(here);
  const handoff = last ? presentSession(namespace, last) : null;
  const active = (await sessions.latest("active", ACTIVE_SESSIONS_SHOWN)).map((session) =>
    presentSession(namespace, session),
  );
  const passages = [
    ...(handoff ? handoffPassages(handoff, here) : []),
    ...active.map((each) => activePassage(each, handoff, here)),
  ];
  return { handoff, active, passages };
}

export async function resumeSession(engine: Engine, input: NamespaceInput): Promise<ResumeResult> {
  const { name, namespace } = await target(engine, input.namespace);
  const { passages, ...standing } = await standingOf(engine, namespace);
  return { namespace: name, ...standing, text: framed(passages.map(({ label, text }) => label + quoted(text))) };
}
