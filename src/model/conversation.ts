// The hosts, and a conversation in the one form that both hooks and transcript readers give.

/** The agent programs that Tenax works with, and the capabilities that schemas depend on. See hosts/registry.ts. */
export const HOST_TABLE = {
  "claude-code": { title: "Claude Code", hooks: true, headless: true },
  codex: { title: "Codex", hooks: true, headless: true },
  gemini: { title: "Gemini CLI", hooks: true, headless: true },
  opencode: { title: "OpenCode", hooks: true, headless: true },
  kilo: { title: "Kilo Code", hooks: true },
  qwen: { title: "Qwen Code", hooks: true },
  copilot: { title: "GitHub Copilot", hooks: true },
  pi: { title: "pi", hooks: true },
  openclaw: { title: "OpenClaw", hooks: true },
  cursor: { title: "Cursor", hooks: true },
  windsurf: { title: "Windsurf" },
} as const;

export type AnyHost = keyof typeof HOST_TABLE;
type HostWith<Capability extends string> = {
  [Host in AnyHost]: Capability extends keyof (typeof HOST_TABLE)[Host] ? Host : never;
}[AnyHost];
/** A host with hooks, and so with conversations. */
export type HostName = HostWith<"hooks">;
export type HeadlessHost = HostWith<"headless">;

export const ALL_HOSTS = Object.keys(HOST_TABLE) as readonly AnyHost[];
export const HOSTS = ALL_HOSTS.filter((host): host is HostName => "hooks" in HOST_TABLE[host]);
export const HEADLESS_HOSTS = ALL_HOSTS.filter((host): host is HeadlessHost => "headless" in HOST_TABLE[host]);

/** The host behind the name that an MCP client gives itself, such as "codex-mcp-client". */
export function hostOfClient(client: string): HostName | undefined {
  return HOSTS.find((host) => client === host || client.startsWith(`${host}-`));
}

/** What a person typed, what the agent answered, or a plan of the agent's that the person approved. */
export interface Message {
  role: "user" | "assistant" | "plan";
  content: string;
}

export interface Command {
  command: string;
  passed: boolean;
  /** Of a failure: the lines that say what went wrong. */
  error?: string;
}

export interface Edit {
  path: string;
  /** The lines that it added, where they are few. */
  added?: string;
}

export type TranscriptEvent =
  | ({ kind: "message"; ref?: string } & Message)
  | ({ kind: "command" } & Command)
  | ({ kind: "edit" } & Edit)
  /** The agent's own list of what it still has to do. */
  | { kind: "todos"; open: string[] }
  /** A change to one task, for a host whose agent keeps that list item by item. */
  | { kind: "task"; id: string; subject?: string; isOpen?: boolean }
  | { kind: "compaction" };

/** `folder` is where the agent was at the time, if the transcript says. */
export type Step = TranscriptEvent & { at: string; folder?: string };

/** How far a transcript has been read. It holds none of the text. */
export interface Watermark {
  /** The steps up to this position have been returned. */
  through: number;
  /** Reading resumes here, which is earlier while a tool call waits for its result. */
  from: number;
  /** A fingerprint, to detect whether the part already read has changed. */
  seal: string;
}

/** Names a conversation: the host, and the host's own id for it. */
export interface ConversationKey {
  host: HostName;
  key: string;
}

export type HookEventType =
  | { type: "start" }
  | { type: "prompt"; text: string }
  /** `reads` are what may be files that the call showed, absolute or relative to the agent's folder. */
  | { type: "tool"; events: TranscriptEvent[]; reads?: string[] }
  /** A sub-agent is about to start. `call` is the tool input that starts it, for a host whose answer replaces that. */
  | { type: "subagent"; call?: Record<string, unknown> }
  /** Only from a host that gives its sub-agents no id. The tool calls between the two events are the sub-agent's. */
  | { type: "subagent-end" }
  | { type: "stop"; reply: string }
  | { type: "compacting" }
  | { type: "compacted" }
  | { type: "end" };

export type HookEvent = ConversationKey &
  HookEventType & {
    /** The host's name for the event. */
    name: string;
    /** Set for an event inside a sub-agent: the host's id for that. The key is still the parent's. */
    subagent?: string;
    cwd: string;
    transcript: string | null;
  };
