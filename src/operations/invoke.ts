// The dispatcher over the whole table, and the engine that calls through it.
import { type OpenMode, type OpenOptions, openEngineWith } from "../engine/core/open.ts";
import { dispatcherFor } from "./dispatcher.ts";
import { operations } from "./table.ts";

export const invoke = dispatcherFor(operations);

export function openEngine(options: OpenOptions, mode?: OpenMode): ReturnType<typeof openEngineWith> {
  return openEngineWith(invoke, options, mode);
}
