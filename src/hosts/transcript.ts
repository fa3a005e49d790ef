// What a host's transcript reader offers.
import type { ConversationKey, Step, TranscriptEvent, Watermark } from "../model/conversation.ts";
import type { Environment } from "../providers/system/environment.ts";
import type { Fields } from "../util/json.ts";

export interface Transcript extends ConversationKey {
  path: string;
  /** Where the agent worked, if the transcript says. */
  cwd?: string;
  branch?: string;
  /** A sub-agent's, in which no person speaks. */
  delegated?: boolean;
}

export type Header = Omit<Transcript, "host" | "path">;

export interface Batch {
  steps: Step[];
  watermark: Watermark;
  /** The steps start at the transcript's beginning, perhaps because it was rewritten. */
  isFirst: boolean;
}

export interface TranscriptReader {
  /** The host's transcript files on this machine. */
  files(env: Environment): string[];
  /** The conversations in a file; none when it is not this host's. */
  describe(path: string): Promise<Transcript[]>;
  read(transcript: Transcript, watermark: Watermark | undefined): AsyncIterable<Batch>;
}

export interface RowParser {
  /** `place` is where the row starts. */
  take(row: Fields, place: number): TranscriptEvent[];
  /** The place of the earliest row that later ones still depend on. */
  heldFrom(): number | undefined;
}

export interface RowFormat {
  headerOf(row: Fields, path: string): Header | undefined;
  /** For a host whose agent can change its folder. It holds until a later row names another. */
  folderOf?(row: Fields): string;
  parser(): RowParser;
}

const MOST_OPEN_CALLS = 100;

/** Tool calls that wait for their results. */
export class OpenCalls<Call> {
  readonly #calls = new Map<string, { call: Call; place: number }>();

  open(id: string, call: Call, place: number): void {
    this.#calls.set(id, { call, place });
    if (this.#calls.size > MOST_OPEN_CALLS) this.close(this.#calls.keys().next().value as string);
  }

  close(id: string): Call | undefined {
    const waiting = this.#calls.get(id);
    this.#calls.delete(id);
    return waiting?.call;
  }

  /** Once the user speaks again, a call that has no result never gets one. */
  abandon(): void {
    this.#calls.clear();
  }

  heldFrom(): number | undefined {
    return this.#calls.values().next().value?.place;
  }
}
