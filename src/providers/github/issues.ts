// Issues and pull requests.
import * as z from "zod/mini";
import type { Gh } from "./gh.ts";

const Comment = z.object({
  author: z.object({ login: z.string() }),
  authorAssociation: z.string(),
  viewerDidAuthor: z.boolean(),
  body: z.string(),
});
export type Comment = z.output<typeof Comment>;

const Issue = z.object({
  number: z.number(),
  title: z.string(),
  body: z.string(),
  url: z.string(),
  state: z.string(),
  createdAt: z.string(),
  labels: z.array(z.object({ name: z.string() })),
  comments: z.array(Comment),
});
export type Issue = z.output<typeof Issue>;

const PullRequest = z.object({
  number: z.number(),
  url: z.string(),
  state: z.string(),
  isCrossRepository: z.boolean(),
  headRefOid: z.string(),
});
export type PullRequest = z.output<typeof PullRequest>;

const Repository = z.object({ defaultBranchRef: z.object({ name: z.string() }) });

export async function defaultBranchOf(gh: Gh): Promise<string> {
  return (await gh.view(["repo", "view", gh.repo], Repository)).defaultBranchRef.name;
}

export async function isPrivate(gh: Gh): Promise<boolean> {
  return (await gh.view(["repo", "view", gh.repo], z.object({ isPrivate: z.boolean() }))).isPrivate;
}

export function readIssue(gh: Gh, number: number): Promise<Issue> {
  return gh.view(["issue", "view", String(number), "--repo", gh.repo], Issue);
}

/** The open ones, the newest first. */
export function latestIssues(gh: Gh): Promise<Issue[]> {
  return gh.list(["issue", "list", "--repo", gh.repo, "--state", "open", "--limit", "100"], Issue);
}

export async function commentOn(gh: Gh, issue: number, body: string): Promise<void> {
  await gh.run(["issue", "comment", String(issue), "--repo", gh.repo, "--body-file", "-"], body);
}

/** The open one, or else the newest. Anyone's fork may have a branch of the same name, and does not count. */
export async function pullRequestOf(gh: Gh, branch: string): Promise<PullRequest | undefined> {
  const flags = ["--repo", gh.repo, "--head", branch, "--state", "all", "--limit", "100"];
  const own = (await gh.list(["pr", "list", ...flags], PullRequest)).filter((each) => !each.isCrossRepository);
  return own.find(({ state }) => state === "OPEN") ?? own[0];
}

/** Gives its URL. */
export async function openPullRequest(
  gh: Gh,
  { title, body, head, base }: Record<"title" | "body" | "head" | "base", string>,
): Promise<string> {
  const flags = ["--repo", gh.repo, `--head=${head}`, `--base=${base}`, `--title=${title}`, "--body-file", "-"];
  return (await gh.run(["pr", "create", ...flags], body)).trim();
}

export async function mergePullRequest(gh: Gh, { number, headRefOid }: PullRequest, method: string): Promise<void> {
  await gh.run(["pr", "merge", String(number), "--repo", gh.repo, `--${method}`, "--match-head-commit", headRefOid]);
}
