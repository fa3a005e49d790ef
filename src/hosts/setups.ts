import { existsSync } from "node:fs";
import type { SetupHost } from "../model/setup.ts";
import type { Environment } from "../providers/system/environment.ts";
import { isOnPath } from "../providers/system/on-path.ts";
import { claudeCodeSetup } from "./claude-code/setup.ts";
import { codexSetup } from "./codex/setup.ts";
import { cursorSetup } from "./cursor/setup.ts";
import { geminiSetup } from "./gemini/setup.ts";
import { opencodeSetup } from "./opencode/setup.ts";
import type { HostSetup } from "./setup/host-setup.ts";
import { windsurfSetup } from "./windsurf/setup.ts";

export const SETUPS: Record<SetupHost, HostSetup> = {
  "claude-code": claudeCodeSetup,
  codex: codexSetup,
  gemini: geminiSetup,
  opencode: opencodeSetup,
  cursor: cursorSetup,
  windsurf: windsurfSetup,
};

export function isInstalled(host: SetupHost, env: Environment): boolean {
  return existsSync(SETUPS[host].folder(env)) || isOnPath(SETUPS[host].program, env);
}
