// Tenax for pi. It only passes events on to the `tenax` program.

import { replyIn, senderFor } from "../shared/client.js";

const FOLLOWED_TOOLS = new Set(["bash", "powershell", "read", "edit", "write"]);

const hidden = (content) => ({ customType: "tenax", content, display: false });

export default function tenax(pi) {
  if (process.env.TENAX_HOOKS === "off") return;
  /** Undefined until the first prompt, so that opening and closing pi makes no session. */
  let send;

  function open({ sessionManager, cwd }, source) {
    send ??= senderFor("pi", sessionManager.getSessionId(), cwd, sessionManager.getSessionFile());
    return send("SessionStart", { source });
  }

  pi.on("before_agent_start", async ({ prompt }, context) => {
    const start = send ? "" : await open(context, "startup");
    const recalled = prompt && (await send("UserPromptSubmit", { prompt }));
    const text = [start, recalled].filter(Boolean).join("\n\n");
    return text ? { message: hidden(text) } : undefined;
  });

  pi.on("tool_result", async ({ toolName, input, content, isError, structuredContent, parentToolCallId }) => {
    // The result of a nested call goes to a script, and not to the model.
    if (!FOLLOWED_TOOLS.has(toolName) || parentToolCallId) return undefined;
    const tool_response = { content: content.filter(({ type }) => type === "text"), isError };
    const text = await send?.("PostToolUse", { tool_name: toolName, tool_input: input, tool_response });
    return text ? { content: [...content, { type: "text", text }], structuredContent } : undefined;
  });

  pi.on("agent_end", async ({ messages }) => {
    await send?.("Stop", { last_assistant_message: replyIn(messages) });
  });

  pi.on("session_compact", async (_, context) => {
    const text = await open(context, "compact");
    if (text) pi.sendMessage(hidden(text), { triggerTurn: false });
  });

  pi.on("session_shutdown", async ({ reason }) => {
    if (reason !== "reload") await send?.("SessionEnd");
    send = undefined;
  });
}
