// Helpers for a host's CLI: the model flag, and the JSON rows that it prints.
import * as z from "zod/mini";

export function modelFlag(model: string | undefined): string[] {
  return model ? [`--model=${model}`] : [];
}

/** The texts that are JSON of this shape, parsed. The rest are skipped, since a CLI prints notices among its rows. */
export function matchingRows<Schema extends z.ZodMiniType>(
  texts: readonly string[],
  schema: Schema,
): z.output<Schema>[] {
  return texts.flatMap((text) => {
    try {
      return [z.parse(schema, JSON.parse(text))];
    } catch {
      return [];
    }
  });
}

/** A count of tokens that a CLI may leave out. */
export const counter = () => z._default(z.number(), 0);
