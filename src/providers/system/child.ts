// Runs a child process, with limits on its time and output.
import { execFile } from "node:child_process";
import { once } from "node:events";
import type { Readable } from "node:stream";
import type { Environment } from "./environment.ts";

const MOST_OUTPUT = 16 * 1024 * 1024;

/**
 * Ends the program and all that it started once its own stdin closes, as that does even when we are killed.
 * Agents give each command a process group of its own, so it ends the group of every descendant.
 */
const WATCHDOG = String.raw`process.stdin.resume().on("close", () => {
  const [fs, { spawnSync }, root] = [require("node:fs"), require("node:child_process"), process.argv[1]];
  if (process.platform === "win32") return spawnSync("taskkill", ["/pid", root, "/t", "/f"], { windowsHide: true });
  const unlessGone = (work) => { try { return work() } catch {} };
  const statOf = (pid) => unlessGone(() => fs.readFileSync("/proc/" + pid + "/stat", "latin1").replace(/\(.*\) \S/s, ""));
  const table = () => process.platform === "linux"
    ? fs.readdirSync("/proc").filter(Number).map((pid) => statOf(pid) ?? "")
    : String(spawnSync("/bin/ps", ["-A", "-o", "pid=,ppid=,pgid="]).stdout).split("\n");
  const groups = new Set([root]);
  for (const stopped of groups) {
    unlessGone(() => process.kill(-stopped, "SIGSTOP"));
    const rows = (unlessGone(table) ?? []).map((line) => line.trim().split(/\s+/));
    const members = rows.filter(([, , group]) => group === stopped).map(([pid]) => pid);
    for (const [, parent, group] of rows) if (members.includes(parent) && group > 1) groups.add(group);
  }
  for (const group of groups) unlessGone(() => process.kill(-group, "SIGKILL"));
})`;

export interface Run {
  cwd: string;
  env: Environment;
  input: string;
  signal: AbortSignal;
  /** The program is a line for the system's shell. Only ever one that the user wrote. */
  shell?: boolean;
  /** Takes the output as it comes, however much there is. The result then holds none. */
  onOutput?(text: string, stream: "stdout" | "stderr"): void;
}

export interface Exit {
  code: number | null;
  stdout: string;
  stderr: string;
}

export async function runChild(program: string, args: string[], run: Run): Promise<Exit> {
  const { cwd, env, input, signal, shell, onOutput } = run;
  const { default: spawn } = await import("cross-spawn");
  signal.throwIfAborted();
  const onWindows = process.platform === "win32";
  // Detached, it leads a process group, which can be ended whole.
  const child = spawn(program, args, { cwd, env, shell, detached: !onWindows, windowsHide: true });
  if (child.pid === undefined) throw (await once(child, "error"))[0];
  const watchdog = spawn(process.execPath, ["-e", WATCHDOG, String(child.pid)], {
    env,
    detached: true,
    windowsHide: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  watchdog.on("error", () => child.kill("SIGKILL"));
  const watched = new Promise((ended) => watchdog.on("close", ended));
  const stop = (): void => void watchdog.stdin?.destroy();
  // Windows has no groups, and may give the id of a program that has ended to another.
  child.on("exit", onWindows ? () => watchdog.kill() : stop);

  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    (child[name] as Readable).setEncoding("utf8").on("data", (text: string) => {
      if (onOutput) onOutput(text, name);
      else if (output[name].length < MOST_OUTPUT) output[name] += text;
      else stop();
    });
  }
  // A program that fails early stops reading, and its exit says why.
  child.stdin?.on("error", () => {}).end(input);
  try {
    const [code] = await once(child, "close", { signal });
    return { code, ...output };
  } finally {
    stop();
    await watched;
    for (const stream of child.stdio) stream?.destroy();
  }
}

interface Options {
  env: Environment;
  input?: string;
  timeoutMs: number;
}

/**
 * Undefined when the program is not installed. Unlike an agent it finishes even if we are killed,
 * so that git never leaves a step half done.
 */
export function runProgram(program: string, args: string[], options: Options): Promise<Exit | undefined> {
  const { env, input, timeoutMs: timeout } = options;
  return new Promise((done) => {
    const settings = { env, timeout, windowsHide: true, maxBuffer: 256 * 1024 * 1024 };
    const child = execFile(program, args, settings, (error, stdout, stderr) =>
      done(error?.code === "ENOENT" ? undefined : { code: error ? child.exitCode || null : 0, stdout, stderr }),
    );
    child.stdin?.on("error", () => {}).end(input);
  });
}
