// What a hook gives the model when it reads or edits a file: the memories about that file.
import { existsSync, realpathSync, statSync } from "node:fs";
import { resolve } from "node:path";
import type { InjectionState } from "../../model/capture.ts";
import type { HookEvent } from "../../model/conversation.ts";
import { LIMITS } from "../../model/limits.ts";
import { pathInside } from "../../providers/files/source-files.ts";
import { isFilePath } from "../../text/entities.ts";
import type { Engine } from "../core/engine.ts";
import { repositoryOf } from "../core/locate.ts";
import { budgetAfter, type InjectedText, knownTo, NO_TEXT, withinHostLimit } from "./inject.ts";

/** Of one tool call. A command that names more is a search, and no reading. */
const MAX_FILES = 8;
const MAX_NAMES = 40;

/** The project's files among the names, as paths from its root. */
export function projectFiles(engine: Engine, agentFolder: string, names: readonly string[]): string[] {
  if (names.length === 0) return [];
  const [project, current] = [repositoryOf(engine), repositoryOf(engine.with({ cwd: agentFolder }))];
  // A sub-agent may work in another worktree of the same repository.
  const roots = [current?.path === project?.path ? current?.worktree : undefined, project?.worktree ?? engine.cwd];
  const files = names.slice(0, MAX_NAMES).flatMap((name) => {
    const path = resolve(agentFolder, name);
    const exists = existsSync(path);
    if (Buffer.byteLength(path) > LIMITS.pathBytes || (exists ? !statSync(path).isFile() : !isFilePath(name)))
      return [];
    const spellings = exists ? [path, realpathSync.native(path)] : [path];
    return roots.flatMap((root) => spellings.map((each) => root && pathInside(root, each))).find(Boolean) ?? [];
  });
  return [...new Set(files)].slice(0, MAX_FILES);
}

export async function injectionForFiles(
  engine: Engine,
  event: HookEvent,
  injected: InjectionState,
  touched: readonly string[],
): Promise<InjectedText> {
  const files = touched.filter((file) => !injected.coveredFiles?.includes(file));
  const budget = withinHostLimit(event.host, budgetAfter(engine, injected.tokens));
  if (files.length === 0 || budget === 0) return NO_TEXT;
  const result = await engine.call("recallFiles", {
    files,
    budget,
    exclude: [...injected.memories, ...injected.fixes].slice(-LIMITS.bulkItems),
    excludeSession: injected.compacted ? undefined : injected.session,
    known: knownTo(engine, event),
  });
  const memories = result.hits.map(({ id, abstract = "" }) => ({ id, abstract }));
  return { text: result.text, tokens: result.tokens, memories, coveredFiles: result.files };
}
