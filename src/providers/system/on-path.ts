import { isAbsolute } from "node:path";
import which from "which";
import type { Environment } from "./environment.ts";

/** Looks for the program without running it. A copy of Windows' environment spells the variable "Path". */
export function isOnPath(program: string, env: Environment): boolean {
  const path = env.PATH ?? env.Path;
  // Given no path, the library would look on this process's own.
  return Boolean((path || isAbsolute(program)) && which.sync(program, { path, nothrow: true }));
}
