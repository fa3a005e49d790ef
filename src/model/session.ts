// Sessions, their turns and handoffs, and the context that a session starts with.
import * as z from "zod/mini";
import { lazy } from "../util/lazy.ts";
import * as field from "./fields.ts";
import { LIMITS } from "./limits.ts";
import { Memory } from "./memory.ts";
import { includeGlobalField, type Namespace } from "./namespace.ts";

export const SESSION_STATUSES = ["active", "ended", "transferred"] as const;

/** One message of a conversation. */
export interface Turn {
  id: string;
  session: string;
  /** Its place in the session, from 0. */
  position: number;
  ref: string;
  speaker: string | null;
  content: string;
  at: string;
  principal: string;
  createdAt: string;
}

export const IngestInput = lazy(() =>
  z.strictObject({
    namespace: field.namespace(),
    session: field.about("The conversation that the turns belong to", field.name()),
    turns: field.list(
      z.strictObject({
        ref: field.optional(
          "Identifies the turn in its session. Default: from its text",
          z.union([field.name(), z.number()], "must be a short text or a number"),
        ),
        speaker: field.optional("Who said it", field.name()),
        role: field.optional("In place of speaker, as chat messages have it", field.name()),
        content: field.text(LIMITS.turnBytes),
        at: field.optional("When it was said. Default: now", field.time()),
      }),
      LIMITS.bulkItems,
    ),
  }),
);
export type IngestInput = z.output<typeof IngestInput>;

export const IngestResult = lazy(() => z.object({ added: z.number(), ignored: z.number() }));
export type IngestResult = z.output<typeof IngestResult>;

export type SessionStatus = (typeof SESSION_STATUSES)[number];

export const Session = lazy(() =>
  z.object({
    id: z.string(),
    namespace: z.string(),
    agent: z.string(),
    principal: z.string(),
    status: z.enum(SESSION_STATUSES),
    intent: z.nullable(z.string()),
    summary: z.nullable(z.string()),
    workingState: z.nullable(z.string()),
    worktree: z.nullable(z.string()),
    branch: z.nullable(z.string()),
    /** The session that it continues: the one that was named, or else the nearest that had ended when it began. */
    parent: z.nullable(z.string()),
    /** The id that the agent itself has for it. */
    hostSession: z.nullable(z.string()),
    startedAt: z.string(),
    endedAt: z.nullable(z.string()),
  }),
);
export type Session = z.output<typeof Session>;

/** Starts the line of a drafted summary that lists the files. */
export const FILES_CHANGED = "Files changed: ";

/** What capture has seen of a session. */
export interface Trace {
  seenAt: string;
  /** The kinds of command that passed in it, in order, such as "pnpm test". */
  commands: string[];
  /** True while its summary is one that capture drafted, which can be rewritten without losing anyone's words. */
  drafted: boolean;
}

/**
 * What ended a session: nothing yet, the agent's own call, its host, or Tenax after a silence. "handoff" is an agent's
 * call that had to open the session too.
 */
export const ENDINGS = ["pending", "agent", "handoff", "host", "silence"] as const;
export type Ending = (typeof ENDINGS)[number];

/** An active session that has shown no sign of life for so long counts as abandoned. */
export const ORPHANED_AFTER_HOURS = 12;

/** An open handoff stays in the start block until a later session has taken up its work, or someone has cleared it. */
export const HANDOFF_STATES = ["open", "taken", "cleared"] as const;

export type StoredSession = Omit<Session, "namespace"> & {
  trace: Trace | null;
  /** Null when Tenax did not observe the session: it was imported, or read from a transcript afterwards. */
  ending: Ending | null;
  /** Null when nobody wrote down anything that is left to do. */
  handoffState: (typeof HANDOFF_STATES)[number] | null;
};

export function presentSession({ name }: Namespace, stored: StoredSession): Session {
  const { id, trace, ending, handoffState, ...session } = stored;
  return { id, namespace: name, ...session };
}

