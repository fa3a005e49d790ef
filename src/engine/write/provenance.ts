import { realpathSync } from "node:fs";
import { LIMITS } from "../../model/limits.ts";
import { isCommit, type StoredMemory } from "../../model/memory.ts";
import { GLOBAL, type Namespace } from "../../model/namespace.ts";
import { locateFile, packageAt, packageOfFile, sampleOf } from "../../providers/files/source-files.ts";
import { git, type Repository } from "../../providers/git/repository.ts";
import { filesIn } from "../../text/entities.ts";
import { inTurn } from "../../util/async.ts";
import { sessionAtWork } from "../core/active-sessions.ts";
import type { Engine } from "../core/engine.ts";
import { target } from "../core/namespaces.ts";
import { isSealed } from "../core/rules.ts";

type CodeMarks = Pick<StoredMemory, "files" | "fileMarks" | "commit" | "package">;

/** Records how the files that memories name look now. Git is asked once, and only when one of them exists. */
export function codeMarker({ cwd }: Engine, { worktree }: Repository): (memory: StoredMemory) => Promise<CodeMarks> {
  const folder = realpathSync.native(cwd);
  let head: Promise<string | undefined> | undefined;
  return async (memory) => {
    const given = memory.files.map((name) => locateFile(worktree, folder, name) ?? name);
    const present = [...memory.files, ...filesIn(memory.content)].flatMap(
      (name) => locateFile(worktree, folder, name) ?? [],
    );
    const files = [...new Set([...given, ...present])].slice(0, LIMITS.labels);
    if (files.length > 0) head ??= git(worktree, "rev-parse", "HEAD");
    const packages = [...new Set(present.map((path) => packageOfFile(worktree, path)))];
    return {
      files,
      fileMarks: Object.fromEntries(present.map((path) => [path, sampleOf(worktree, path)])),
      commit: (files.length > 0 && (await head)) || null,
      package:
        packages.length === 0 ? packageAt(worktree, folder) : packages.length === 1 ? (packages[0] ?? null) : null,
    };
  };
}

/** What an agent saves to `global` is part of its session in the project, unless a seal keeps even that in. */
async function holdersOfSessions(engine: Engine, namespace: Namespace): Promise<Namespace[]> {
  const project = namespace.name === GLOBAL ? (await target(engine, undefined)).namespace : undefined;
  return project && project.id !== namespace.id && !(await isSealed(engine, project))
    ? [project, namespace]
    : [namespace];
}

/** Adds the session, the branch and the state of the code. */
export async function withProvenance(
  engine: Engine,
  namespace: Namespace,
  repository: Repository | undefined,
  memories: readonly StoredMemory[],
): Promise<StoredMemory[]> {
  const holders = memories.every(({ session }) => session) ? [] : await holdersOfSessions(engine, namespace);
  const finders = await inTurn(holders, ({ id }) => sessionAtWork(engine, engine.store.read(id)));
  const marksOf = repository && codeMarker(engine, repository);
  // Clones may get different remotes later, and each then takes its own memories along.
  const checkouts = repository ? await engine.store.catalogue.checkouts(engine.principal) : [];
  const hasClones =
    checkouts.filter(({ namespaceId, kind }) => namespaceId === namespace.id && kind === "repository").length > 1;
  const traced = memories.map(async (memory) => {
    // A commit belongs to no session or branch, and says nothing of how its files look now.
    const { commit } = memory.metadata;
    if (isCommit(memory)) return { ...memory, commit: typeof commit === "string" ? commit : null };
    const session = memory.session ? undefined : finders.map((find) => find(memory.agent)).find(Boolean);
    return {
      ...memory,
      ...(await marksOf?.(memory)),
      ...(hasClones && !memory.session && !session && { metadata: { ...memory.metadata, checkout: repository?.path } }),
      agent: memory.agent ?? session?.agent ?? null,
      session: memory.session ?? session?.id ?? null,
      branch: (engine.remote ?? repository)?.branch ?? null,
    };
  });
  return Promise.all(traced);
}
