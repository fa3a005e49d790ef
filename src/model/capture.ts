// Capture's state for a conversation, what it sends to a store, and its operations' inputs and results.
import * as z from "zod/mini";
import { lazy } from "../util/lazy.ts";
import { Write } from "./change.ts";
import { type Edit, HOSTS, type Message, type Watermark } from "./conversation.ts";
import * as field from "./fields.ts";
import { LIMITS } from "./limits.ts";
import { ORIGINS } from "./memory.ts";
import { PROJECT_MODES } from "./namespace.ts";
import type { Load } from "./session.ts";

/** Marks a memory that was an entry of another system's profile. */
export const PROFILE_TAG = "profile";

/**
 * Why capture runs: another session wants to know how far this one got, the agent has stopped, its host has ended the
 * session, or it has been silent for so long that it counts as ended.
 */
export type Occasion = "look" | "stop" | "end" | "silence";

/** What the hooks have put into one model's context window. */
export interface Given {
  memories: string[];
  /** The cases that were given when a command failed. */
  fixes: string[];
  /** The files whose memories were given. */
  coveredFiles?: string[];
  /** Without the start block. */
  tokens: number;
}

/** What the hooks have put into a conversation. */
export interface InjectionState extends Given {
  /** Tenax's own id for the session. */
  session?: string;
  /** A folder of the project that the person last spoke in, once they have left the first. */
  folder?: string;
  /** A folder of each project that they have spoken in and left. */
  visited?: string[];
  /** The latest sub-agents, each of which has a context window of its own. */
  subagents?: (Given & { id: string })[];
  /** The sub-agent that is running, in a host whose events do not say so. */
  delegatedTo?: string;
  /** The files in play, the latest last. */
  files: string[];
  contextDue: boolean;
  /** The start may have woken the daemon, whose sync then brings a newer handoff before the first prompt. */
  mayPrecedeSync?: boolean;
  /** The start block that is due follows a compaction, and so leads with the session's own state. */
  ownStateDue?: boolean;
  /** When it last had the context, and whose handoff that had. */
  loaded?: Pick<Load, "at" | "handoff">;
  compacted: boolean;
  /** Hashes of what was redacted from the conversation, by which a repeat of it is known. */
  redacted?: number[];
}

/** A command that failed and has not passed since, with what was done about it. */
export interface Failure {
  command: string;
  folder?: string;
  error: string;
  /** The user has turned to something else since. */
  setAside?: boolean;
  edits: Edit[];
  commands: string[];
  /** The files that had been changed before it first failed. */
  earlier: string[];
}

/** A message of the user's, and what the agent has done since. */
export interface Exchange {
  /** Undefined for a mere follow-up, such as "yes". */
  text?: string;
  /** The request that such a follow-up lets the agent go ahead with. */
  agreedTo?: string;
  acted?: boolean;
  /** The gist of the agent's latest message, its full size, and the open items of its checklist. */
  reply?: string;
  replyBytes?: number;
  unchecked?: string[];
}

/** A conversation's state so far, of bounded size. */
export interface SessionState {
  startedAt?: string;
  seenAt?: string;
  goal?: string;
  /** The exchange that is under way, and whether the agent has the last word in it. */
  exchange?: Exchange;
  answered?: boolean;
  /** Of the latest finished exchange that was work. */
  request?: string;
  reply?: string;
  unchecked?: string[];
  /** The work before that, and what was said after it. */
  earlier?: { request?: string; reply?: string }[];
  asides?: string[];
  /** What the user typed, to be given back after a compaction. */
  instructions?: string[];
  /** Hashes of the user's latest messages, by which capture knows which hook events it has seen in the transcript. */
  heard?: string[];
  files: string[];
  failures: Failure[];
  todos: string[];
  tasks?: { id: string; subject: string; isOpen: boolean }[];
  commands: string[];
}

/** A conversation's work in one project. */
export interface Visit {
  /** A folder of that project. Undefined for the one that it began in. */
  folder?: string;
  /** The name of the project that it was captured into. */
  project?: string;
  trail: SessionState;
  /** The last few messages, which the next ones may refer to. */
  recent: (Message & { ref: string })[];
}

