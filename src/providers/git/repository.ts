// What Tenax needs to know of a git repository. The questions asked on every call read .git directly,
// because starting git costs more than a search.
import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { runProgram } from "../system/child.ts";
import type { Environment } from "../system/environment.ts";
import { folderMark, foldersUpFrom } from "../system/folders.ts";

const GIT_TIMEOUT_MS = 5000;

export interface Repository {
  /** The top of the working tree that holds the folder. */
  worktree: string;
  /** The main working tree, which linked worktrees share. */
  path: string;
  mark: string;
  /** The folder with its configuration. */
  gitDir: string;
  branch: string | null;
  /** The remote's default branch, if the clone knows it. */
  defaultBranch: string | null;
}

export interface Lineage {
  /** `host/path` for a server, or an absolute path for a clone of a local folder. */
  remote: string | null;
  rootCommit: string | null;
}

function readLine(path: string): string | undefined {
  return existsSync(path) ? readFileSync(path, "utf8").trim() : undefined;
}

function repositoryAt(worktree: string): Repository | undefined {
  const dotGit = join(worktree, ".git");
  if (!existsSync(dotGit)) return undefined;
  const pointer = statSync(dotGit).isFile() ? readLine(dotGit)?.replace(/^gitdir:\s*/, "") : undefined;
  const gitDir = resolve(worktree, pointer ?? ".git");
  const head = readLine(join(gitDir, "HEAD"));
  if (!head) return undefined;
  const shared = readLine(join(gitDir, "commondir"));
  const commonDir = realpathSync.native(resolve(gitDir, shared ?? "."));
  const mainTree = basename(commonDir).startsWith(".") ? dirname(commonDir) : commonDir;
  return {
    worktree,
    path: shared ? mainTree : worktree,
    mark: folderMark(commonDir),
    gitDir: commonDir,
    // A repository with a reftable keeps ".invalid" here.
    branch: /^ref: refs\/heads\/(?!\.invalid$)(.+)$/.exec(head)?.[1] ?? null,
    defaultBranch:
      readLine(join(commonDir, "refs/remotes/origin/HEAD"))?.replace(/^ref: refs\/remotes\/origin\//, "") ?? null,
  };
}

export function findRepository(folder: string): Repository | undefined {
  for (const candidate of foldersUpFrom(folder)) {
    const repository = repositoryAt(candidate);
    if (repository) return repository;
  }
  return undefined;
}

/** For a folder that may be gone, or lie behind a link. */
export function repositoryAround(folder: string): Repository | undefined {
  return existsSync(folder) ? findRepository(realpathSync.native(folder)) : undefined;
}

/** Inside a git hook these point at the hook's repository, and would override the folder. */
export function withoutRepository(env: Environment): Environment {
  const { GIT_DIR, GIT_WORK_TREE, GIT_COMMON_DIR, GIT_INDEX_FILE, ...rest } = env;
  return rest;
}

/** Git's output, or undefined when git is missing or has no answer. */
export async function git(folder: string, ...args: string[]): Promise<string | undefined> {
  const options = { env: withoutRepository(process.env), timeoutMs: GIT_TIMEOUT_MS };
  const exit = await runProgram("git", ["-C", folder, ...args], options);
  return exit?.code === 0 ? exit.stdout.trim() : undefined;
}

/** One spelling for the SSH and HTTPS forms of a remote, without credentials. */
export function normaliseRemote(url: string, base: string): string {
  const server =
    /^(?:(?!file:)[a-z+]+:\/\/(?:[^/]*@)?([^/:]+)(?::\d+)?\/|(?:[^/@]+@)?([^/\\:]{2,}):(?!\/\/)\/?)([^?#]+)/i.exec(url);
  if (server) return `${server[1] ?? server[2]}/${server[3]}`.replace(/(?:\.git)?\/*$/, "").toLowerCase();
  const path = resolve(base, url.startsWith("file://") ? fileURLToPath(url) : url).replace(/[\\/]\.git$/, "");
  return existsSync(path) ? realpathSync.native(path) : path;
}

export function isServer(remote: string | null): boolean {
  return remote !== null && !isAbsolute(remote);
}

export async function remotesOf(path: string): Promise<string[]> {
  const listed = (await git(path, "remote", "-v")) ?? "";
  return [...listed.matchAll(/^\S+\t(.+) \(fetch\)/gm)].map(([, url = ""]) => normaliseRemote(url, path));
}

/**
 * The remote as the repository's own configuration spells it. Git may differ, since it follows includes and rewrites.
 */
export function configuredRemote({ gitDir, path }: Repository): string | null {
  const urls = new Map<string, string>();
  let remote: string | undefined;
  for (const line of (readLine(join(gitDir, "config")) ?? "").split("\n").map((each) => each.trim())) {
    if (line.startsWith("[")) remote = /^\[remote "(.*)"\]/.exec(line)?.[1];
    const url = /^url\s*=\s*(\S.*)/.exec(line)?.[1];
    if (remote && url && !urls.has(remote)) urls.set(remote, url.replaceAll("\\\\", "\\"));
  }
  const url = urls.get("origin") ?? urls.get([...urls.keys()].sort()[0] ?? "");
  return url ? normaliseRemote(url, path) : null;
}

export async function lineageOf(path: string): Promise<Lineage> {
  const [remotes = "", rootCommit] = await Promise.all([
    git(path, "remote", "-v"),
    git(path, "rev-list", "--max-parents=0", "--first-parent", "HEAD", "--"),
  ]);
  const url = (/^origin\t(.+) \(fetch\)/m.exec(remotes) ?? /^\S+\t(.+) \(fetch\)/m.exec(remotes))?.[1];
  return { remote: url ? normaliseRemote(url, path) : null, rootCommit: rootCommit || null };
}

/** Where each file that was renamed since the commit is now. Empty when git no longer has the commit. */
export async function renamesSince(worktree: string, commit: string): Promise<Map<string, string>> {
  const flags = ["--name-status", "--find-renames", "--diff-filter=R", "--no-ext-diff", "-z"];
  const output = /^[0-9a-f]+$/.test(commit)
    ? await git(worktree, "--no-optional-locks", "diff", ...flags, commit, "--")
    : "";
  return new Map([...(output ?? "").matchAll(/R\d+\0([^\0]+)\0([^\0]+)/g)].map(([, from = "", to = ""]) => [from, to]));
}
