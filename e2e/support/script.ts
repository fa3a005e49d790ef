// What the scripted model answers, and the tool calls that each client needs for it.
import { basename, dirname, join } from "node:path";

export type Api = "anthropic" | "responses" | "gemini" | "chat";
/** The clients that are not named here have their API's. */
export type Toolset = Api | "qwen" | "copilot" | "pi" | "openclaw";

export interface Text {
  text: string;
}
export interface Call {
  tool: string;
  /** A string is the input of a free-form tool. */
  input: Record<string, unknown> | string;
  namespace?: string;
}
/** `tokens` is the size that the model reports for the request. A large one makes a client compact. */
export type Answer = (Text | Call) & { tokens?: number };

export type Step = (
  | Text
  | Call
  | { shell: string }
  /** Reads a file of the project, as the client's model would. */
  | { read: string }
  /** Gives a sub-agent this task. Its requests take the steps. */
  | { delegate: string; steps: Step[] }
  /** Happens while the client waits for its next answer. */
  | { meanwhile: () => Promise<unknown> }
  /** Replaces one whole line of a file in the project. */
  | { edit: string; from: string; to: string }
  /** Calls a tool of Tenax's MCP server. */
  | { mcp: string; input: Record<string, unknown> }
) & { tokens?: number };

interface Tools {
  shell(command: string): Call;
  read(path: string): Call;
  delegate?(task: string): Call;
  edit(path: string, from: string, to: string): Call[];
  mcp(name: string, input: Record<string, unknown>): Omit<Call, "input"> & Partial<Call>;
}

const PI_TOOLS: Tools = {
  shell: (command) => ({ tool: "bash", input: { command } }),
  read: (path) => ({ tool: "read", input: { path } }),
  edit: (path, oldText, newText) => [{ tool: "edit", input: { path, edits: [{ oldText, newText }] } }],
  mcp: (name) => ({ tool: `mcp__tenax__${name}` }),
};

const TOOLS: Record<Toolset, Tools> = {
  anthropic: {
    shell: (command) => ({ tool: "Bash", input: { command } }),
    read: (file_path) => ({ tool: "Read", input: { file_path } }),
    delegate: (prompt) => ({
      tool: "Agent",
      input: { description: "Look", prompt, subagent_type: "general-purpose", run_in_background: false },
    }),
    edit: (file_path, old_string, new_string) => [
      { tool: "Read", input: { file_path } },
      { tool: "Edit", input: { file_path, old_string, new_string } },
    ],
    mcp: (name) => ({ tool: `mcp__tenax__${name}` }),
  },
  responses: {
    shell: (cmd) => ({ tool: "exec_command", input: { cmd, yield_time_ms: 30_000 } }),
    read: (path) => ({
      tool: "exec_command",
      input: { cmd: `sed -n '1,200p' '${basename(path)}'`, workdir: dirname(path) },
    }),
    delegate: (message) => ({ tool: "spawn_agent", namespace: "multi_agent_v1", input: { message } }),
    edit: (path, from, to) => [
      {
        tool: "apply_patch",
        input: `*** Begin Patch\n*** Update File: ${path}\n@@\n-${from}\n+${to}\n*** End Patch\n`,
      },
    ],
    mcp: (tool) => ({ tool, namespace: "mcp__tenax" }),
  },
  gemini: {
    shell: (command) => ({ tool: "run_shell_command", input: { command } }),
    read: (file_path) => ({ tool: "read_file", input: { file_path } }),
    delegate: (prompt) => ({ tool: "invoke_agent", input: { agent_name: "generalist", prompt } }),
    edit: (file_path, old_string, new_string) => [
      { tool: "replace", input: { file_path, instruction: "Change the line", old_string, new_string } },
    ],
    mcp: (name) => ({ tool: `mcp_tenax_${name}` }),
  },
  chat: {
    shell: (command) => ({ tool: "bash", input: { command, description: "Run a command" } }),
    read: (filePath) => ({ tool: "read", input: { filePath } }),
    delegate: (prompt) => ({ tool: "task", input: { description: "Look", prompt, subagent_type: "general" } }),
    edit: (filePath, oldString, newString) => [
      { tool: "read", input: { filePath } },
      { tool: "edit", input: { filePath, oldString, newString } },
    ],
    mcp: (name) => ({ tool: `tenax_${name}` }),
  },
  qwen: {
    shell: (command) => ({ tool: "run_shell_command", input: { command, is_background: false } }),
    read: (file_path) => ({ tool: "read_file", input: { file_path } }),
    edit: (file_path, old_string, new_string) => [
      { tool: "read_file", input: { file_path } },
      { tool: "edit", input: { file_path, old_string, new_string } },
    ],
    mcp: (name) => ({ tool: `mcp__tenax__${name}` }),
  },
  copilot: {
    shell: (command) => ({ tool: "bash", input: { command, description: "Run a command" } }),
    read: (path) => ({ tool: "view", input: { path } }),
    delegate: (prompt) => ({
      tool: "task",
      input: { name: "look", description: "Look", prompt, agent_type: "explore", mode: "sync" },
    }),
    edit: (path, old_str, new_str) => [{ tool: "edit", input: { path, old_str, new_str } }],
    mcp: (name) => ({ tool: `tenax-${name}` }),
  },
  pi: PI_TOOLS,
  openclaw: {
    ...PI_TOOLS,
    shell: (command) => ({ tool: "exec", input: { command } }),
    mcp: (name, args) => ({ tool: "tool_call", input: { id: `tenax__${name}`, args } }),
  },
};

/** How a sub-agent ends its work. */
export function lastStepOfSubagent(api: Api): Step {
  const text = "The task is done.";
  return api === "gemini" ? { tool: "complete_task", input: { result: { response: text } } } : { text };
}

/** One step can take two answers, since some clients edit only a file that they have read. */
export function answersFor(step: Exclude<Step, { meanwhile: unknown }>, toolset: Toolset, project: string): Answer[] {
  const tools = TOOLS[toolset];
  if ("shell" in step) return [{ ...tools.shell(step.shell), tokens: step.tokens }];
  if ("read" in step) return [tools.read(join(project, step.read))];
  if ("delegate" in step) {
    if (!tools.delegate) throw new Error(`No sub-agent is scripted for ${toolset}.`);
    return [tools.delegate(step.delegate)];
  }
  if ("edit" in step) return tools.edit(join(project, step.edit), step.from, step.to);
  if ("mcp" in step) return [{ input: step.input, ...tools.mcp(step.mcp, step.input), tokens: step.tokens }];
  return [step];
}
