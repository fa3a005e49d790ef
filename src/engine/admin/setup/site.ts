// Where hosts are set up, and what is there already.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { HostSetup, Part, Site } from "../../../hosts/adapter.ts";
import { ADAPTERS } from "../../../hosts/registry.ts";
import { tenaxCommand } from "../../../hosts/setup/command.ts";
import { ALL_HOSTS, type AnyHost } from "../../../model/conversation.ts";
import type { Scope } from "../../../model/setup.ts";
import { keyVariablesOf } from "../../../providers/config.ts";
import { Draft, realPath } from "../../../providers/config-files/draft.ts";
import { findRepository } from "../../../providers/git/repository.ts";
import { type Environment, userHome } from "../../../providers/system/environment.ts";
import { isOnPath } from "../../../providers/system/on-path.ts";
import type { Engine } from "../../core/engine.ts";

export interface Setup extends HostSetup {
  host: AnyHost;
}

export function loadSetups(): Promise<Setup[]> {
  return Promise.all(ALL_HOSTS.map(async (host) => ({ host, ...(await ADAPTERS[host].setup()) })));
}

export function isInstalled(host: AnyHost, env: Environment): boolean {
  const { folder, program } = ADAPTERS[host];
  return existsSync(folder(env)) || isOnPath(program, env);
}

export function siteOf({ config, cwd }: Engine, scope: Scope): Site {
  const { env, home, modelDir } = config;
  const variables = {
    ...(home !== join(userHome(env), ".tenax") && { TENAX_HOME: home }),
    ...((env.TENAX_MODEL_DIR || env.XDG_CACHE_HOME) && { TENAX_MODEL_DIR: modelDir }),
  };
  return {
    scope,
    env,
    platform: process.platform,
    project: findRepository(cwd)?.worktree ?? cwd,
    command: tenaxCommand(scope, env),
    variables: scope === "user" ? variables : {},
    keyVariables: scope === "user" ? keyVariablesOf(config) : [],
  };
}

/** In the user's home folder, project scope would edit the user's own files. */
export function isAtHome({ project, env }: Site): boolean {
  return realPath(project) === realPath(userHome(env));
}

/** The commands with which these parts start Tenax now. Throws when one of their files is malformed. */
export function commandsIn(parts: readonly Part[]): string[][] {
  return parts.flatMap((part) => part.commands?.(new Draft(part.path)) ?? []);
}

/** Whether the host starts Tenax through these parts, as far as their files can be read. */
export function isSetUp(parts: readonly Part[]): boolean {
  return parts.some((part) => {
    try {
      return commandsIn([part]).length > 0;
    } catch {
      return false;
    }
  });
}

export const ONLY_MCP =
  "It has only the MCP server, and no hooks: nothing is recalled or captured unless its model calls a tool.";

export function hasOnlyMcp(parts: readonly Part[]): boolean {
  return parts.length > 0 && !parts.some(({ kind }) => kind === "hooks" || kind === "plugin");
}
