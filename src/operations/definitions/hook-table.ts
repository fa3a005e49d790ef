// The part of the table that hooks call. A hook without the daemon loads no other.
import type { HookCalls } from "../../engine/core/calls.ts";
import { Recorded, Recording } from "../../model/capture.ts";
import { onDemand, operation } from "../operation.ts";
import { recallOperations } from "./recall.ts";

export const hookTable = {
  context: recallOperations.context,
  recall: recallOperations.recall,
  recallFiles: recallOperations.recallFiles,
  search: recallOperations.search,
  recordConversation: operation({
    summary: "Store what capture has read of a conversation: its session, turns and memories. Safe to repeat.",
    permission: "write",
    input: Recording,
    output: Recorded,
    run: onDemand(() => import("../../engine/capture/record.ts"), "record"),
  }),
} satisfies HookCalls;
