// The types of the sample data, which covers four months. Times are in days before now.
import type { HostName, TranscriptEvent } from "../../model/conversation.ts";
import type { FeedbackKind } from "../../model/learning.ts";
import type { Input } from "../../operations/client.ts";

export interface Extras extends Partial<Input<"save">> {
  /** What other notes call it. */
  key?: string;
  /** Links to earlier notes, by their keys. */
  links?: [type: NonNullable<Input<"relate">["type"]>, key: string][];
  /** What agents said of it on later occasions. */
  feedback?: FeedbackKind[];
  /** How often it was fetched since. */
  uses?: number;
}

export type Note = [daysAgo: number, category: string, content: string, extras?: Extras];

export interface Exchange {
  prompt: string;
  events?: TranscriptEvent[];
  reply: string;
}

export interface Talk {
  daysAgo: number;
  host: HostName;
  exchanges: Exchange[];
  /** It ends by handing the work to the next talk of its project. */
  handsOver?: { summary: string; workingState: string };
  isRunning?: boolean;
}

export interface SampleProject {
  name: string;
  description?: string;
  stack?: string[];
  /** Its checkout's files as the notes knew them, and what has become of some since. Null is deleted. */
  files?: Record<string, string>;
  changedSince?: Record<string, string | null>;
  notes: Note[];
  talks?: Talk[];
}

export const ran = (command: string): TranscriptEvent => ({ kind: "command", command, passed: true });
export const failed = (command: string, error: string): TranscriptEvent => ({
  kind: "command",
  command,
  passed: false,
  error,
});
export const edited = (path: string, added?: string): TranscriptEvent => ({ kind: "edit", path, added });
