// What `tenax import` asks of each format.
import type { IncomingKind, IncomingOf } from "../model/incoming.ts";

/** An `Incoming` with its values as the source had them. The engine checks them, and takes null for absent. */
export type Unchecked = {
  [Kind in IncomingKind]: { kind: Kind } & { [Field in Exclude<keyof IncomingOf<Kind>, "kind">]?: unknown };
}[IncomingKind];

/** It becomes a session with its turns, and the memories that it states. Times are ISO strings. */
export interface Conversation {
  namespace?: string;
  key: string;
  agent: string;
  /** The agent's own id for it, where Tenax may have captured it from the agent's transcript. */
  hostSession?: string;
  title?: string;
  startedAt?: string;
  messages: { role: "user" | "assistant"; content: string; at?: string }[];
}

/** A memory as 0.1.0 imported it, where that may differ from today's reading. It is found by its key, or by these. */
export interface FirstReading {
  content: string;
  at?: string;
  namespace?: string;
  /** The name of its Markdown file. */
  file?: string;
  wasSuperseded?: boolean;
}

/** `position` leads a person to it, as in "line 12" or "memories, row 3". */
export type Item = { position: string; formerly?: FirstReading } & (
  | { record: Unchecked }
  | { conversation: Conversation }
  /** A memory that 0.1.0 made of something that is none, such as a label. */
  | { misread: FirstReading }
  /** The name of a file, none of whose memories from 0.1.0 is one. */
  | { misreadFile: string }
  | { kind: IncomingKind; skipped: string }
  /** Content that is left out by design, as a plural: "lines of aider's own output". */
  | { omitted: string; count: number }
);

export interface ImportSource {
  /** For the report, such as "Rememora store". */
  format: string;
  /**
   * Called twice: to count, and to find a damaged file before anything is written; then to import.
   * It throws a TenaxError for what spoils the whole input, and skips what spoils one record.
   */
  items(): AsyncIterable<Item>;
  close?(): Promise<void>;
}

export interface ReadOptions {
  /** How to read a date such as 01/02/2026, where the file does not show it. */
  dateOrder?: "dmy" | "mdy";
  /** Tells the user, in one line, of something that is not an error. */
  notify(message: string): void;
}

/** One shape of a JSON record that another tool writes. */
export interface RecordShape {
  format: string;
  /** Asked of a file's first record. */
  matches(record: Record<string, unknown>): boolean;
  /** Anew for each pass over a file. */
  reader(): (record: Record<string, unknown>, position: string) => Iterable<Item>;
}

/** Undefined when the file or folder is of another format. It never changes what it reads. */
export type Opener = (path: string, options: ReadOptions) => Promise<ImportSource | undefined>;