/** How far a conversation has been captured, and its work in the project that it is in now. */
export interface Progress extends Visit {
  watermark?: Watermark;
  /** False until a step has been read from its transcript. Until then the hooks' events are used instead. */
  hasTranscript?: boolean;
  /** The refs of the turns that came from the hooks, which the transcript may yet repeat. */
  stoodIn?: string[];
  /** Its work in the projects that it has left. */
  left?: Visit[];
}

export const CurateInput = lazy(() =>
  z.strictObject({
    namespace: field.optional("The project to capture into. Default: the one that the agent worked in", field.name()),
    path: field.optional("A transcript of any host", field.text(LIMITS.pathBytes)),
    auto: field.optional("Every transcript on this machine", z.boolean()),
    dryRun: field.optional("Say what would be kept, and change nothing", z.boolean()),
    resetWatermark: field.optional("Read from the start again. Nothing is stored twice", z.boolean()),
  }),
);
export type CurateInput = z.output<typeof CurateInput>;

export const Curation = lazy(() =>
  z.object({
    /** The conversations that had something new. */
    conversations: z.number(),
    turns: z.number(),
    /** How many memories were new. `memories` lists the first thousand. */
    added: z.number(),
    memories: z.array(
      z.object({ id: z.nullable(z.string()), namespace: z.string(), category: z.string(), content: z.string() }),
    ),
    skipped: z.array(z.object({ path: z.string(), reason: z.string() })),
  }),
);
export type Curation = z.output<typeof Curation>;

export const FoundProjects = lazy(() =>
  z.object({
    projects: z.array(
      z.object({
        folder: z.string(),
        hosts: z.array(z.enum(HOSTS)),
        conversations: z.number(),
        mode: z.enum(PROJECT_MODES),
      }),
    ),
  }),
);
export type FoundProjects = z.output<typeof FoundProjects>;

export const ListTranscriptsInput = lazy(() =>
  z.strictObject({
    namespace: field.namespace(),
    allProjects: field.optional("Of every project that is not sealed", z.boolean()),
    limit: field.withDefault("How many, the latest first", field.count(1, LIMITS.results), 20),
    offset: field.optional("How many to skip", field.count(0, LIMITS.skipped)),
  }),
);
export type ListTranscriptsInput = z.output<typeof ListTranscriptsInput>;

export const TranscriptList = lazy(() =>
  z.object({
    transcripts: z.array(
      z.object({
        session: z.string(),
        namespace: z.string(),
        agent: z.nullable(z.string()),
        intent: z.nullable(z.string()),
        turns: z.number(),
        firstAt: z.string(),
        lastAt: z.string(),
      }),
    ),
  }),
);
export type TranscriptList = z.output<typeof TranscriptList>;

export const ReadTranscriptInput = lazy(() =>
  z.strictObject({
    namespace: field.namespace(),
    session: field.about("The session's id", field.name()),
    offset: field.withDefault("The position to start at", field.count(0, 2 ** 31 - 1), 0),
    around: field.optional("A turn's id. If the transcript has it, the page starts just before it", field.name()),
    limit: field.withDefault("How many turns", field.count(1, LIMITS.results), 100),
  }),
);
export type ReadTranscriptInput = z.output<typeof ReadTranscriptInput>;

export const TurnPage = lazy(() =>
  z.object({
    turns: z.array(
      z.object({
        id: z.string(),
        position: z.number(),
        ref: z.string(),
        speaker: z.nullable(z.string()),
        at: z.string(),
        content: z.string(),
      }),
    ),
    nextOffset: z.nullable(z.number()),
    /** Where the transcript starts, which is not 0 once its first turns are deleted. */
    firstOffset: z.number(),
  }),
);
export type TurnPage = z.output<typeof TurnPage>;

