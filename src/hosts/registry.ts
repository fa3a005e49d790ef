// Every host's adapter. The compiler checks that each has the capabilities that model/conversation.ts declares for it.
import type { AnyHost, HeadlessHost, HostName } from "../model/conversation.ts";
import type { HostAdapter } from "./adapter.ts";
import { claudeCode } from "./claude-code/adapter.ts";
import { codex } from "./codex/adapter.ts";
import { copilot } from "./copilot/adapter.ts";
import { cursor } from "./cursor/adapter.ts";
import { gemini } from "./gemini/adapter.ts";
import { kilo } from "./kilo/adapter.ts";
import { openclaw } from "./openclaw/adapter.ts";
import { opencode } from "./opencode/adapter.ts";
import { pi } from "./pi/adapter.ts";
import { qwen } from "./qwen/adapter.ts";
import { windsurf } from "./windsurf/adapter.ts";

type Having<Hosts extends AnyHost, Capability extends keyof HostAdapter> = Record<
  Hosts,
  Required<Pick<HostAdapter, Capability>>
>;

export const ADAPTERS: Record<AnyHost, HostAdapter> & Having<HostName, "hooks"> & Having<HeadlessHost, "headless"> = {
  "claude-code": claudeCode,
  codex,
  gemini,
  opencode,
  kilo,
  qwen,
  copilot,
  pi,
  openclaw,
  cursor,
  windsurf,
};
