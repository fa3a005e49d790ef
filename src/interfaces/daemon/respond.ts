import type { Engine } from "../../engine/core/engine.ts";
import { answerHook } from "../../engine/hooks/hook.ts";
import { readEvent } from "../../hosts/events.ts";
import type { HookRequest } from "./protocol.ts";

/** From a hook's stdin to its stdout. Codex drops an answer that has any key but these. */
export async function respond(
  engine: Engine,
  { host, payload, cwd, deadline }: HookRequest,
): Promise<{ output: string; queued: boolean }> {
  const event = await readEvent(host, payload, cwd);
  if (!event) return { output: "", queued: false };
  const { text, notice, queued = false } = await answerHook(engine, event, deadline);
  const answer = {
    ...(text && { hookSpecificOutput: { hookEventName: event.name, additionalContext: text } }),
    ...(notice && { systemMessage: `Tenax: ${notice}` }),
  };
  return { output: text || notice ? JSON.stringify(answer) : "", queued };
}
