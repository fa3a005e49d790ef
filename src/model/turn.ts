import * as z from "zod/mini";
import * as field from "./fields.ts";
import { lazy } from "./lazy.ts";
import { LIMITS } from "./limits.ts";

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
