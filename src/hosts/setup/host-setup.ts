// What set-up needs to know of a host.
import type { Scope } from "../../model/setup.ts";
import type { Editable } from "../../providers/config-files/draft.ts";
import type { Environment } from "../../providers/system/environment.ts";

/** Where Tenax is being set up, and how hosts start it there. */
export interface Site {
  scope: Scope;
  env: Environment;
  platform: NodeJS.Platform;
  /** The top of the current project. */
  project: string;
  /** Node and the script at user scope; `tenax` in a project, whose files go to other machines. */
  command: string[];
  /** Tenax's folders where they are not the default, for a host that does not hand its environment on. */
  variables: Record<string, string>;
}

/** One thing of Tenax's in one file. Adding it twice is adding it once. */
export interface Part {
  kind: "hooks" | "MCP server" | "instructions" | "plugin";
  path: string;
  /** Absent for a file that is not the one to use now, but may have been. */
  add?(file: Editable): void;
  remove(file: Editable): void;
  /** The commands that it has in the file, without Tenax's own arguments. */
  commands?(file: Editable): string[][];
}

export interface HostSetup {
  /** It is installed when this folder exists, or this program is on the PATH. */
  folder(env: Environment): string;
  program: string;
  parts(site: Site): Part[];
  /** Names the plugin or extension of Tenax's that already does all this, if there is one. */
  bundle?(site: Site): string | undefined;
  /** What keeps the parts from working once they are in place, and what the user can do about it. */
  obstacles?(site: Site): string[];
  /** What the host will ask of the user, where Tenax cannot see whether that was done. */
  approvals?(site: Site): string[];
}
