import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { LIMITS } from "../model/limits.ts";
import type { Environment } from "../providers/system/environment.ts";
import { absolute, foldersUpFrom } from "../providers/system/folders.ts";
import { storable } from "../text/machine-text.ts";
import { shorten } from "../text/shorten.ts";
import type { HookDialect } from "./dialect.ts";

const MOST_FILES = 40;
/** `@docs/style.md` brings another file in. */
const IMPORT = /(?<=^|\s)@([\w~./\\-]+\.md)\b/g;

/** What the host gives its model from instruction files, without Tenax. */
export function instructionsOf(dialect: HookDialect, env: Environment, cwd: string, transcript: string | null): string {
  const paths = new Set(dialect.instructionFiles(env, [...foldersUpFrom(cwd)], transcript));
  const texts: string[] = [];
  for (const path of paths) {
    const file = existsSync(path) && texts.length < MOST_FILES ? statSync(path) : undefined;
    if (!file?.isFile() || file.size > LIMITS.knownBytes) continue;
    const text = readFileSync(path, "utf8");
    texts.push(text);
    for (const [, imported = ""] of text.matchAll(IMPORT)) paths.add(absolute(imported, dirname(path)));
  }
  return shorten(storable(texts.join("\n\n")), LIMITS.knownBytes);
}
