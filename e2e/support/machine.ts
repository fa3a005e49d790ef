// A user's machine in a temporary folder: a home, a repository, the clients and their model.
import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { Readable } from "node:stream";
import { BIN, sandboxEnv } from "../../scripts/sandbox.ts";
import type { HostName } from "../../src/model/conversation.ts";
import { logFile } from "../../src/providers/system/log.ts";
import { CLIENTS_IN_USE } from "./clients.ts";
import { type Model, type ModelRequest, startModel } from "./model.ts";
import { assertLoopbackOnly } from "./network.ts";
import type { Step } from "./script.ts";

export interface RunOptions {
  input?: string | Readable;
  cwd?: string;
  env?: Record<string, string>;
}
export interface Ran {
  code: number | null;
  stdout: string;
  stderr: string;
}
export interface Conversation extends Ran {
  /** What the model was asked, without side requests. */
  requests: ModelRequest[];
}

export interface Machine {
  home: string;
  /** A git repository with one commit, and the working directory of every command. */
  project: string;
  /** The one folder on the PATH. It holds the clients, and no `tenax`. */
  bin: string;
  /** Points every client at the mock model, also one that Tenax starts. */
  env: Record<string, string>;
  model: Model;
  /** Does not throw on a failure. */
  run(program: string, args: string[], options?: RunOptions): Promise<Ran>;
  /** Runs the built CLI with --json, and throws unless it succeeds. */
  tenax<Result>(...args: string[]): Promise<Result>;
  /** Gives a client one prompt, which the model answers by the script. Throws unless the client succeeds. */
  ask(
    host: HostName,
    prompt: string,
    script?: Step[],
    options?: RunOptions & { args?: string[]; aside?: string },
  ): Promise<Conversation>;
  /** Stops the daemon and the model, prints Tenax's log, and removes the folder. */
  close(): Promise<void>;
}

const SYSTEM_TOOLS =
  "sh bash env cat ls rm mkdir mv cp head tail cut tr sed grep sort uname dirname basename id ps pgrep which";
const RUN_LIMIT_MS = 150_000;

export const HOME_FILES = {
  ".gitconfig": "[user]\nname = Test\nemail = test@example.com\n",
  // Some clients start a login shell, which would take the system's PATH from /etc/profile.
  ".profile": 'export PATH="$HOME/bin"\n',
};

export function writeFiles(folder: string, files: Record<string, string>): void {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
}

export function linkSystemTools(bin: string): void {
  for (const tool of SYSTEM_TOOLS.split(" ")) {
    const path = ["/usr/bin", "/bin"].map((folder) => join(folder, tool)).find(existsSync);
    if (path) symlinkSync(path, join(bin, tool));
  }
}

function fillPath(bin: string): void {
  const clients = process.env.E2E_CLIENTS;
  if (!clients) throw new Error("No clients are installed. Run these tests with `npm run test:e2e`.");
  for (const { program } of Object.values(CLIENTS_IN_USE)) {
    symlinkSync(join(clients, "node_modules", ".bin", program), join(bin, program));
  }
  linkSystemTools(bin);
}

async function execute(program: string, args: string[], { input = "", cwd, env }: RunOptions): Promise<Ran> {
  // In a group of its own, so that a client that hangs is ended together with what it started.
  const child = spawn(program, args, { cwd, env, detached: true });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text: string) => {
      output[name] += text;
    });
  }
  (typeof input === "string" ? Readable.from([input]) : input).pipe(child.stdin.on("error", () => {}));
  const limit = setTimeout(() => child.pid && process.kill(-child.pid, "SIGKILL"), RUN_LIMIT_MS);
  const [code] = await once(child, "close").finally(() => clearTimeout(limit));
  return { code, ...output };
}

/** `files` are the repository's first commit. */
export async function startMachine(files: Record<string, string> = {}): Promise<Machine> {
  assertLoopbackOnly();
  const root = realpathSync(mkdtempSync(join(tmpdir(), "tenax-e2e-")));
  const home = join(root, "Zoë Åberg");
  const project = join(home, "code", "shop");
  const model = await startModel(project);
  const { TENAX_DAEMON: _, ...base } = sandboxEnv(home);
  const env = { ...base, SHELL: "/bin/bash", LANG: "C.UTF-8", TMPDIR: join(root, "tmp") };
  const bin = join(home, "bin");
  fillPath(bin);
  mkdirSync(env.TMPDIR);
  for (const client of Object.values(CLIENTS_IN_USE)) {
    Object.assign(env, client.env(model.url));
    writeFiles(home, client.files(model.url, project));
  }
  writeFiles(home, HOME_FILES);
  writeFiles(project, { "README.md": "# Shop\n", ...files });

  const run: Machine["run"] = (program, args, options = {}) =>
    execute(program, args, { cwd: project, ...options, env: { ...env, ...options.env } });
  const succeed: Machine["run"] = async (program, args, options) => {
    const ran = await run(program, args, options);
    if (ran.code !== 0) throw new Error(`${program} ${args.join(" ")} gave ${ran.code}:\n${ran.stderr}\n${ran.stdout}`);
    return ran;
  };
  await succeed("git", ["init", "--initial-branch", "main"]);
  await succeed("git", ["add", "."]);
  await succeed("git", ["commit", "--message", "Start"]);

  return {
    home,
    project,
    bin,
    env,
    model,
    run,
    tenax: async (...args) => JSON.parse((await succeed("node", [BIN, ...args, "--json"])).stdout),
    ask: async (host, prompt, script = [], { args = [], aside, ...options } = {}) => {
      const before = model.requests.length;
      const client = CLIENTS_IN_USE[host];
      if (!client) throw new Error(`${host} is not among the clients of this run.`);
      model.play(script, aside, prompt, client.toolset);
      const words = [...client.args, ...args, ...(client.promptFlag ? [client.promptFlag, prompt] : [])];
      const ran = await succeed(client.program, words, { input: prompt, ...options });
      return { ...ran, requests: model.requests.slice(before).filter(({ side }) => !side) };
    },
    close: async () => {
      await run("node", [BIN, "daemon", "stop"]);
      await model.close();
      // A hook never reports a failure to its host, so only this log says why one gave nothing.
      const log = logFile(base.TENAX_HOME as string);
      if (existsSync(log)) console.info(`Tenax's log:\n${readFileSync(log, "utf8")}`);
      rmSync(root, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
