// Tenax for OpenCode and Kilo Code. It runs inside them, on Bun, so it only passes events on to the `tenax` program.
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { HOOK_LIMIT_MS, runTenax, senderFor, within } from "../shared/client.js";

const HOST = "opencode";

/** The first search may have to fetch the model. */
const TOOL_LIMIT_MS = 60_000;
const FOLLOWED_TOOLS = new Set(["bash", "read", "edit", "multiedit", "write", "patch", "apply_patch"]);

const MEMORY_TOOL = {
  description:
    "Persistent memory, shared with the user's other agents. Add, search, list or forget memories, or read the user's profile.",
  args: {
    mode: { type: "string", enum: ["add", "search", "list", "forget", "profile", "help"] },
    content: {
      type: "string",
      description: "add: one statement that makes sense alone. profile: a preference to save",
    },
    type: { type: "string", description: "add: decision, preference, pattern, case, entity, event or another word" },
    tags: { type: "string", description: "add: tags, separated by commas" },
    query: { type: "string", description: "search: a question or keywords" },
    memoryId: { type: "string", description: "forget: the memory's id" },
    limit: { type: "integer", description: "search, list: how many" },
    scope: { type: "string", enum: ["project", "all-projects"], description: "search, list: where to look" },
  },
};

function databasePath() {
  const { [`${HOST.toUpperCase()}_DB`]: moved, XDG_DATA_HOME } = process.env;
  if (moved === ":memory:") return null;
  return resolve(XDG_DATA_HOME || join(homedir(), ".local", "share"), HOST, moved || `${HOST}.db`);
}

/** OpenCode orders parts by id, and ends the turn on a part that has none. */
function addPart({ id: messageID, sessionID }, parts, text) {
  const id = `${parts.at(-1)?.id ?? `prt_${messageID}`}tenax`;
  if (text) parts.push({ id, sessionID, messageID, type: "text", text, synthetic: true });
}

const typedParts = (parts) => parts.filter((part) => part.type === "text" && !part.synthetic);
const isSummary = ({ info }) => info.summary === true && !info.error;

/** The sources of the SessionStart events that a session is owed when this process first meets it. */
function startsFor(messages = []) {
  if (messages.length === 0) return ["startup"];
  const lastPrompt = messages.findLastIndex(({ info, parts }) => info.role === "user" && typedParts(parts).length > 0);
  // Only a prompt stores the context that follows a compaction.
  return messages.findLastIndex(isSummary) > lastPrompt ? ["resume", "compact"] : ["resume"];
}

/** A throw in a hook would end the user's turn. */
function neverThrowing(hooks) {
  const guarded = (hook) => (input, output) => hook(input, output).catch(() => {});
  return Object.fromEntries(Object.entries(hooks).map(([name, hook]) => [name, guarded(hook)]));
}

class Session {
  owedStarts;
  compactingSince;
  /** The context after a compaction, while no stored message holds it. */
  unstored = "";

  constructor(id, cwd, owedStarts) {
    this.send = senderFor(HOST, id, cwd, databasePath());
    this.owedStarts = owedStarts;
  }

  async startIfOwed() {
    const texts = await Promise.all(this.owedStarts.splice(0).map((source) => this.send("SessionStart", { source })));
    return texts.at(-1) ?? "";
  }

  compacted() {
    if (this.compactingSince === undefined) return;
    this.compactingSince = undefined;
    this.owedStarts = ["compact"];
    this.unstored = "";
  }
}

/** A sub-agent is a session of its own in OpenCode. To Tenax its events are the parent session's, with its id. */
class Subagent {
  isNew;
  #id;
  #parent;

  constructor(id, parent, isNew) {
    this.#id = id;
    this.#parent = parent;
    this.isNew = isNew;
  }

  send(event, fields = {}) {
    return this.#parent.send(event, { agent_id: this.#id, ...fields });
  }
}

