// A clone of a repository, and leases that are held as refs on its remote.
import { TenaxError } from "../../../../model/errors.ts";
import { normaliseRemote, type Repository, withoutRepository } from "../../../../providers/git/repository.ts";
import { runProgram } from "../../../../providers/system/child.ts";
import type { Environment } from "../../../../providers/system/environment.ts";
import { oneLine, shorten } from "../../../../text/shorten.ts";

const TIMEOUT_MS = 10 * 60_000;
const REFS = "refs/tenax/leases/";

/** Gives what git printed. */
export type Git = (...args: string[]) => Promise<string>;

export interface Clone extends Pick<Repository, "path" | "mark"> {
  /** The name of the remote that is the GitHub repository. */
  remote: string;
  git: Git;
  gitIn(folder: string, ...settings: string[]): Git;
}

export function succeeds(command: Promise<unknown>): Promise<boolean> {
  return command.then(
    () => true,
    () => false,
  );
}

/** Undefined when none of its remotes is `repo`. The host is not compared, since SSH users give it an alias. */
export async function cloneOf(
  { path, mark }: Repository,
  repo: string,
  given: Environment,
): Promise<Clone | undefined> {
  const env = { ...withoutRepository(given), GIT_TERMINAL_PROMPT: "0" };
  const gitIn: Clone["gitIn"] =
    (folder, ...settings) =>
    async (...args) => {
      const flags = ["-C", folder, ...settings.flatMap((setting) => ["-c", setting])];
      const exit = await runProgram("git", [...flags, ...args], { env, timeoutMs: TIMEOUT_MS });
      if (exit?.code === 0) return exit.stdout.trim();
      const said = exit ? shorten(oneLine(exit.stderr.replace(/^hint:.*/gm, "")), 500) : "git is not on the PATH";
      throw new TenaxError("invalid_state", `\`git ${args[0]}\` failed: ${said}`);
    };
  const git = gitIn(path);
  const ending = `/${repo.split("/").slice(-2).join("/").toLowerCase()}`;
  const isRepo = (url: string): boolean =>
    normaliseRemote(url, path)
      .replaceAll("\\", "/")
      .replace(/\.git$/, "")
      .toLowerCase()
      .endsWith(ending);
  const remotes = [...(await git("config", "--list", "-z")).matchAll(/(?:^|\0)remote\.([^\n\0]+)\.url\n([^\0]+)/g)];
  const remote = remotes.find(([, , url = ""]) => isRepo(url))?.[1];
  return remote === undefined ? undefined : { path, mark, remote, git, gitIn };
}

/** The remote's refs that match, each with its commit. */
async function remoteRefs({ git, remote }: Clone, pattern: string): Promise<Map<string, string>> {
  const lines = (await git("ls-remote", remote, pattern)).matchAll(/^(\w+)\t(.+)$/gm);
  return new Map(Array.from(lines, ([, commit = "", ref = ""]) => [ref, commit]));
}

/** The commit that a ref of the remote points at. It moves no ref here, so that two runs can fetch at once. */
export async function fetchRef(clone: Clone, ref: string): Promise<string | undefined> {
  const commit = (await remoteRefs(clone, ref)).get(ref);
  if (commit) await clone.git("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--refmap=", clone.remote, ref);
  return commit;
}

export interface RemoteLease {
  holder: string;
  until: string;
}

const swap = ({ git, remote }: Clone, name: string, from: string, to: string): Promise<string> =>
  git("push", "--quiet", "--no-verify", `--force-with-lease=${REFS}${name}:${from}`, remote, `${to}:${REFS}${name}`);

export async function leasedNames(clone: Clone): Promise<string[]> {
  return Array.from((await remoteRefs(clone, `${REFS}*`)).keys(), (ref) => ref.slice(REFS.length));
}

export type Claim = { heldBy: RemoteLease } | { wasTakenOver: boolean; release(): Promise<unknown> };

/** Takes the lease if it is free, was this holder's, or has run out. */
export async function claimLease(clone: Clone, name: string, ours: RemoteLease, now: string): Promise<Claim> {
  const { git } = clone;
  const seen = await fetchRef(clone, REFS + name);
  if (seen) {
    const [holder = "", until = ""] = (await git("cat-file", "commit", seen)).split(/\s/).slice(-2);
    if (holder !== ours.holder && until > now) return { heldBy: { holder, until } };
  }
  const commit = await git("commit-tree", await git("mktree"), "-m", `Lease ${ours.holder} ${ours.until}`);
  try {
    await swap(clone, name, seen ?? "", commit);
  } catch (error) {
    if ((await remoteRefs(clone, REFS + name)).get(REFS + name) === seen) throw error;
    // Another machine changed the ref first.
    return claimLease(clone, name, ours, now);
  }
  return { wasTakenOver: seen !== undefined, release: () => swap(clone, name, commit, "") };
}
