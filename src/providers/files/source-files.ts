// What a memory needs to know of the files that it names, and of the package that they are in.
import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { foldersUpFrom } from "../system/folders.ts";

const LARGEST_FILE = 2 * 1024 * 1024;
const SAMPLED_LINES = 24;
const MANIFESTS = [
  "package.json",
  "Cargo.toml",
  "go.mod",
  "pyproject.toml",
  "pom.xml",
  "build.gradle",
  "build.gradle.kts",
  "composer.json",
  "Gemfile",
];

/** The path from the worktree's top, with forward slashes. Undefined for one that leads outside. */
export function pathInside(worktree: string, path: string): string | undefined {
  const from = relative(worktree, path);
  return from.split(sep)[0] === ".." || isAbsolute(from) ? undefined : from.split(sep).join("/");
}

function isFile(path: string): boolean {
  return existsSync(path) && statSync(path).isFile();
}

/** Finds a named file from the working directory, or else from the top. */
export function locateFile(worktree: string, cwd: string, name: string): string | undefined {
  return [cwd, worktree]
    .map((base) => pathInside(worktree, resolve(base, name)))
    .find((path) => path !== undefined && isFile(join(worktree, path)));
}

/** FNV-1a, cut to 20 bits: enough to know a line again, and too little to give its text away. */
function hashOf(line: string): number {
  let hash = 0x811c9dc5;
  for (let i = 0; i < line.length; i++) hash = Math.imul(hash ^ line.charCodeAt(i), 0x01000193);
  return hash >>> 12;
}

/** The hashes of a file's lines, without regard to spacing and quotes. Undefined when it is not there. */
export function lineHashes(worktree: string, path: string): Set<number> | undefined {
  const file = join(worktree, path);
  if (pathInside(worktree, file) === undefined || !isFile(file)) return undefined;
  if (statSync(file).size > LARGEST_FILE) return new Set();
  const lines = readFileSync(file, "latin1")
    .split("\n")
    .map((line) => line.replace(/[\s"';,]+/g, ""));
  return new Set(lines.filter((line) => line.length > 2).map(hashOf));
}

/** The smallest hashes are a fair sample of the lines. */
export function sampleOf(worktree: string, path: string): number[] {
  return [...(lineHashes(worktree, path) ?? [])].sort((a, b) => a - b).slice(0, SAMPLED_LINES);
}

/** The nearest folder below the top that has a manifest of its own. */
export function packageAt(worktree: string, folder: string): string | null {
  for (const candidate of foldersUpFrom(folder)) {
    const path = pathInside(worktree, candidate);
    if (!path) break;
    if (MANIFESTS.some((manifest) => existsSync(join(candidate, manifest)))) return path;
  }
  return null;
}

export function packageOfFile(worktree: string, path: string): string | null {
  return packageAt(worktree, dirname(join(worktree, path)));
}
