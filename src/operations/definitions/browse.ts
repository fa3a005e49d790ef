// Operations that browse, review and summarise a namespace.
import {
  BrowseInput,
  BrowsePage,
  BrowseTurnsInput,
  ChangeManyInput,
  ChangeManyResult,
  CheckStaleInput,
  Inspection,
  ListMatchingInput,
  Matching,
  ReviewInput,
  ReviewList,
  SettledReview,
  SettleReviewInput,
  StalePage,
  TurnRows,
} from "../../model/browse.ts";
import { ExplainPromptInput, PromptExplanation } from "../../model/hooks.ts";
import { Census } from "../../model/list.ts";
import { SelectionInput } from "../../model/namespace.ts";
import { MachineHealth, MachineHealthInput, Overview, OverviewInput } from "../../model/overview.ts";
import { MemoryInput } from "../../model/save.ts";
import { onDemand, operation } from "../operation.ts";

const browsing = () => import("../../engine/admin/browse.ts");
const inbox = () => import("../../engine/admin/review.ts");

export const browseOperations = {
  browse: operation({
    summary: "Give a page of memories in brief, filtered, or searched while the words are being typed.",
    permission: "read",
    input: BrowseInput,
    output: BrowsePage,
    run: onDemand(browsing, "browse"),
  }),
  listMatching: operation({
    summary: "Give the id and state of every memory on all of browse's pages, or refuse if they are over 10,000.",
    permission: "read",
    input: ListMatchingInput,
    output: Matching,
    run: onDemand(browsing, "listMatching"),
  }),
  browseTurns: operation({
    summary: "Find the turns that match a search, stop words included, and no others.",
    permission: "read",
    input: BrowseTurnsInput,
    output: TurnRows,
    run: onDemand(() => import("../../engine/admin/browse-turns.ts"), "browseTurns"),
  }),
  inspectMemory: operation({
    summary: "Give a memory with its source, history, links, conflicts and decay. It does not count as a use.",
    permission: "read",
    input: MemoryInput,
    output: Inspection,
    run: onDemand(() => import("../../engine/admin/inspect-memory.ts"), "inspectMemory"),
  }),
  changeMany: operation({
    summary: "Pin, unpin, archive, restore, tag or untag up to 1,000 memories, and say how to undo that.",
    permission: "write",
    input: ChangeManyInput,
    output: ChangeManyResult,
    run: onDemand(() => import("../../engine/admin/change-many.ts"), "changeMany"),
  }),
};

export const reviewOperations = {
  explainPrompt: operation({
    summary: "Show what the prompt hook would give, what it would leave out, and why. Logs and counts nothing.",
    permission: "read",
    input: ExplainPromptInput,
    output: PromptExplanation,
    run: onDemand(() => import("../../engine/hooks/explain.ts"), "explainPrompt"),
  }),
  listForReview: operation({
    summary: "List the automatic supersessions and the flagged memories that nobody has looked at.",
    permission: "read",
    input: ReviewInput,
    output: ReviewList,
    run: onDemand(inbox, "listForReview"),
  }),
  checkStale: operation({
    summary: "Compare up to 200 memories with the files that they name, the latest first, and list the stale ones.",
    permission: "read",
    input: CheckStaleInput,
    output: StalePage,
    run: onDemand(inbox, "checkStale"),
  }),
  settleReview: operation({
    summary: "Accept or take back a supersession, or confirm, correct or archive a flagged or stale memory.",
    permission: "write",
    input: SettleReviewInput,
    output: SettledReview,
    run: onDemand(inbox, "settleReview"),
  }),
};

const machineHealth = onDemand(() => import("../../engine/admin/health.ts"), "machineHealth");

export const overviewOperations = {
  overview: operation({
    summary: "Count the memories by category, emotion, confidence, term and day, and say what happened lately.",
    permission: "read",
    input: OverviewInput,
    output: Overview,
    run: onDemand(() => import("../../engine/admin/overview.ts"), "overview"),
  }),
  machineHealth: operation({
    summary:
      "Say whether the hooks, the model and sync work, and what the LLM has cost, to this machine's own user only.",
    permission: "read",
    input: MachineHealthInput,
    output: MachineHealth,
    run: machineHealth,
    runAsClient: (engine, _team, input) => machineHealth(engine, input),
  }),
  census: operation({
    summary: "Count the active memories by type and category, and their entities by type.",
    permission: "read",
    input: SelectionInput,
    output: Census,
    run: onDemand(() => import("../../engine/admin/overview.ts"), "census"),
  }),
};
