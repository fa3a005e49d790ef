// One item that cannot be processed is skipped and noted for `doctor`, so that it holds up nothing behind it.
import { messageOf, TenaxError } from "../../model/errors.ts";
import type { Check } from "../../model/repair.ts";
import { toIso } from "../../text/dates.ts";
import { shorten } from "../../text/shorten.ts";
import type { Engine } from "../core/engine.ts";

const REPORTED_DAYS = 7;
const REASON_BYTES = 200;
const MOST_REPORTED = 3;

export interface Skip {
  item: "step" | "message" | "memory" | "job";
  error: unknown;
}

/** It would fail again. A locked store or a full disk is no fault of the item's, and must be retried instead. */
export function isItemFault(error: unknown): boolean {
  if (error instanceof TenaxError) return error.code === "invalid_input" || error.code === "limit_exceeded";
  return [TypeError, RangeError, SyntaxError, URIError].some((kind) => error instanceof kind);
}

/** What the error quotes may be the user's text, which a purge would not find here. */
export async function noteSkipped(engine: Engine, { item, error }: Skip): Promise<void> {
  const reason = shorten(messageOf(error).replace(/(?<!\w)["'`].*["'`]/s, "…"), REASON_BYTES);
  await (await engine.localState()).activity.noteSkip(`a ${item} (${reason})`, engine.clock().toISOString());
}

/** The work's results, or none if its item is at fault. */
export async function orSkip<Result>(
  engine: Engine,
  item: Skip["item"],
  work: () => Result[] | Promise<Result[]>,
): Promise<Result[]> {
  try {
    return await work();
  } catch (error) {
    if (!isItemFault(error)) throw error;
    await noteSkipped(engine, { item, error });
    return [];
  }
}

export async function checkSkipped(engine: Engine): Promise<Check[]> {
  const since = toIso(engine.clock().getTime() - REPORTED_DAYS * 86_400_000);
  const skips = await (await engine.localState()).activity.skipsSince(since);
  if (skips.length === 0) return [];
  const latest = skips.slice(0, MOST_REPORTED).map(({ description, at }) => `${description} at ${at}`);
  const detail =
    `Could not process ${latest.join(", ")}. The rest was kept. Please report it. ` +
    "`tenax curate --auto --reset-watermark` reads the transcripts again.";
  return [{ name: "skipped", status: "reduced", detail }];
}
