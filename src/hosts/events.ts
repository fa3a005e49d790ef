import { isAbsolute } from "node:path";
import { HOSTS, type HookEvent, type HostName } from "../model/conversation.ts";
import { TenaxError } from "../model/errors.ts";
import { parseFields, stringOf } from "../util/json.ts";
import { claudeHooks } from "./claude-code/events.ts";
import { codexHooks } from "./codex/events.ts";
import type { HookDialect } from "./dialect.ts";
import { geminiHooks } from "./gemini/events.ts";
import { opencodeHooks } from "./opencode/events.ts";

export const DIALECTS: Record<HostName, HookDialect> = {
  "claude-code": claudeHooks,
  codex: codexHooks,
  gemini: geminiHooks,
  opencode: opencodeHooks,
};

/** Undefined for an event that Tenax has no use for. No error quotes the payload, which may hold a secret. */
export async function readEvent(hostName: string, json: string, ownCwd: string): Promise<HookEvent | undefined> {
  const host = HOSTS.find((known) => known === hostName);
  if (!host) throw new TenaxError("invalid_input", `The host must be one of: ${HOSTS.join(", ")}.`);
  const payload = parseFields(json) ?? {};
  const [name, key] = [stringOf(payload.hook_event_name), stringOf(payload.session_id)];
  if (!name || !/^[ -~]{1,200}$/.test(key))
    throw new TenaxError("invalid_input", "The input is not a JSON object with hook_event_name and session_id.");
  const { events } = DIALECTS[host];
  const type = Object.hasOwn(events, name) ? await events[name]?.(payload) : undefined;
  const pathIn = (value: unknown): string | null =>
    isAbsolute(stringOf(value)) && !stringOf(value).includes("\0") ? stringOf(value) : null;
  return (
    type && {
      host,
      key,
      name,
      cwd: pathIn(payload.cwd) ?? ownCwd,
      transcript: pathIn(payload.transcript_path),
      ...type,
    }
  );
}
