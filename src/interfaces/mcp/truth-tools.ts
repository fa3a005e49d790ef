import type { Conflict } from "../../model/conflict.ts";
import { briefOf } from "./shapes.ts";
import { type Tool, tool } from "./tool.ts";

function conflictOf({ id, status, resolution, older, newer }: Conflict): object {
  return {
    id,
    status,
    resolution,
    older: { ...briefOf(older), date: older.at },
    newer: { ...briefOf(newer), date: newer.at },
  };
}

export const TRUTH_TOOLS: Tool[] = [
  tool({
    name: "memory_conflicts",
    title: "List conflicts",
    description: "List the pairs of memories that may contradict each other, with counts by status.",
    operation: "listConflicts",
    parameters: { namespace: "namespace", status: "status", limit: "limit" },
    async call(input, { tenax }) {
      const { conflicts } = await tenax.listConflicts(input);
      return { stats: await tenax.conflictStats({ namespace: input.namespace }), conflicts: conflicts.map(conflictOf) };
    },
  }),
  tool({
    name: "memory_resolve_conflict",
    title: "Settle a conflict",
    description: "Settle a conflict between two memories. Nothing is deleted, and memory_undo takes it back.",
    operation: "resolveConflict",
    parameters: { conflict_id: "id", strategy: "strategy", content: "content" },
    call: async (input, { tenax }) => conflictOf(await tenax.resolveConflict(input)),
  }),
  tool({
    name: "memory_history",
    title: "A memory's history",
    description: "Show what a memory replaced, what replaced it, and each change to it.",
    operation: "history",
    parameters: { memory_id: "id" },
    async call(input, { tenax }) {
      const { chain, changes } = await tenax.history(input);
      return {
        chain: chain.map((memory) => ({ ...briefOf(memory), from: memory.at, until: memory.validUntil })),
        changes: changes.map(({ at, action, reason, content }) => ({ at, action, reason, content })),
      };
    },
  }),
  tool({
    name: "memory_undo",
    title: "Undo a change",
    description: "Take back the latest change to a memory, such as its retirement by a fact that did not replace it.",
    operation: "undo",
    parameters: { memory_id: "id" },
    required: ["memory_id"],
    idempotent: false,
    async call({ id = "" }, { tenax }) {
      const { undone } = await tenax.undo({ id });
      return { undone: undone.map(({ recordId, action, abstract }) => ({ id: recordId, action, abstract })) };
    },
  }),
  tool({
    name: "memory_publish",
    title: "Publish to the team",
    description: "Let teammates see memories that were the user's alone. Call it only when the user asks for that.",
    operation: "publish",
    parameters: { memory_ids: "ids", session: "session", all: "all", namespace: "namespace", dry_run: "dryRun" },
    async call(input, { tenax }) {
      const { memories, dryRun } = await tenax.publish(input);
      return { count: memories.length, dry_run: dryRun, memories: memories.map(briefOf) };
    },
  }),
  tool({
    name: "memory_feedback",
    title: "Give feedback",
    description: "Say that a recalled memory was used, ignored or corrected, so that later recalls get better.",
    operation: "giveFeedback",
    parameters: { memory_id: "id", kind: "kind" },
    call: (input, { tenax }) => tenax.giveFeedback(input),
  }),
];
