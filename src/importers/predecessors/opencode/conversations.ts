// Prompts and transcripts, as the turns of sessions.
import { LIMITS } from "../../../model/limits.ts";
import type { Item } from "../../source.ts";
import { instantOf, listOf, nameOf, objectOf, type Row, textOf, textWithin } from "../cells.ts";
import type { DiskMap, Scratch } from "../scratch.ts";
import type { Snapshot } from "../snapshot.ts";
import { AGENT, type Placement, type Projects } from "./records.ts";

export const hasPrompts = (store: Snapshot): boolean => store.has("user_prompts", "session_id", "linked_memory_id");
export const hasTranscripts = (store: Snapshot): boolean =>
  store.has("transcripts", "session_id", "messages", "project_path");

interface Turn {
  ref?: string;
  speaker?: string;
  content?: string;
  at?: string;
}

interface Session {
  namespace: string;
  key: string;
  worktree?: string;
  startedAt?: string;
  endedAt?: string;
}

function proseOf(message: Row): string {
  const parts = listOf(message.parts).map(objectOf);
  return parts.flatMap((part) => (part?.type === "text" && textOf(part.text)) || []).join("\n\n");
}

export class Conversations {
  readonly #sessions: DiskMap<{ position: string; session: Session }>;
  /** By session and message: each transcript repeats the prompts, and the transcript before it. */
  readonly #turns: DiskMap<Item>;
  readonly #prompts: DiskMap<Placement["prompt"]>;
  readonly #projects: Projects;

  constructor(stores: readonly Snapshot[], projects: Projects, scratch: Scratch) {
    this.#projects = projects;
    this.#sessions = scratch.map();
    this.#turns = scratch.map();
    this.#prompts = scratch.map();
    for (const store of stores.filter(hasTranscripts))
      for (const [row, position] of store.rows("transcripts")) this.#addTranscript(row, position);
    // Second, so that a prompt takes its message's place in the order, under the id that memories know it by.
    for (const store of stores.filter(hasPrompts))
      for (const [row, position] of store.rows("user_prompts")) this.#addPrompt(row, position);
  }

  #addTranscript(row: Row, position: string): void {
    const messages = listOf(row.messages).map((message) => objectOf(message) ?? {});
    if (messages.length === 0) this.#turns.set(position, { position, kind: "turn", skipped: "It holds no messages." });
    for (const [index, message] of messages.entries()) {
      const [content, ref] = [proseOf(message), nameOf(message.id) ?? `message-${index + 1}`];
      const at = instantOf(message.timestamp) ?? instantOf(row.created_at);
      if (content) this.#add(row, position, ref, { ref, speaker: nameOf(message.role), content, at });
    }
  }

  #addPrompt(row: Row, position: string): void {
    const ref = nameOf(row.id);
    const turn = { ref, speaker: "user", content: textOf(row.content), at: instantOf(row.created_at) };
    this.#add(row, position, nameOf(row.message_id) ?? position, turn);
    const memory = nameOf(row.linked_memory_id);
    if (memory) this.#prompts.set(memory, { session: nameOf(row.session_id), ref });
  }

  #add(row: Row, position: string, message: string, turn: Turn): void {
    const key = nameOf(row.session_id);
    if (!key) {
      this.#turns.set(position, { position, kind: "turn", skipped: "It names no session." });
      return;
    }
    const worktree = textWithin(LIMITS.pathBytes, row.project_path);
    const known = this.#sessions.get(key);
    const session = known?.session ?? { namespace: this.#projects.namespaceOf({ path: worktree }), key, worktree };
    const times = [session.startedAt, session.endedAt, turn.at].filter(Boolean).sort();
    this.#sessions.set(key, {
      position: known?.position ?? position,
      session: { ...session, startedAt: times[0], endedAt: times.at(-1) },
    });
    const record = { kind: "turn", namespace: session.namespace, session: key, ...turn } as const;
    this.#turns.set(`${key}\n${message}`, { position, record });
  }

  promptOf(memory: string): Placement["prompt"] {
    return this.#prompts.get(memory);
  }

  *items(): Iterable<Item> {
    for (const { position, session } of this.#sessions.values())
      yield { position, record: { kind: "session", ...session, agent: AGENT, status: "ended" } };
    yield* this.#turns.values();
  }
}