export const Recording = lazy(() => {
  const instant = z.iso.datetime({ precision: 3, error: "must be a time such as 2026-03-01T10:00:00.000Z" });
  const prose = z.nullable(field.note(LIMITS.memoryBytes));
  const turn = z.strictObject({
    ref: field.name(),
    speaker: field.name(),
    content: field.text(LIMITS.turnBytes),
    at: instant,
  });
  const candidate = z.strictObject({
    content: field.text(LIMITS.memoryBytes),
    category: field.name(),
    origin: z.enum(ORIGINS),
    at: instant,
    ref: field.optional("The turn that it came from", field.name()),
    files: z.optional(field.list(field.text(LIMITS.pathBytes), LIMITS.labels)),
    personal: field.optional("The person said that it holds in every project", z.boolean()),
    confidence: z.optional(field.score()),
    tentative: field.optional(
      "To be kept only if the person has also said it in another session, or if it corrects a memory",
      z.boolean(),
    ),
    onlyAsCorrection: field.optional("It is tentative, and saying it again is not enough", z.boolean()),
  });
  return z.strictObject({
    namespace: field.namespace(),
    host: z.enum(HOSTS),
    key: field.about("The host's id for the conversation", field.name()),
    isOver: z.boolean(),
    ending: field.optional("What ended it, where its hooks saw that", z.enum(["host", "silence"])),
    loaded: field.optional(
      "When a hook last gave it the context, and whose handoff that had",
      z.strictObject({ at: instant, handoff: z.nullable(field.ulid()) }),
    ),
    sealed: field.optional("A rule seals the folder that the agent worked in", z.boolean()),
    startedAt: z.optional(instant),
    seenAt: z.optional(instant),
    branch: field.optional("Of a past session. One that is under way is on the caller's", field.note(LIMITS.pathBytes)),
    handoff: z.optional(z.strictObject({ intent: prose, summary: prose, workingState: prose })),
    commands: z.optional(field.list(field.note(LIMITS.pathBytes), LIMITS.labels)),
    lackedModel: field.optional("Some text was classified without the embedding model", z.boolean()),
    turns: field.list(turn, LIMITS.bulkItems),
    finds: field.list(candidate, LIMITS.bulkItems),
  });
});
export type Recording = z.output<typeof Recording>;

export const Recorded = lazy(() =>
  z.object({
    session: z.string(),
    /** How many were new. */
    turns: z.number(),
    memories: z.array(z.object({ id: z.string(), namespace: z.string(), category: z.string(), content: z.string() })),
  }),
);
export type Recorded = z.output<typeof Recorded>;

const evidence = () =>
  z.array(
    z.object({ text: z.string(), at: z.string(), session: z.nullable(z.string()), turn: z.nullable(z.string()) }),
  );

export const ProfileInput = lazy(() =>
  z.strictObject({
    allProjects: field.optional("Also the preferences of other projects that are not sealed", z.boolean()),
  }),
);
export type ProfileInput = z.output<typeof ProfileInput>;

export const Profile = lazy(() =>
  z.object({
    preferences: z.array(
      z.object({
        id: z.string(),
        /** Where it holds: "global", or a project's name. */
        category: z.string(),
        description: z.string(),
        confidence: z.number(),
        /** How often it was told, counted up to 21. */
        frequency: z.number(),
        evidence: evidence(),
        lastUpdated: z.string(),
      }),
    ),
    /** What recurs in the user's sessions. The frequency counts sessions. */
    patterns: z.array(
      z.object({
        id: z.string(),
        category: z.string(),
        description: z.string(),
        frequency: z.number(),
        lastSeen: z.string(),
        evidence: evidence(),
      }),
    ),
    workflows: z.array(
      z.object({
        id: z.string(),
        description: z.string(),
        steps: z.array(z.string()),
        frequency: z.number(),
        evidence: evidence(),
      }),
    ),
    /** What happened to the preferences, the latest first. */
    history: z.array(z.object({ at: z.string(), action: z.string(), id: z.string(), description: z.string() })),
    /** The lists that were cut short. */
    truncated: z.array(z.enum(["preferences", "patterns", "workflows", "history"])),
    /** Rises with each change to a preference. */
    version: z.number(),
    lastAnalyzed: z.nullable(z.string()),
  }),
);
export type Profile = z.output<typeof Profile>;

export const RemoveFromProfileInput = lazy(() =>
  z.strictObject({ id: field.about("The id of a preference, pattern or workflow", field.name()) }),
);
export type RemoveFromProfileInput = z.output<typeof RemoveFromProfileInput>;

export const RemovedFromProfile = lazy(() =>
  z.object({
    description: z.string(),
    /** The input for `undo`. */
    undo: Write,
  }),
);
export type RemovedFromProfile = z.output<typeof RemovedFromProfile>;
