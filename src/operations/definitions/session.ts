import { Compliance, ComplianceInput } from "../../model/compliance.ts";
import { NamespaceInput } from "../../model/namespace.ts";
import {
  ClearHandoffInput,
  EndActiveSessionInput,
  EndActiveSessionResult,
  EndSessionInput,
  HandoffInput,
  ListSessionsInput,
  ResumeResult,
  Session,
  SessionChain,
  SessionChainInput,
  SessionList,
  StartSessionInput,
} from "../../model/session.ts";
import { onDemand, operation } from "../operation.ts";

const sessions = () => import("../../engine/sessions/sessions.ts");
const resume = () => import("../../engine/sessions/resume.ts");

export const sessionOperations = {
  startSession: operation({
    summary: "Start a session.",
    permission: "write",
    input: StartSessionInput,
    output: Session,
    run: onDemand(sessions, "startSession"),
  }),
  endSession: operation({
    summary: "End a session, with a summary and the working state for the next agent.",
    permission: "write",
    input: EndSessionInput,
    output: Session,
    run: onDemand(sessions, "endSession"),
  }),
  endActiveSession: operation({
    summary: "End the latest active session of this worktree, if there is one.",
    permission: "write",
    input: EndActiveSessionInput,
    output: EndActiveSessionResult,
    run: onDemand(sessions, "endActiveSession"),
  }),
  handoff: operation({
    summary: "Hand the work over: leave a summary and the working state for the next agent.",
    permission: "write",
    input: HandoffInput,
    output: Session,
    run: onDemand(sessions, "handoff"),
  }),
  clearHandoff: operation({
    summary: "Take a handoff out of the start block. Search still finds it.",
    permission: "write",
    input: ClearHandoffInput,
    output: Session,
    run: onDemand(() => import("../../engine/sessions/handoffs.ts"), "clearHandoff"),
  }),
  resumeSession: operation({
    summary: "Give the handoff to continue from, this branch's and worktree's first.",
    permission: "read",
    input: NamespaceInput,
    output: ResumeResult,
    run: onDemand(resume, "resumeSession"),
  }),
  listSessions: operation({
    summary: "List sessions, the latest first.",
    permission: "read",
    input: ListSessionsInput,
    output: SessionList,
    run: onDemand(sessions, "listSessions"),
  }),
  sessionChain: operation({
    summary: "Give a session, with those that it continues and those that picked it up.",
    permission: "read",
    input: SessionChainInput,
    output: SessionChain,
    run: onDemand(() => import("../../engine/sessions/chain.ts"), "sessionChain"),
  }),
  compliance: operation({
    summary: "Measure how agents use their memory: sessions ended, saves, context loads and handoffs picked up.",
    permission: "read",
    input: ComplianceInput,
    output: Compliance,
    run: onDemand(() => import("../../engine/extras/compliance.ts"), "compliance"),
  }),
};
