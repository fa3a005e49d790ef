import type { Engine } from "../../engine/core/engine.ts";
import { withNamesakeNotice } from "../../engine/core/namespaces.ts";
import { recall } from "../../engine/search/recall.ts";
import { search } from "../../engine/search/search.ts";
import { Timeline, TimelineInput } from "../../model/list.ts";
import {
  Prioritised,
  PrioritiseInput,
  type QueryInput,
  ReadTurnInput,
  RecallFilesInput,
  RecallFilesResult,
  RecallInput,
  RecallResult,
  SearchInput,
  SearchResult,
  TurnInContext,
} from "../../model/search.ts";
import { ContextInput, ContextResult } from "../../model/session.ts";
import { StandingRules, StandingRulesInput } from "../../model/standing-rules.ts";
import { onDemand, operation } from "../operation.ts";

function cached<Input extends QueryInput, Result extends SearchResult>(
  name: string,
  run: (engine: Engine, input: Input) => Promise<Result>,
): typeof run {
  return async (engine, input) => {
    // A hook never asks the same twice, and has no time to load the cache.
    if (engine.hasDeadline) return run(engine, input);
    const { caches } = engine.embeddings;
    await caches.noteQuery();
    if (!caches.results) return run(engine, input);
    return (await import("../../engine/search/cache.ts")).throughCache(engine, name, input, run, caches.results);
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
  recallFiles: operation({
    summary: "Give the memories that have one of these files in `files`, or name it.",
    permission: "read",
    input: RecallFilesInput,
    output: RecallFilesResult,
    run: onDemand(() => import("../../engine/search/by-file.ts"), "recallFiles"),
  }),
  readTurn: operation({
    summary: "Give a turn with those around it, without what was since corrected or forgotten.",
    permission: "read",
    input: ReadTurnInput,
    output: TurnInContext,
    run: onDemand(() => import("../../engine/search/read-turn.ts"), "readTurn"),
  }),
  timeline: operation({
    summary: "List memories in order of time: around an anchor, for an entity, or in a date range.",
    permission: "read",
    input: TimelineInput,
    output: Timeline,
    run: onDemand(() => import("../../engine/search/timeline.ts"), "timeline"),
  }),
  context: operation({
    summary: "Give the handoff, the standing preferences and the strongest memories, for a session's start.",
    permission: "read",
    input: ContextInput,
    output: ContextResult,
    run: onDemand(() => import("../../engine/sessions/context.ts"), "context"),
  }),
  listStandingRules: operation({
    summary: "List the standing rules, how often each had to be said, and whether it fits in the start block.",
    permission: "read",
    input: StandingRulesInput,
    output: StandingRules,
    run: onDemand(() => import("../../engine/sessions/list-rules.ts"), "listStandingRules"),
  }),
  prioritise: operation({
    summary: "Fill a token budget with whole memories, scored by your own weights.",
    permission: "read",
    input: PrioritiseInput,
    output: Prioritised,
    run: onDemand(() => import("../../engine/search/prioritise.ts"), "prioritise"),
  }),
};
