import { BoardRound, DispatchBoardInput, DispatchIssueInput, IssueRun } from "../../model/dispatch.ts";
import { onDemand, operation } from "../operation.ts";

export const dispatchOperations = {
  dispatchIssue: operation({
    summary:
      "Have an agent resolve a GitHub issue in a worktree of its own, and open a pull request if the gate passes.",
    permission: "write",
    local: true,
    input: DispatchIssueInput,
    output: IssueRun,
    run: onDemand(() => import("../../engine/extras/dispatch/run.ts"), "dispatchIssue"),
  }),
  dispatchBoard: operation({
    summary: "Go over a GitHub board once: recover crashed runs, merge what is approved, and dispatch what is ready.",
    permission: "write",
    local: true,
    input: DispatchBoardInput,
    output: BoardRound,
    run: onDemand(() => import("../../engine/extras/dispatch/round.ts"), "dispatchBoard"),
  }),
};
