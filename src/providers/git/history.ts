// Reads a repository's commits, and what they changed.
import { TenaxError } from "../../model/errors.ts";
import { runProgram } from "../system/child.ts";
import { withoutRepository } from "./repository.ts";

const TIMEOUT_MS = 30_000;
/** A partial clone would fetch what it lacks. A file past the threshold counts as binary, and is not compared. */
const SETTINGS = ["protocol.allow=never", "core.quotePath=false", "core.bigFileThreshold=512k"];
const LOG = ["log", "--no-merges", "--no-show-signature", "--no-notes", "--no-follow", "--encoding=UTF-8", "-z"];
const FORMAT = "--format=%H%n%at%n%B";
const HASH = /^[0-9a-f]{40,64}$/;

export interface Commit {
  hash: string;
  /** When it was written, which a rebase leaves as it is. */
  at: string;
  message: string;
}

export interface FileChange {
  path: string;
  /** It was there before and after. */
  isEdit: boolean;
}

/** The lines that a commit took out of a file, and those that it put in. */
export interface Patch {
  removed: string;
  added: string;
}

async function run(worktree: string, args: string[], lines: readonly string[] = []) {
  const env = { ...withoutRepository(process.env), GIT_NO_LAZY_FETCH: "1" };
  const settings = SETTINGS.flatMap((setting) => ["-c", setting]);
  const input = lines.map((line) => `${line}\n`).join("");
  return runProgram("git", ["-C", worktree, ...settings, ...args], { env, input, timeoutMs: TIMEOUT_MS });
}

/** For details that a commit can do without. */
async function outputOf(worktree: string, args: string[], lines?: readonly string[]): Promise<string> {
  const exit = await run(worktree, args, lines);
  return exit?.code === 0 ? exit.stdout : "";
}

/** The latest commits of the current branch, without merges. */
export async function latestCommits(worktree: string, limit: number): Promise<Commit[]> {
  const exit = await run(worktree, [...LOG, FORMAT, `--max-count=${limit}`, "--ignore-missing", "HEAD", "--"]);
  if (exit?.code !== 0) {
    const why = exit ? exit.stderr.trim().split("\n")[0] || "it took too long" : "git is not installed";
    throw new TenaxError("invalid_state", `The git history could not be read (${why}).`);
  }
  return exit.stdout.split("\0").flatMap((record) => {
    const [hash = "", seconds, ...message] = record.split("\n");
    const at = new Date(Math.min(Number(seconds) * 1000, Date.now())).toJSON();
    return HASH.test(hash) && at ? { hash, at, message: message.join("\n") } : [];
  });
}

export async function changesOf(worktree: string, hashes: readonly string[]): Promise<Map<string, FileChange[]>> {
  const args = ["diff-tree", "--stdin", "-r", "--root", "--no-renames", "--name-status", "-z"];
  const fields = (await outputOf(worktree, args, hashes)).split("\0").values();
  const changes = new Map<string, FileChange[]>();
  let current: FileChange[] = [];
  for (const field of fields) {
    if (HASH.test(field)) {
      current = [];
      changes.set(field, current);
    } else if (field) current.push({ path: fields.next().value ?? "", isEdit: field === "M" });
  }
  return changes;
}

/** By commit and path. A binary or very large file has none. */
export async function patchesOf(worktree: string, hashes: readonly string[]): Promise<Map<string, Map<string, Patch>>> {
  const args = ["diff-tree", "--stdin", "-r", "--no-renames", "--no-ext-diff", "--no-textconv", "-U0"];
  const patches = new Map<string, Map<string, Patch>>();
  let [files, path] = [new Map<string, Patch>(), ""];
  let patch: Patch | undefined;
  for (const line of (await outputOf(worktree, args, hashes)).split("\n")) {
    if (HASH.test(line)) {
      files = new Map();
      patches.set(line, files);
    } else if (line.startsWith("diff ")) patch = undefined;
    else if (patch && line.startsWith("-")) patch.removed += `${line.slice(1)}\n`;
    else if (patch && line.startsWith("+")) patch.added += `${line.slice(1)}\n`;
    else if (line.startsWith("+++ b/")) path = line.slice("+++ b/".length).replace(/\t$/, "");
    else if (!patch && line.startsWith("@@")) {
      patch = { removed: "", added: "" };
      files.set(path, patch);
    }
  }
  return patches;
}

/** For each path that one of the commits renamed, the last name that they gave it. The commits come latest first. */
export async function lastNames(worktree: string, hashes: readonly string[]): Promise<Map<string, string>> {
  const args = ["diff-tree", "--stdin", "-r", "--find-renames", "--diff-filter=R", "--name-status", "-z"];
  const names = new Map<string, string>();
  for (const [, from = "", to = ""] of (await outputOf(worktree, args, hashes)).matchAll(/\0R\d+\0([^\0]+)\0([^\0]+)/g))
    if (!names.has(from)) names.set(from, names.get(to) ?? to);
  return names;
}
