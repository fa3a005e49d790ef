import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import writeFileAtomic from "write-file-atomic";
import type { HostName } from "../model/conversation.ts";
import type { LlmSettings } from "../model/llm.ts";
import type { Config } from "../providers/config.ts";
import type { Question, Reply } from "../providers/models/llm/llm.ts";
import { type Exit, runChild } from "../providers/system/child.ts";
import type { Environment } from "../providers/system/environment.ts";
import { absolute } from "../providers/system/folders.ts";
import { claudeLauncher } from "./claude-code/launcher.ts";
import { codexLauncher } from "./codex/launcher.ts";
import { geminiLauncher } from "./gemini/launcher.ts";
import type { Launcher } from "./launcher.ts";
import { opencodeLauncher } from "./opencode/launcher.ts";

const LAUNCHERS: Record<HostName, Launcher> = {
  "claude-code": claudeLauncher,
  codex: codexLauncher,
  gemini: geminiLauncher,
  opencode: opencodeLauncher,
};

const INSTRUCTIONS = "instructions.md";
/** A CLI warns first and fails last. */
const LAST_WORDS = 200;

/** A bare name is looked up on the PATH, and a path starts from the home. */
export function programOf(host: HostName, { command }: Pick<LlmSettings, "command">, home: string): string {
  if (!command) return LAUNCHERS[host].program;
  return /[\\/]/.test(command) ? absolute(command, home) : command;
}

function complaintOf(program: string, { code, stdout, stderr }: Exit): string {
  const said = stripVTControlCharacters(stdout.trim() || stderr.trim()).slice(-LAST_WORDS);
  return `${program} exited with ${code} and no answer: ${said}`;
}

export async function askHost(
  host: HostName,
  settings: Pick<LlmSettings, "command" | "model">,
  { home, env }: Pick<Config, "home" | "env">,
  { purpose, instructions, prompt, signal }: Pick<Question, "instructions" | "prompt" | "signal"> & { purpose: string },
): Promise<Reply> {
  // The same folder each time, since hosts keep a record of every one that they ran in.
  const folder = join(home, "curator", `${host}-${purpose}`);
  const instructionsFile = join(folder, INSTRUCTIONS);
  const program = programOf(host, settings, home);
  const run = (args: string[], input = "", more: Environment = {}): Promise<Exit> => {
    const hooksOff = { ...env, ...more, PWD: folder, NO_COLOR: "1", TENAX_HOOKS: "off" };
    return runChild(program, args, { cwd: folder, env: hooksOff, input, signal });
  };
  const query = async (args: string[]): Promise<string> => {
    const exit = await run(args);
    if (exit.code !== 0) throw new Error(complaintOf(program, exit));
    return exit.stdout;
  };

  mkdirSync(folder, { recursive: true, mode: 0o700 });
  try {
    const launch = await LAUNCHERS[host].launch({ model: settings.model, folder, instructionsFile, env, query });
    for (const [name, text] of Object.entries({ ...launch.files, [INSTRUCTIONS]: instructions })) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      await writeFileAtomic(join(folder, name), text, { fsync: false });
    }
    const exit = await run(launch.args, prompt, launch.env);
    return LAUNCHERS[host].read(exit.stdout) ?? { error: complaintOf(program, exit) };
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
    return { error: `${program} was not found. Give its path as llm.command`, inputTokens: 0, outputTokens: 0 };
  }
}
