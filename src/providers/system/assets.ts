import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { foldersUpFrom } from "./folders.ts";

/** This code runs from src/, from dist/lib/ and from the CLI's bundle, each at another depth. */
const MANIFEST =
  [...foldersUpFrom(import.meta.dirname)].map((folder) => join(folder, "package.json")).find(existsSync) ?? "";

/** The path of a file that the build put into the package. */
export function assetPath(name: string): string {
  return packagePath("dist", "assets", name);
}

/** The path of a file of the package, such as one under integrations/. */
export function packagePath(...parts: string[]): string {
  return join(dirname(MANIFEST), ...parts);
}

export function programPath(): string {
  return packagePath("dist", "tenax.cjs");
}

export function requireAsset<Module>(name: string): Module {
  return createRequire(MANIFEST)(assetPath(name));
}

export function packageVersion(): string {
  return JSON.parse(readFileSync(MANIFEST, "utf8")).version;
}