export const Tenax = async ({ client, directory }) => {
  if (process.env.TENAX_HOOKS === "off") return {};
  /** Promises of sessions and sub-agents, by id. */
  const sessions = new Map();
  const mainSession = async (promise) => ((await promise) instanceof Session ? promise : undefined);

  async function lookUp(id) {
    const ask = async (method) => (await client.session[method]({ path: { id } })).data;
    const asked = Promise.all([ask("get"), ask("messages")]);
    const [info, earlier] = await within(HOOK_LIMIT_MS, asked).catch(() => []);
    if (!info?.parentID) return new Session(id, directory, startsFor(earlier));
    return new Subagent(id, await sessionFor(info.parentID), !earlier?.length);
  }

  function sessionFor(id) {
    if (!sessions.has(id)) sessions.set(id, lookUp(id));
    return sessions.get(id);
  }

  const hooks = neverThrowing({
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const session = await sessionFor(sessionID);
      if (session instanceof Subagent) {
        if (session.isNew) addPart(message, parts, await session.send("SubagentStart"));
        session.isNew = false;
        return;
      }
      const typed = typedParts(parts);
      const prompt = typed.map((part) => part.text).join("\n");
      const context = (await session.startIfOwed()) || session.unstored;
      session.unstored = "";
      const recalled = prompt.trim() && (await session.send("UserPromptSubmit", { prompt }));
      addPart(message, parts, [context, recalled].filter(Boolean).join("\n\n"));
    },

    "tool.execute.after": async ({ tool, sessionID, callID, args }, result) => {
      if (!FOLLOWED_TOOLS.has(tool)) return;
      const text = await (await sessionFor(sessionID)).send("PostToolUse", {
        tool_name: tool,
        tool_use_id: callID,
        tool_input: args,
        tool_response: { output: result.output, exit: result.metadata?.exit },
      });
      if (text) result.output += `\n\n${text}`;
    },

    "experimental.session.compacting": async ({ sessionID }) => {
      const session = await mainSession(sessionFor(sessionID));
      if (!session) return;
      session.compactingSince = Date.now();
      await session.send("PreCompact");
    },

    // After an automatic compaction OpenCode goes on with no prompt, so the context joins each request instead.
    "experimental.chat.messages.transform": async (_, { messages }) => {
      const last = messages.findLast(({ info }) => info.role === "user");
      const session = await mainSession(sessions.get(last?.info.sessionID));
      if (!session) return;
      // The event that tells of a compaction is not awaited, and may come after this request.
      if (messages.findLast(isSummary)?.info.time.created >= session.compactingSince) session.compacted();
      if (session.owedStarts.includes("compact")) session.unstored = await session.startIfOwed();
      addPart(last.info, last.parts, session.unstored);
    },

    // OpenCode makes every argument of a plain schema required.
    "tool.definition": async ({ toolID }, definition) => {
      if (toolID === "memory" && definition.description === MEMORY_TOOL.description) {
        definition.jsonSchema = { type: "object", properties: MEMORY_TOOL.args, required: [] };
      }
    },

    event: async ({ event: { type, properties } }) => {
      if (type === "session.compacted") (await mainSession(sessions.get(properties.sessionID)))?.compacted();
      if (type === "session.idle") await (await mainSession(sessions.get(properties.sessionID)))?.send("Stop");
    },

    dispose: async () => {
      const open = [...sessions.values()];
      sessions.clear();
      await Promise.all(open.map(async (session) => (await mainSession(session))?.send("SessionEnd")));
    },
  });

  // The tool is that of opencode-mem0, for those who come from it.
  if (HOST !== "opencode") return hooks;
  const execute = (args) =>
    runTenax(["opencode-tool"], args ?? {}, directory, TOOL_LIMIT_MS).then(
      (printed) => printed.trim(),
      ({ message }) => JSON.stringify({ success: false, error: `Tenax failed (${message}). Run \`tenax doctor\`.` }),
    );
  return { ...hooks, tool: { memory: { ...MEMORY_TOOL, execute } } };
};
