// Inputs and results of `tenax init`, and what this machine remembers of it.
import * as z from "zod/mini";
import { lazy } from "../util/lazy.ts";
import { type ConversationKey, HOSTS } from "./conversation.ts";
import * as field from "./fields.ts";

export const InitInput = lazy(() =>
  z.strictObject({ dryRun: field.optional("Only say what there is to bring in", z.boolean()) }),
);
export type InitInput = z.output<typeof InitInput>;

export const InitReport = lazy(() =>
  z.object({
    namespace: z.string(),
    /** Paths are from the repository's top, where they are inside it. */
    found: z.object({
      transcripts: z.array(z.object({ host: z.enum(HOSTS), conversations: z.number() })),
      chatHistories: z.array(z.string()),
      ruleFiles: z.array(z.string()),
      memoryFiles: z.array(z.string()),
      decisionRecords: z.array(z.string()),
      commits: z.object({ read: z.number(), chosen: z.number(), reverts: z.number() }),
    }),
    /** What was new. Null in a dry run. */
    added: z.nullable(
      z.object({
        turns: z.number(),
        fromConversations: z.number(),
        fromFiles: z.number(),
        commits: z.number(),
        /** The memories that `undoInit` had archived. */
        restored: z.number(),
      }),
    ),
    /** What the next session is given at its start, and on reading one file. Null in a dry run. */
    sample: z.nullable(
      z.object({ start: z.string(), read: z.nullable(z.object({ file: z.string(), text: z.string() })) }),
    ),
    /** Why something was left out. */
    problems: z.array(z.string()),
  }),
);
export type InitReport = z.output<typeof InitReport>;

export const UndoneInit = lazy(() =>
  z.object({
    namespace: z.string(),
    archived: z.number(),
    /** The memories that those had replaced. */
    restored: z.number(),
    deletedTurns: z.number(),
  }),
);
export type UndoneInit = z.output<typeof UndoneInit>;

/** Each part is recorded before it is brought in, so that an interrupted run can be undone. It holds no text. */
export interface Onboarding {
  /** The worktree whose files are kept in step. Null after an undo. */
  root: string | null;
  /** The hosts' folders of memories about the project. */
  memoryFolders: string[];
  /** Every file that has been synced, so that one which is gone is noticed. */
  files: string[];
  /** The transcripts that nothing had captured before. */
  conversations: ConversationKey[];
  /** The ids of the sessions that chat histories became. */
  sessions: string[];
  /** The ids of the memories that an undo archived, by their namespace's id. The next run restores them. */
  archived: Record<string, string[]>;
}
