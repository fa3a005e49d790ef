// The contract between Tenax and a host, that is, an agent program such as Claude Code. Everything that is particular
// to one host is in its folder, behind these interfaces.
import type { ConversationKey, HookEvent, HookEventType, Step, Watermark } from "../model/conversation.ts";
import type { Scope } from "../model/setup.ts";
import type { Editable } from "../providers/config-files/draft.ts";
import type { Reply } from "../providers/models/llm/llm.ts";
import type { Environment } from "../providers/system/environment.ts";
import type { Fields } from "../util/json.ts";

/** Every hook loads the adapter, so the capabilities that a hook does not need are imported on demand. */
export interface HostAdapter {
  /** The host counts as installed when this program is on the PATH, or its settings folder exists. */
  program: string;
  folder(env: Environment): string;
  setup(): Promise<HostSetup>;
  hooks?: HookProtocol;
  /** The files that the host gives its model by itself, for the working folder and its parents. They need not exist. */
  instructionFiles?(env: Environment, folders: string[], transcript: string | null): string[];
  transcripts?(): Promise<TranscriptReader>;
  headless?(): Promise<Headless>;
}

// Hooks

/** The paths are as the host sent them, and are validated afterwards. */
export type DecodedEvent = HookEventType &
  Pick<HookEvent, "name" | "key" | "subagent" | "cwd"> & { transcript: string };

export interface HookAnswer {
  /** For the model. */
  text: string;
  /** For the user. */
  notice?: string;
}

export interface HookProtocol {
  /** Undefined for an event that Tenax does not use. An error never quotes the payload, which may hold a secret. */
  decode(payload: Fields): Promise<DecodedEvent | undefined>;
  /** What the hook prints. */
  encode(answer: HookAnswer, event: HookEvent): string;
  /** For a host that also runs Claude Code's hooks: whether a payload that reached one of those is its own. */
  sentToClaudeHook?(payload: Fields): boolean;
  /** The longest text that the host passes to its model whole. */
  maxBytes: number;
  /** Set when the start block must wait for the first prompt. */
  contextWithPrompt?: true;
  /** Set when the events say more than the transcript, which is then read only if they brought no message. */
  replacesTranscript?: true;
}

// Transcripts

export interface Transcript extends ConversationKey {
  path: string;
  /** Where the agent worked, if the transcript says. */
  cwd?: string;
  branch?: string;
  /** It is a sub-agent's, so its "user" is another agent. */
  delegated?: boolean;
}

export interface Batch {
  steps: Step[];
  watermark: Watermark;
  /** The steps start at the transcript's beginning, perhaps because it was rewritten. */
  isFirst: boolean;
}

export interface TranscriptReader {
  /** The host's transcript files on this machine. */
  files(env: Environment): string[];
  /** The conversations in a file; none when another host wrote it. */
  describe(path: string): Promise<Transcript[]>;
  /** The steps after the watermark. */
  read(transcript: Transcript, watermark: Watermark | undefined): AsyncIterable<Batch>;
}

// Set-up

/** Where Tenax is being set up, and how hosts start it there. */
export interface Site {
  scope: Scope;
  env: Environment;
  platform: NodeJS.Platform;
  /** The root of the current project. */
  project: string;
  /** Node and the script at user scope; `tenax` in a project, whose files go to other machines. */
  command: string[];
  /** Tenax's folders where they are not the default, for a host that does not pass its environment on. */
  variables: Record<string, string>;
  /** The names of the variables from which the user's settings take keys, for such a host too. */
  keyVariables: string[];
}

/** One entry of Tenax's in one of the host's files. Adding it is idempotent. */
export interface Part {
  kind: "hooks" | "MCP server" | "instructions" | "plugin";
  path: string;
  /** Absent for a file that is only cleaned up, because an earlier set-up may have written to it. */
  add?(file: Editable): void;
  remove(file: Editable): void;
  /** The commands that start Tenax in the file now, without Tenax's own arguments. */
  commands?(file: Editable): string[][];
}

export interface HostSetup {
  parts(site: Site): Part[];
  /** Names Tenax's plugin or extension, if it is installed and so brings the parts already. */
  bundle?(site: Site): string | undefined;
  /** What keeps the parts from working once they are in place, and what the user can do about it. */
  obstacles?(site: Site): string[];
  /** What the host will ask of the user, where Tenax cannot see whether that was done. */
  approvals?(site: Site): string[];
}

// Running the host's CLI without a terminal. The prompt goes to its stdin.

export interface Headless {
  model: ModelMode;
  agent: AgentMode;
}

export interface Invocation {
  args: string[];
  env?: Environment;
}

export interface ModelRun {
  model: string | undefined;
  /** The scratch folder that it runs in. */
  folder: string;
  /** A file that holds the system prompt. An argument could not carry its line breaks on Windows. */
  instructionsFile: string;
  env: Environment;
  /** Runs the CLI, and returns what it prints. */
  query(args: string[]): Promise<string>;
}

/** The CLI as a plain LLM, with no hooks and no tools. */
export interface ModelMode {
  /** `files` are written to the scratch folder first. */
  start(run: ModelRun): Promise<Invocation & { files?: Record<string, string> }>;
  /** Undefined when the output holds neither an answer nor an error. */
  read(stdout: string): Reply | undefined;
}

export interface AgentOptions {
  model?: string;
  /** "edit" may change the folder and run `commands`. "all" switches the host's checks off. */
  access: "edit" | "all";
  /** Each may run without approval, with any further arguments. A host with a sandbox runs any command in that. */
  commands?: readonly string[];
  /** In US dollars. */
  budget?: number;
}

export interface Usage {
  inputTokens: number;
  outputTokens: number;
  /** Undefined when the host counts only tokens. */
  dollars?: number;
}

export interface AgentReport {
  /** The agent's last message. */
  text: string;
  error?: string;
  /** Undefined until the host has reported it. */
  spent?: Usage;
}

/** The CLI as a working agent, with its tools. */
export interface AgentMode {
  reportsDollars: boolean;
  /** Set when it reports usage after each step, and so can be stopped at a budget. */
  reportsSteps?: true;
  start(options: AgentOptions): Invocation;
  /** What one more line of its output changes in the report. */
  read(line: string, report: AgentReport): Partial<AgentReport> | undefined;
}
