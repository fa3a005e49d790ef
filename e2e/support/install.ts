// Installs the real clients from npm, at the versions that the tests were written against.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const PINNED = {
  "@anthropic-ai/claude-code": "2.1.358",
  "@openai/codex": "0.177.3",
  "@google/gemini-cli": "0.72.0",
  "opencode-ai": "1.19.5",
};
const PINNED_MORE = {
  "@qwen-code/qwen-code": "0.24.4",
  "@github/copilot": "1.0.102",
  "@earendil-works/pi-coding-agent": "1.11.0",
  openclaw: "2026.9.6",
  "@kilocode/cli": "7.8.1",
  "@kilocode/cli-linux-x64": "7.7.9",
};
/** These two put their native program in place with an install script. */
const SCRIPTED = ["@anthropic-ai/claude-code", "opencode-ai"];

function manifest(folder: string, name: string): { version: string; scripts: { postinstall: string } } | undefined {
  const path = join(folder, "node_modules", name, "package.json");
  return existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : undefined;
}

/** Does nothing when the folder has them already. Install scripts run in the given environment, not the user's. */
export function installClients(folder: string, env: Record<string, string>, more = false): void {
  const pinned = Object.entries(more ? PINNED_MORE : PINNED);
  if (pinned.every(([name, version]) => manifest(folder, name)?.version === version)) return;
  mkdirSync(folder, { recursive: true });
  const packages = pinned.map(([name, version]) => `${name}@${version}`);
  const flags = ["--prefix", folder, "--save-exact", "--ignore-scripts", "--no-audit", "--no-fund"];
  execFileSync("npm", ["install", ...flags, ...packages], { cwd: folder, stdio: "inherit" });
  for (const name of more ? [] : SCRIPTED) {
    const script = manifest(folder, name)?.scripts.postinstall;
    if (!script) throw new Error(`${name} has no install script any more. Take it off the list.`);
    execFileSync("/bin/sh", ["-c", script], { cwd: join(folder, "node_modules", name), env, stdio: "inherit" });
  }
}
