import { addProject, listProjects, renameProject, showProject } from "../engine/projects/projects.ts";
import { resumeSession } from "../engine/sessions/resume.ts";
import { endActiveSession, endSession, handoff, listSessions, startSession } from "../engine/sessions/sessions.ts";
import { NoInput } from "../model/fields.ts";
import { AddProjectInput, NamespaceInput, Project, ProjectList, RenameProjectInput } from "../model/namespace.ts";
import {
  EndActiveSessionInput,
  EndActiveSessionResult,
  EndSessionInput,
  HandoffInput,
  ListSessionsInput,
  ResumeResult,
  Session,
  SessionList,
  StartSessionInput,
} from "../model/session.ts";
import { operation } from "./operation.ts";

export const sessionOperations = {
  startSession: operation({
    summary: "Start a session.",
    permission: "write",
    input: StartSessionInput,
    output: Session,
    run: startSession,
  }),
  endSession: operation({
    summary: "End a session, with a summary and the working state for the next agent.",
    permission: "write",
    input: EndSessionInput,
    output: Session,
    run: endSession,
  }),
  endActiveSession: operation({
    summary: "End the latest active session of this worktree, if there is one.",
    permission: "write",
    input: EndActiveSessionInput,
    output: EndActiveSessionResult,
    run: endActiveSession,
  }),
  handoff: operation({
    summary: "Hand the work over: leave a summary and the working state for the next agent.",
    permission: "write",
    input: HandoffInput,
    output: Session,
    run: handoff,
  }),
  resumeSession: operation({
    summary: "Give the handoff to continue from, this branch's and worktree's first.",
    permission: "read",
    input: NamespaceInput,
    output: ResumeResult,
    run: resumeSession,
  }),
  listSessions: operation({
    summary: "List sessions, the latest first.",
    permission: "read",
    input: ListSessionsInput,
    output: SessionList,
    run: listSessions,
  }),
  addProject: operation({
    summary: "Add a project or change its details, and bind a folder to it.",
    permission: "write",
    local: true,
    input: AddProjectInput,
    output: Project,
    run: addProject,
  }),
  renameProject: operation({
    summary: "Rename a project. Ids stay; URIs take the new name.",
    permission: "write",
    input: RenameProjectInput,
    output: Project,
    run: renameProject,
  }),
  listProjects: operation({
    summary: "List the projects.",
    permission: "read",
    input: NoInput,
    output: ProjectList,
    run: listProjects,
  }),
  showProject: operation({
    summary: "Show one project.",
    permission: "read",
    input: NamespaceInput,
    output: Project,
    run: showProject,
  }),
};
