import * as z from "zod/mini";
import { lazy } from "../util/lazy.ts";
import * as field from "./fields.ts";
import { LIMITS } from "./limits.ts";

export const NOTE_LIMITS = { fileBytes: 1024 * 1024, files: 10_000 } as const;

/** The agent of every memory that comes from a note. */
export const NOTES = "notes";

export const SyncNotesInput = lazy(() =>
  z.strictObject({
    path: field.about("A folder of Markdown files, or one file", field.text(LIMITS.pathBytes)),
    namespace: field.optional('A project\'s name, or "global". Default: the project of the path', field.name()),
  }),
);
export type SyncNotesInput = z.output<typeof SyncNotesInput>;

export const NotesSync = lazy(() =>
  z.object({
    namespace: z.string(),
    /** While Tenax is paused, or the path is gone or unmounted, nothing is changed. */
    state: z.enum(["synced", "paused", "missing"]),
    files: z.number(),
    added: z.number(),
    superseded: z.number(),
    archived: z.number(),
    restored: z.number(),
    /** Why a file or folder was skipped. Its memories stay as they are. */
    problems: z.array(z.string()),
  }),
);
export type NotesSync = z.output<typeof NotesSync>;

export type NoteCounts = Pick<NotesSync, "added" | "superseded" | "archived" | "restored">;

/** The sync state of one statement in a file. */
export interface NoteLine {
  file: string;
  /** The fingerprint of its text with its context. */
  mark: string;
  /** The fingerprint of its text alone. */
  bareMark: string;
  memory: string;
}
