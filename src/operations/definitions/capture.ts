// Operations that capture conversations and notes.
import {
  CurateInput,
  Curation,
  FoundProjects,
  ListTranscriptsInput,
  Profile,
  ProfileInput,
  ReadTranscriptInput,
  RemovedFromProfile,
  RemoveFromProfileInput,
  TranscriptList,
  TurnPage,
} from "../../model/capture.ts";
import { NoInput } from "../../model/fields.ts";
import { DeletedTurns, IdsInput, ListTurnsInput, TurnList } from "../../model/list.ts";
import { LlmUsage, LlmUsageInput } from "../../model/llm.ts";
import { NotesSync, SyncNotesInput } from "../../model/notes.ts";
import { InitInput, InitReport, UndoneInit } from "../../model/onboarding.ts";
import { onDemand, operation } from "../operation.ts";
import { hookTable } from "./hook-table.ts";

const curate = () => import("../../engine/capture/curate.ts");
const transcripts = () => import("../../engine/capture/transcripts.ts");
const profile = () => import("../../engine/capture/profile.ts");
const sync = () => import("../../engine/capture/notes/sync.ts");
const init = () => import("../../engine/onboarding/init.ts");
const undo = () => import("../../engine/onboarding/undo.ts");
const usage = () => import("../../engine/admin/health.ts");

export const captureOperations = {
  init: operation({
    summary: "Bring in the current repository's transcripts, rule files, decision records and git history.",
    permission: "write",
    local: true,
    input: InitInput,
    output: InitReport,
    run: onDemand(init, "init"),
  }),
  undoInit: operation({
    summary: "Take back what `init` brought into the current repository's project, and stop following its files.",
    permission: "write",
    local: true,
    input: NoInput,
    output: UndoneInit,
    run: onDemand(undo, "undoInit"),
  }),
  curate: operation({
    summary: "Capture one transcript, all on this machine, or else what the hooks have queued.",
    permission: "write",
    local: true,
    input: CurateInput,
    output: Curation,
    async run(engine, input) {
      const curation = await (await curate()).curate(engine, input);
      if (engine.config.servers.length > 0 && !input.dryRun)
        await (await import("../../engine/sync/team/status.ts")).sendCaptured(engine);
      return curation;
    },
  }),
  findHistory: operation({
    summary: "List the folders that agents have worked in on this machine.",
    permission: "read",
    local: true,
    input: NoInput,
    output: FoundProjects,
    run: onDemand(curate, "findHistory"),
  }),
  recordConversation: hookTable.recordConversation,
  listTranscripts: operation({
    summary: "List the stored conversations, the latest first.",
    permission: "read",
    input: ListTranscriptsInput,
    output: TranscriptList,
    run: onDemand(transcripts, "listTranscripts"),
  }),
  readTranscript: operation({
    summary: "Give a stored conversation's turns, in order.",
    permission: "read",
    input: ReadTranscriptInput,
    output: TurnPage,
    run: onDemand(transcripts, "readTranscript"),
  }),
  profile: operation({
    summary: "Give the user's preferences, patterns and workflows, with their evidence and history.",
    permission: "read",
    input: ProfileInput,
    output: Profile,
    run: onDemand(profile, "profile"),
  }),
  removeFromProfile: operation({
    summary: "Take a preference, pattern or workflow out of the profile. The sessions that it came from stay.",
    permission: "write",
    input: RemoveFromProfileInput,
    output: RemovedFromProfile,
    run: onDemand(profile, "removeFromProfile"),
  }),
  listTurns: operation({
    summary: "List the turns of all conversations, the latest first.",
    permission: "read",
    input: ListTurnsInput,
    output: TurnList,
    run: onDemand(transcripts, "listTurns"),
  }),
  deleteTurns: operation({
    summary: "Delete turns of the caller's own, for good. The memories that came from them stay.",
    permission: "write",
    input: IdsInput,
    output: DeletedTurns,
    run: onDemand(transcripts, "deleteTurns"),
  }),
};

export const notesOperations = {
  syncNotes: operation({
    summary:
      "Make memories match a folder of Markdown notes: add new lines, supersede edited ones, archive removed ones.",
    permission: "write",
    local: true,
    input: SyncNotesInput,
    output: NotesSync,
    run: onDemand(sync, "syncNotes"),
  }),
};

export const llmOperations = {
  llmUsage: operation({
    summary: "Say what the optional LLM has cost on this machine, where it failed, and what it did and why.",
    permission: "read",
    local: true,
    input: LlmUsageInput,
    output: LlmUsage,
    run: onDemand(usage, "llmUsage"),
  }),
};