const AUTO_SUMMARY = /^(?:Worked on: .*$|(?:Worked on: .*\n)?Saved \d+:\n- )/;
const WARNING = /\b(?:do not|don['’]t|never|must|until|not yet|todo)\b/i;

export const warns = (text: string | null): boolean => WARNING.test(text ?? "");

/** Whether a person or an agent wrote its handoff. A generated one only repeats turns or memories. */
export function isWritten({ status, trace, summary, workingState }: StoredSession): boolean {
  if (status === "active" || trace?.drafted) return false;
  return Boolean(workingState || (summary && !AUTO_SUMMARY.test(summary)));
}

export function leavesWork(session: StoredSession): boolean {
  const { status, summary, workingState } = session;
  return isWritten(session) && (status === "transferred" || workingState !== null || warns(summary));
}

/** Search treats a written handoff as a turn of its session, under the session's own id. */
export function handoffTurn(session: StoredSession): Turn | undefined {
  if (!isWritten(session)) return undefined;
  const { id, agent, principal, intent, summary, workingState, handoffState } = session;
  const at = session.endedAt ?? session.startedAt;
  const label = handoffState === "taken" || handoffState === "cleared" ? "Closed handoff" : "Handoff";
  const content = `${label}: ${[intent, summary, workingState].filter(Boolean).join("\n")}`;
  // Real turns count from 0, and more may follow.
  return { id, session: id, position: -1, ref: "handoff", speaker: agent, content, at, principal, createdAt: at };
}

/** One time that the context was read. */
export interface Load {
  id: string;
  at: string;
  principal: string;
  agent: string | null;
  /** Null when the reader had none yet, or several. */
  session: string | null;
  /** The session whose handoff it had. */
  handoff: string | null;
}

const prose = () => field.note(LIMITS.memoryBytes);
const intent = () => field.optional("What the session sets out to do", prose());
const parent = () => field.optional("The id of the session that this one continues", field.name());
const workingState = () => field.optional("What is unfinished, and the next step", prose());

const endingFields = () => ({
  summary: field.optional("What was done", prose()),
  workingState: workingState(),
  status: field.withDefault('"transferred" hands the work to another agent', z.enum(["ended", "transferred"]), "ended"),
});

export const StartSessionInput = lazy(() =>
  z.strictObject({
    namespace: field.namespace(),
    agent: field.about("The agent that works in the session", field.name()),
    intent: intent(),
    parent: parent(),
  }),
);
export type StartSessionInput = z.output<typeof StartSessionInput>;

export const EndSessionInput = lazy(() =>
  z.strictObject({
    id: field.about("The session's id", field.name()),
    ...endingFields(),
    open: field.optional("Keep it in the start block until it is taken up. Default: if it leaves work", z.boolean()),
  }),
);
export type EndSessionInput = z.output<typeof EndSessionInput>;

export const EndActiveSessionInput = lazy(() =>
  z.strictObject({
    namespace: field.namespace(),
    agent: field.optional("End only this agent's session", field.name()),
    autoSummary: field.optional("Without a summary, write one from the intent and what was saved", z.boolean()),
    ...endingFields(),
  }),
);
export type EndActiveSessionInput = z.output<typeof EndActiveSessionInput>;

export const EndActiveSessionResult = lazy(() => z.object({ session: z.nullable(Session) }));
export type EndActiveSessionResult = z.output<typeof EndActiveSessionResult>;

export const HandoffInput = lazy(() =>
  z.strictObject({
    namespace: field.namespace(),
    agent: field.about("The agent that hands the work over", field.name()),
    summary: field.about("What was done", field.text(LIMITS.memoryBytes)),
    workingState: workingState(),
    intent: intent(),
    parent: parent(),
    follows: field.optional("Like parent, for a handoff that the agent only read. That one stays open", field.name()),
  }),
);
export type HandoffInput = z.output<typeof HandoffInput>;

export const ClearHandoffInput = lazy(() =>
  z.strictObject({ id: field.about("The id of the session that left it", field.name()) }),
);
export type ClearHandoffInput = z.output<typeof ClearHandoffInput>;

export const ListSessionsInput = lazy(() =>
  z.strictObject({
    namespace: field.namespace(),
    allProjects: field.optional("List the sessions of every project that is not sealed", z.boolean()),
    status: field.optional("Only sessions with this status", z.enum(SESSION_STATUSES)),
    open: field.optional("Only those whose handoff nobody has taken up or cleared", z.boolean()),
    limit: field.withDefault("How many sessions", field.count(1, LIMITS.results), 5),
    offset: field.optional("How many to skip", field.count(0, LIMITS.skipped)),
  }),
);
export type ListSessionsInput = z.output<typeof ListSessionsInput>;

export const SessionList = lazy(() => z.object({ sessions: z.array(Session) }));
export type SessionList = z.output<typeof SessionList>;

export const SessionChainInput = lazy(() =>
  z.strictObject({
    namespace: field.optional("Where to look first", field.name()),
    session: field.about("The session's id", field.name()),
  }),
);
export type SessionChainInput = z.output<typeof SessionChainInput>;

export const SessionChain = lazy(() =>
  z.object({
    /** Where it is. Null when there is neither a session nor a transcript of that id. */
    namespace: z.nullable(z.string()),
    /** Null for a conversation that was stored without one. */
    session: z.nullable(Session),
    hasTranscript: z.boolean(),
    /** Its nearest ancestors in the chain of handoffs, the oldest first. */
    before: z.array(Session),
    /** The latest sessions that continued from it, the oldest first. */
    after: z.array(Session),
  }),
);
export type SessionChain = z.output<typeof SessionChain>;

const handoffFields = () => ({
  namespace: z.string(),
  /** The finished session to continue from. */
  handoff: z.nullable(Session),
  /** Sessions that are still running. They are never given as the handoff. */
  active: z.array(Session),
  text: z.string(),
});

export const ResumeResult = lazy(() => z.object(handoffFields()));
export type ResumeResult = z.output<typeof ResumeResult>;

export const ContextInput = lazy(() =>
  z.strictObject({
    namespace: field.namespace(),
    includeGlobal: includeGlobalField(),
    budget: field.optional(
      "The most tokens to return. Default: 2000, or 500 for a cheatsheet",
      field.count(1, LIMITS.budgetTokens),
    ),
    session: field.optional("The caller's own session, which it need not be told of", field.name()),
    agent: field.optional("The agent that reads it, whose session it then counts for", field.name()),
    ...field.alreadyKnown(),
    rulesOnly: field.optional("Only the standing rules, as for a sub-agent", z.boolean()),
    cheatsheet: field.optional("Only the handoff and the five strongest memories", z.boolean()),
  }),
);
export type ContextInput = z.output<typeof ContextInput>;

export const ContextResult = lazy(() =>
  z.object({
    ...handoffFields(),
    tokens: z.number(),
    memories: z.array(z.extend(Memory, { disputed: z.boolean(), isRule: z.optional(z.boolean()) })),
  }),
);
export type ContextResult = z.output<typeof ContextResult>;
