// Files that `tenax ui` and a home's servers share. Only the user can read them, so knowing their content
// authenticates.
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export const dashboardFile = (home: string, name = ""): string => join(home, "dashboard", name);

export function makeFolder(home: string): void {
  mkdirSync(dashboardFile(home), { recursive: true, mode: 0o700 });
}

export function writePrivate(home: string, name: string, text: string): void {
  makeFolder(home);
  const partial = dashboardFile(home, `.${process.pid}`);
  writeFileSync(partial, text, { mode: 0o600 });
  renameSync(partial, dashboardFile(home, name));
}

export function readPrivate(home: string, name: string): string | undefined {
  try {
    return readFileSync(dashboardFile(home, name), "utf8");
  } catch {
    return undefined;
  }
}

export function removePrivate(home: string, name: string): void {
  rmSync(dashboardFile(home, name), { force: true });
}

export function namesStarting(home: string, prefix: string): string[] {
  try {
    return readdirSync(dashboardFile(home)).filter((name) => name.startsWith(prefix));
  } catch {
    return [];
  }
}
