import type { Engine } from "../../engine/core/engine.ts";
import { answerHook } from "../../engine/hooks/hook.ts";
import { decodeEvent, protocolOf } from "../../hosts/hooks.ts";
import type { HookRequest } from "./protocol.ts";

/** Turns a hook's input into its output. */
export async function respond(
  engine: Engine,
  { host, payload, cwd, deadline }: HookRequest,
): Promise<{ output: string; queued: boolean }> {
  const event = await decodeEvent(host, payload, cwd);
  if (!event) return { output: "", queued: false };
  const { queued = false, ...answer } = await answerHook(engine, event, deadline);
  return { output: protocolOf(event.host).encode(answer, event), queued };
}
