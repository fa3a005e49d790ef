import { withNamesakeNotice } from "../engine/access/namespaces.ts";
import type { Engine } from "../engine/engine.ts";
import { recall } from "../engine/recall/recall.ts";
import { search } from "../engine/recall/search.ts";
import { Timeline, TimelineInput } from "../model/browse.ts";
import { Prioritised, PrioritiseInput } from "../model/prioritise.ts";
import { type QueryInput, RecallInput, RecallResult, SearchInput, SearchResult } from "../model/search.ts";
import { ContextInput, ContextResult } from "../model/session.ts";
import { onDemand, operation } from "./operation.ts";

function cached<Input extends QueryInput, Result extends SearchResult>(
  name: string,
  run: (engine: Engine, input: Input) => Promise<Result>,
): typeof run {
  return async (engine, input) => {
    const { caches } = engine.embeddings;
    await caches.noteQuery();
    if (!caches.results) return run(engine, input);
    return (await import("../engine/recall/cache.ts")).throughCache(engine, name, input, run, caches.results);
  };
}

export const recallOperations = {
  search: operation({
    summary: "Rank memories and turns against a query.",
    permission: "read",
    input: SearchInput,
    output: SearchResult,
    run: withNamesakeNotice(cached("search", search)),
  }),
  recall: operation({
    summary: "Give what is relevant to a prompt within a token budget, or nothing.",
    permission: "read",
    input: RecallInput,
    output: RecallResult,
    run: withNamesakeNotice(cached("recall", recall)),
  }),
  timeline: operation({
    summary: "List memories in order of time: around an anchor, for an entity, or in a date range.",
    permission: "read",
    input: TimelineInput,
    output: Timeline,
    run: onDemand(() => import("../engine/recall/timeline.ts"), "timeline"),
  }),
  context: operation({
    summary: "Give the handoff, the standing preferences and the strongest memories, for a session's start.",
    permission: "read",
    input: ContextInput,
    output: ContextResult,
    run: onDemand(() => import("../engine/sessions/context.ts"), "context"),
  }),
  prioritise: operation({
    summary: "Fill a token budget with whole memories, scored by your own weights.",
    permission: "read",
    input: PrioritiseInput,
    output: Prioritised,
    run: onDemand(() => import("../engine/recall/prioritise.ts"), "prioritise"),
  }),
};
