// Inputs and results of listing what waits to be published to a team.
import * as z from "zod/mini";
import { lazy } from "../util/lazy.ts";
import * as field from "./fields.ts";
import { LIMITS } from "./limits.ts";
import { Memory } from "./memory.ts";
import { selectionFields } from "./namespace.ts";

export const UnpublishedInput = lazy(() =>
  z.strictObject({
    ...selectionFields(),
    limit: field.withDefault("How many memories", field.count(1, LIMITS.results), 50),
  }),
);
export type UnpublishedInput = z.output<typeof UnpublishedInput>;

export const Unpublished = lazy(() =>
  z.object({
    /** The oldest first. */
    memories: z.array(Memory),
    hasMore: z.boolean(),
    /** The team's server that was asked. Null when the memories are in the store that answers. */
    server: z.nullable(z.string()),
  }),
);
export type Unpublished = z.output<typeof Unpublished>;
