// Tenax for OpenClaw. It only passes events on to the `tenax` program, and leaves the memory slot to OpenClaw's own.
// An agent also talks with other people, who must neither be given the owner's memories nor add to them.
import { join } from "node:path";
import { replyIn, senderFor } from "../shared/client.js";

const FOLLOWED_TOOLS = new Set(["exec", "read", "edit", "write", "apply_patch"]);
const GROUP = /:(?:group|channel):/;
/** The sessions of the terminal and of the Control UI. */
const LOCAL = /^agent:[^:]+:(?:main$|explicit:|dashboard:|tui-)/;

/** By their ids. OpenClaw loads a plugin more than once in a process, and calls hooks of each copy. */
const SESSIONS = Symbol.for("tenax.sessions");
globalThis[SESSIONS] ??= new Map();
const sessions = globalThis[SESSIONS];

/** Whether the owner typed this run's prompt, in private. */
function isOwners({ sessionKey = "", trigger, inputProvenance, channel, senderId }, { commands }) {
  const isTyped = trigger === "user" && (inputProvenance?.kind ?? "external_user") === "external_user";
  if (!isTyped || GROUP.test(sessionKey) || sessionKey.includes(":incognito-")) return false;
  if (!senderId || channel === "webchat") return LOCAL.test(sessionKey);
  return (commands?.ownerAllowFrom ?? []).some((owner) => [senderId, `${channel}:${senderId}`].includes(String(owner)));
}

class Session {
  /** The owner's run that is under way. */
  runId;
  /** The source of the SessionStart that is due. */
  owedStart;
  #start = "";
  #recalled = [];
  #prompted;

  constructor(send, owedStart) {
    this.send = send;
    this.owedStart = owedStart;
  }

  /** OpenClaw does not store what a hook adds to a prompt, so each run is given all of it again. */
  async contextFor(runId, prompt) {
    this.runId = runId;
    const source = this.owedStart;
    this.owedStart = undefined;
    if (source) [this.#start, this.#recalled] = [await this.send("SessionStart", { source }), []];
    // A run that is retried builds its prompt again.
    if (prompt && this.#prompted !== runId) this.#recalled.push(await this.send("UserPromptSubmit", { prompt }));
    this.#prompted = runId;
    return { appendSystemContext: this.#start, prependContext: this.#recalled.filter(Boolean).join("\n\n") };
  }
}

const sessionOfRun = ({ sessionId, runId }) =>
  runId && sessions.get(sessionId)?.runId === runId ? sessions.get(sessionId) : undefined;

function register(api) {
  // The MCP server's tools are offered in every session.
  api.on("before_tool_call", ({ toolName }, { sessionKey = "", requester } = {}) => {
    if (!toolName?.startsWith("tenax__")) return undefined;
    const isAllowed =
      !GROUP.test(sessionKey) && (requester?.senderIsOwner ?? (!requester?.senderId && LOCAL.test(sessionKey)));
    return isAllowed ? undefined : { block: true, blockReason: "Tenax answers only the owner, in a private session." };
  });
  if (process.env.TENAX_HOOKS === "off") return;

  api.on("before_prompt_build", ({ prompt, currentUserMessage = prompt, messages }, context) => {
    const { sessionId, agentId, workspaceDir, runId } = context;
    if (!sessionId || !isOwners(context, api.config)) return undefined;
    if (!sessions.has(sessionId)) {
      const database = join(api.runtime.agent.resolveAgentDir(api.config, agentId), "openclaw-agent.sqlite");
      // What an earlier process gave this session is gone, as it is after a compaction.
      const source = messages?.length ? "compact" : "startup";
      sessions.set(sessionId, new Session(senderFor("openclaw", sessionId, workspaceDir, database), source));
    }
    return sessions.get(sessionId).contextFor(runId, currentUserMessage);
  });

  api.registerAgentToolResultMiddleware(
    async ({ toolName, args, isError, result }, context) => {
      if (!FOLLOWED_TOOLS.has(toolName)) return undefined;
      const { content = [], details } = result;
      const tool_response = {
        content: content.filter(({ type }) => type === "text"),
        details: { status: details?.status, exitCode: details?.exitCode },
        isError,
      };
      const text = await sessionOfRun(context)?.send("PostToolUse", {
        tool_name: toolName,
        tool_input: args,
        tool_response,
      });
      return text ? { result: { ...result, content: [...content, { type: "text", text }] } } : undefined;
    },
    { runtimes: ["openclaw"] },
  );

  api.on("agent_end", async ({ messages }, context) => {
    await sessionOfRun(context)?.send("Stop", { last_assistant_message: replyIn(messages) });
  });

  api.on("after_compaction", ({ compactedCount }, { sessionId }) => {
    if (compactedCount !== 0 && sessions.has(sessionId)) sessions.get(sessionId).owedStart = "compact";
  });

  api.on("session_end", async ({ sessionId }) => {
    const session = sessions.get(sessionId);
    sessions.delete(sessionId);
    await session?.send("SessionEnd");
  });
}

export default { id: "tenax", name: "Tenax", register };
