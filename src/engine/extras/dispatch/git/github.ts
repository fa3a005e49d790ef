// Issues, comments and pull requests, through the `gh` program.
import * as z from "zod/mini";
import { TenaxError } from "../../../../model/errors.ts";
import { type Exit, runProgram } from "../../../../providers/system/child.ts";
import type { Environment } from "../../../../providers/system/environment.ts";
import { oneLine, shorten } from "../../../../text/shorten.ts";

const TIMEOUT_MS = 120_000;
/** See `gh help exit-codes`. */
const SIGNED_OUT = 4;

function failureOf([group, verb]: string[], { code, stderr }: Exit): TenaxError {
  const said = shorten(oneLine(stderr), 500);
  if (code === SIGNED_OUT || /HTTP 401/.test(said))
    return new TenaxError("unauthenticated", "gh is not signed in, or its token is refused. Run `gh auth login`.");
  const message = `\`gh ${group} ${verb}\` failed: ${said || "it gave no answer"}`;
  if (/rate limit/i.test(said)) return new TenaxError("rate_limited", message);
  return new TenaxError(/Could not resolve to/.test(said) ? "not_found" : "invalid_state", message);
}

/** GitHub's own CLI, which holds the user's sign-in. No shell is involved, and texts go by stdin. */
export class Gh {
  readonly owner: string;
  /** As `--repo` takes it. */
  readonly repo: string;
  readonly #hostFlags: string[];
  readonly #env: Environment;

  constructor(repo: string, env: Environment) {
    const [, owner = "", host] = repo.split("/").reverse();
    this.owner = owner;
    this.repo = repo;
    this.#hostFlags = host ? ["--hostname", host] : [];
    this.#env = { ...env, GH_PROMPT_DISABLED: "1", NO_COLOR: "1", CLICOLOR_FORCE: undefined, GH_FORCE_TTY: undefined };
  }

  async run(args: string[], input?: string): Promise<string> {
    const exit = await runProgram("gh", args, { env: this.#env, input, timeoutMs: TIMEOUT_MS });
    if (!exit) throw new TenaxError("not_found", "gh is not on the PATH. Install it from https://cli.github.com.");
    if (exit.code !== 0) throw failureOf(args, exit);
    return exit.stdout;
  }

  /** Asks for the fields that the schema has. */
  async view<Shape extends z.ZodMiniObject>(args: string[], shape: Shape): Promise<z.output<Shape>> {
    return z.parse(shape, await this.#fields(args, shape));
  }

  async list<Shape extends z.ZodMiniObject>(args: string[], shape: Shape): Promise<z.output<Shape>[]> {
    return z.parse(z.array(shape), await this.#fields(args, shape));
  }

  async graphql<Data>(query: string, variables: object): Promise<Data> {
    return JSON.parse(await this.#api({ query, variables })).data;
  }

  /** Fails unless signed in. Undefined for a token that has no scopes, as fine-grained ones and apps' do not. */
  async scopes(): Promise<string[] | undefined> {
    const reply = await this.#api({ query: "query { viewer { login } }" }, "--include");
    return /^x-oauth-scopes: *(\S.*)$/im.exec(reply)?.[1]?.split(/[,\s]+/);
  }

  async #fields(args: string[], { shape }: z.ZodMiniObject): Promise<unknown> {
    return JSON.parse(await this.run([...args, "--json", Object.keys(shape).join()]));
  }

  #api(request: object, ...flags: string[]): Promise<string> {
    return this.run(["api", "graphql", ...this.#hostFlags, ...flags, "--input", "-"], JSON.stringify(request));
  }
}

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
