// All that a dispatch works with, checked before anything changes.
import { join } from "node:path";
import { programOf, reportsDollars } from "../../../hosts/headless.ts";
import type { HeadlessHost } from "../../../model/conversation.ts";
import type { DispatchBoardInput } from "../../../model/dispatch.ts";
import type { Column, DispatchSettings } from "../../../model/dispatch-settings.ts";
import { TenaxError } from "../../../model/errors.ts";
import { repositoryAround } from "../../../providers/git/repository.ts";
import { settingsPath } from "../../../providers/system/environment.ts";
import { absolute } from "../../../providers/system/folders.ts";
import { isOnPath } from "../../../providers/system/on-path.ts";
import type { Engine } from "../../core/engine.ts";
import { modeOf } from "../../core/rules.ts";
import { type Board, openBoard } from "./git/board.ts";
import { type Clone, cloneOf, succeeds } from "./git/clone.ts";
import { defaultBranchOf, Gh } from "./git/github.ts";
import { Worktree } from "./git/worktree.ts";

type Settings = DispatchSettings & { agent: HeadlessHost; retries: number; timeLimit: number; command: string };

export interface Dispatcher {
  /** Works in the clone. */
  engine: Engine;
  settings: Settings;
  skipsPermissions: boolean;
  dryRun: boolean;
  gh: Gh;
  board: Board | undefined;
  clone: Clone;
  base: string;
  /** Holds this repository's worktrees, records and locks. */
  folder: string;
}

const misconfigured = (message: string): TenaxError => new TenaxError("invalid_config", message);

export function settingsFor({ config }: Engine, input: DispatchBoardInput): Settings {
  const written = config.dispatch.find(({ repo }) => repo.toLowerCase() === input.repo.toLowerCase());
  if (!written) {
    const entry = `"dispatch": [{ "repo": "${input.repo}", "gate": ["npm test"] }]`;
    throw misconfigured(`${input.repo} has no settings. Add ${entry} to ${settingsPath(config.home)}.`);
  }
  const { agent: usual = "claude-code", retries = 3, timeLimit = 60 } = written;
  const agent = input.agent ?? usual;
  // What was written for one agent does not fit another.
  const { model, command, args, prices } = agent === usual ? written : ({} as Partial<DispatchSettings>);
  return {
    ...written,
    ...{ agent, args, prices },
    command: programOf(agent, { command }, config.home),
    model: input.model ?? model,
    retries: input.retries ?? retries,
    timeLimit: input.timeLimit ?? timeLimit,
    maxBudget: input.maxBudget ?? written.maxBudget,
  };
}

async function checkAgent({ config: { env } }: Engine, { agent, command, maxBudget, prices }: Settings): Promise<void> {
  if (!isOnPath(command, env))
    throw misconfigured(
      `${command} was not found. Install it, or give its path as "command" in the dispatch settings.`,
    );
  if (maxBudget && !prices && !(await reportsDollars(agent)))
    throw misconfigured(`${agent} counts only tokens, so a spending limit needs "prices" in the dispatch settings.`);
}

async function findClone({ config, cwd }: Engine, { repo, path }: Settings): Promise<Clone> {
  const folder = path ? absolute(path, config.home) : cwd;
  const repository = repositoryAround(folder);
  const clone = repository && (await cloneOf(repository, repo, config.env));
  if (!clone)
    throw misconfigured(`${folder} is no clone of ${repo}. Run this in one, or give "path" in the dispatch settings.`);
  if (!(await succeeds(clone.git("var", "GIT_COMMITTER_IDENT"))))
    throw misconfigured("Git does not know who commits. Set user.name and user.email with `git config`.");
  return clone;
}

export async function openDispatcher(
  caller: Engine,
  input: DispatchBoardInput,
  columns: readonly Column[],
): Promise<Dispatcher> {
  const settings = settingsFor(caller, input);
  const gh = new Gh(settings.repo, caller.config.env);
  const scopes = await gh.scopes();
  if (settings.board && scopes && !scopes.includes("project"))
    throw new TenaxError("forbidden", "gh's token may not move cards. Run `gh auth refresh --scopes project`.");
  await checkAgent(caller, settings);
  const clone = await findClone(caller, settings);
  if ((await modeOf(caller, clone.path)) === "off")
    throw new TenaxError("forbidden", `A rule has Tenax off in ${clone.path}. See \`tenax rules list\`.`);

  const dryRun = input.dryRun ?? false;
  const config = { ...caller.config, namespace: input.namespace ?? caller.config.namespace };
  return {
    engine: caller.with({ config, cwd: clone.path, readOnly: dryRun }),
    ...{ settings, dryRun, gh, clone },
    skipsPermissions: input.dangerouslySkipPermissions ?? false,
    base: settings.base ?? (await defaultBranchOf(gh)),
    board: settings.board && (await openBoard(gh, settings.board, columns)),
    folder: join(config.home, "dispatch", ...settings.repo.toLowerCase().split("/")),
  };
}

export const nameOf = (issue: number): string => `issue-${issue}`;
export const branchOf = (issue: number): string => `agent/${nameOf(issue)}`;

export function worktreeOf({ clone, folder }: Dispatcher, issue: number): Worktree {
  return new Worktree(clone, join(folder, nameOf(issue)), branchOf(issue));
}
