// A worktree that an agent works in. Nothing here can discard a change or a commit that the remote lacks.
import { existsSync, rmSync } from "node:fs";
import { devNull } from "node:os";
import { resolve } from "node:path";
import { TenaxError } from "../../../../model/errors.ts";
import { findRepository } from "../../../../providers/git/repository.ts";
import { type Clone, fetchRef, type Git, succeeds } from "./clone.ts";

export class Worktree {
  readonly folder: string;
  readonly branch: string;
  readonly #clone: Clone;
  readonly #git: Git;
  /** Commits that the remote is known to have. The first is the base's. */
  readonly #published: string[] = [];

  constructor(clone: Clone, folder: string, branch: string) {
    this.folder = folder;
    this.branch = branch;
    this.#clone = clone;
    // Hooks may be files of the worktree, which the agent can write.
    this.#git = clone.gitIn(folder, `core.hooksPath=${devNull}`);
  }

  get exists(): boolean {
    return existsSync(this.folder);
  }

  /** Makes it, or takes up what an earlier run left, and brings it up to date where that gives no conflict. */
  async open(baseBranch: string): Promise<void> {
    const base = await fetchRef(this.#clone, `refs/heads/${baseBranch}`);
    if (!base) throw new TenaxError("not_found", `The remote has no branch ${baseBranch} to start from.`);
    const pushed = await fetchRef(this.#clone, `refs/heads/${this.branch}`);
    this.#published.push(base, ...(pushed ? [pushed] : []));
    if (!this.exists) await this.#add(pushed ?? base);
    await this.commit("Keep what an interrupted run left");
    for (const commit of this.#published.toReversed())
      if (!(await succeeds(this.#git("merge", "--ff", "-m", "Merge the remote's changes", commit))))
        await succeeds(this.#git("merge", "--abort"));
  }

  /** Commits all uncommitted changes. Call it only when nothing else is at work in the folder. */
  async commit(message: string): Promise<void> {
    if (findRepository(this.folder)?.mark !== this.#clone.mark)
      throw new TenaxError("invalid_state", `${this.folder} is no worktree of ${this.#clone.path}. Move it away.`);
    // A git that was killed with the agent leaves this behind.
    rmSync(resolve(this.folder, await this.#git("rev-parse", "--git-path", "index.lock")), { force: true });
    await this.#git("add", "--all");
    if (await this.#git("diff", "--cached", "--name-only")) await this.#git("commit", "--quiet", "-m", message);
  }

  /** The paths that a pull request would show. */
  async changes(): Promise<string[]> {
    const listed = await this.#git("diff", "--name-only", "--no-renames", "-z", `${this.#published[0]}...HEAD`, "--");
    return listed.split("\0").filter(Boolean);
  }

  /** The files that a push would bring, in any of its commits, each with the lines that they add to it. */
  async unpushed(): Promise<Map<string, string>> {
    const flags = ["--patch", "--unified=0", "--format=", "--no-color", "--no-textconv", "--no-renames", "--no-prefix"];
    const patch = await this.#git("log", ...flags, "HEAD", "--not", ...this.#published, "--");
    const added = new Map<string, string>();
    for (const file of patch.split(/^diff --git .*\n/m)) {
      const [header = "", ...lines] = file.split("\n").filter((line) => line.startsWith("+"));
      const path = header.slice("+++ ".length).trim().replace(/^"|"$/g, "");
      if (lines.length > 0) added.set(path, [added.get(path) ?? "", ...lines.map((line) => line.slice(1))].join("\n"));
    }
    return added;
  }

  /** Never by force, and from the clone, so that the hooks that run are the user's own. */
  async push(): Promise<void> {
    const head = await this.#git("rev-parse", "HEAD");
    await this.#clone.git("push", "--quiet", this.#clone.remote, `${head}:refs/heads/${this.branch}`);
    this.#published.push(head);
  }

  /** Removes it and its branch, unless they hold anything that the remote does not. */
  async removeIfPublished(): Promise<void> {
    const { git } = this.#clone;
    if (!this.exists || (await this.#git("status", "--porcelain", "--untracked-files=normal"))) return;
    if (await this.#git("rev-list", "-1", "HEAD", `refs/heads/${this.branch}`, "--not", ...this.#published, "--"))
      return;
    await git("worktree", "remove", this.folder);
    await git("branch", "--delete", "--force", this.branch);
  }

  async #add(start: string): Promise<void> {
    const { git } = this.#clone;
    // Git still lists a worktree whose folder was deleted by hand. Pruning would drop the user's other ones too.
    await succeeds(git("worktree", "remove", this.folder));
    const hasBranch = await succeeds(git("rev-parse", "--verify", `refs/heads/${this.branch}`));
    const from = hasBranch ? [this.folder, this.branch] : ["-b", this.branch, this.folder, start];
    await git("worktree", "add", "--quiet", ...from);
  }
}
