import { join } from "node:path";
import type { HookEventType } from "../../model/conversation.ts";
import { hostFolders } from "../../providers/system/environment.ts";
import { reportsError } from "../../text/commands.ts";
import { type Fields, stringOf } from "../../util/json.ts";
import { COMMON_EVENTS, callOf, type HookDialect } from "../dialect.ts";
import { eventsOf, isShell } from "../tool-calls.ts";

async function toolUsed(payload: Fields): Promise<HookEventType> {
  const [call, output] = [callOf(payload), stringOf(payload.tool_response)];
  if (!isShell(call.name))
    return { type: "tool", events: eventsOf(call, { failed: /^Exit code: [1-9]/.test(output), output }) };
  const { eventsOfCall } = await import("./transcript.ts");
  const recorded = await eventsOfCall(stringOf(payload.transcript_path), stringOf(payload.tool_use_id));
  // Without the exit code a failure may still show, but a pass is not known.
  return { type: "tool", events: recorded ?? (reportsError(output) ? eventsOf(call, { failed: true, output }) : []) };
}

export const codexHooks: HookDialect = {
  mostBytes: 10_000,
  events: { ...COMMON_EVENTS, PostToolUse: toolUsed },
  instructionFiles: (env, folders) =>
    [hostFolders(env).codex, ...folders].flatMap((folder) => [
      join(folder, "AGENTS.md"),
      join(folder, "AGENTS.override.md"),
    ]),
};
