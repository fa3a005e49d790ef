// A host's side of a hook: the event that it sends, the answer that it takes, and what its model knows without Tenax.
import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, isAbsolute } from "node:path";
import { HOSTS, type HookEvent, type HostName } from "../model/conversation.ts";
import { TenaxError } from "../model/errors.ts";
import { LIMITS } from "../model/limits.ts";
import type { Environment } from "../providers/system/environment.ts";
import { absolute, foldersUpFrom } from "../providers/system/folders.ts";
import { storable } from "../text/machine-text.ts";
import { shorten } from "../text/shorten.ts";
import { parseFields } from "../util/json.ts";
import type { HookProtocol } from "./adapter.ts";
import { ADAPTERS } from "./registry.ts";

const HOST_ID = /^[ -~]{1,200}$/;
const MAX_INSTRUCTION_FILES = 40;
/** `@docs/style.md` includes another file. */
const IMPORT = /(?<=^|\s)@([\w~./\\-]+\.md)\b/g;

export function protocolOf(host: HostName): HookProtocol {
  return ADAPTERS[host].hooks;
}

const validPath = (path: string): string | null => (isAbsolute(path) && !path.includes("\0") ? path : null);

/** Undefined for an event that Tenax does not use. `ownCwd` is the hook process's folder. */
export async function decodeEvent(hostName: string, json: string, ownCwd: string): Promise<HookEvent | undefined> {
  const host = HOSTS.find((known) => known === hostName);
  if (!host) throw new TenaxError("invalid_input", `The host must be one of: ${HOSTS.join(", ")}.`);
  const payload = parseFields(json) ?? {};
  // That host's own hook gets the same event, and files the session under the right name.
  if (host === "claude-code" && HOSTS.some((other) => protocolOf(other).sentToClaudeHook?.(payload))) return undefined;
  const event = await protocolOf(host).decode(payload);
  if (!event) return undefined;
  if (![event.key, event.subagent ?? event.key].every((id) => HOST_ID.test(id)))
    throw new TenaxError(
      "invalid_input",
      "The id of a session or sub-agent must be 1 to 200 printable ASCII characters.",
    );
  // In a sub-agent the path may be that of its own transcript, whose "user" is the parent agent.
  const transcript = event.subagent ? null : validPath(event.transcript);
  return { ...event, host, cwd: validPath(event.cwd) ?? ownCwd, transcript };
}

/** The text of the instruction files that the host gives its model. */
export function instructionsOf(host: HostName, env: Environment, cwd: string, transcript: string | null): string {
  const paths = new Set(ADAPTERS[host].instructionFiles?.(env, [...foldersUpFrom(cwd)], transcript));
  const texts: string[] = [];
  for (const path of paths) {
    const file = existsSync(path) && texts.length < MAX_INSTRUCTION_FILES ? statSync(path) : undefined;
    if (!file?.isFile() || file.size > LIMITS.knownBytes) continue;
    const text = readFileSync(path, "utf8");
    texts.push(text);
    for (const [, imported = ""] of text.matchAll(IMPORT)) paths.add(absolute(imported, dirname(path)));
  }
  return shorten(storable(texts.join("\n\n")), LIMITS.knownBytes);
}
