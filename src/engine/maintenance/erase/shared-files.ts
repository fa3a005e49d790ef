// Names the repositories' shared files that hold a purged memory. Only `share` changes those.

import { join } from "node:path";
import type { Purged } from "../../../model/erase.ts";
import { messageOf } from "../../../model/errors.ts";
import { filesIn } from "../../capture/shared/format.ts";
import { seesMachine } from "../../core/at-home.ts";
import type { Engine } from "../../core/engine.ts";
import { worktreeWithSharedFiles } from "../../core/shared-files.ts";

/** With `shownAs`, each path is given under that folder. */
export async function warningsOfFiles(worktree: string, { memories }: Purged, shownAs?: string): Promise<string[]> {
  const ids = new Set(memories.flatMap(({ id, fate }) => (fate === "kept" ? [] : id)));
  const { files } = ids.size > 0 ? await filesIn(worktree) : { files: [] };
  return files
    .flatMap(({ id, path }) => (id && ids.has(id) ? (shownAs ? join(shownAs, path) : path) : []))
    .map((path) => `It is shared as ${path}. Delete that file too. Git's history and other clones keep its text.`);
}

/** For the repositories that the caller is not in. The dashboard is in none. */
export async function warningsOfOtherCheckouts(engine: Engine, purged: Purged): Promise<string[]> {
  // A file is named after its text, and a server may keep the answer to a write. So it tells only in the dry run.
  if (engine.remote && !(seesMachine(engine) && purged.dryRun)) return [];
  const own = worktreeWithSharedFiles(engine);
  const warnings: string[] = [];
  for (const { kind, path } of await engine.store.catalogue.checkouts(engine.principal)) {
    if (kind !== "repository" || path === own) continue;
    // The purge is done by now, so nothing here may pass for its failure.
    const unread = (error: unknown): string[] => [`The shared files of ${path} were not checked: ${messageOf(error)}`];
    warnings.push(...(await warningsOfFiles(path, purged, path).catch(unread)));
  }
  return warnings;
}
