import { DeletedTurns, IdsInput, ListTurnsInput, TurnList } from "../model/batch.ts";
import {
  CurateInput,
  Curation,
  FoundProjects,
  ListTranscriptsInput,
  ReadTranscriptInput,
  TranscriptList,
  TurnPage,
} from "../model/capture.ts";
import { NoInput } from "../model/fields.ts";
import { Profile, ProfileInput } from "../model/profile.ts";
import { Recorded, Recording } from "../model/recording.ts";
import { onDemand, operation } from "./operation.ts";

const curate = () => import("../engine/capture/curate.ts");
const record = () => import("../engine/capture/record.ts");
const transcripts = () => import("../engine/capture/transcripts.ts");
const profile = () => import("../engine/capture/profile.ts");
const turns = () => import("../engine/capture/turns.ts");

export const captureOperations = {
  curate: operation({
    summary: "Capture one transcript, all on this machine, or else what the hooks have queued.",
    permission: "write",
    local: true,
    input: CurateInput,
    output: Curation,
    run: onDemand(curate, "curate"),
  }),
  findHistory: operation({
    summary: "List the folders that agents have worked in on this machine.",
    permission: "read",
    local: true,
    input: NoInput,
    output: FoundProjects,
    run: onDemand(curate, "findHistory"),
  }),
  recordConversation: operation({
    summary: "Store what capture has read of a conversation: its session, turns and memories. Safe to repeat.",
    permission: "write",
    input: Recording,
    output: Recorded,
    run: onDemand(record, "record"),
  }),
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
  listTurns: operation({
    summary: "List the turns of all conversations, the latest first.",
    permission: "read",
    input: ListTurnsInput,
    output: TurnList,
    run: onDemand(turns, "listTurns"),
  }),
  deleteTurns: operation({
    summary: "Delete turns of the caller's own, for good. The memories that came from them stay.",
    permission: "write",
    input: IdsInput,
    output: DeletedTurns,
    run: onDemand(turns, "deleteTurns"),
  }),
};
