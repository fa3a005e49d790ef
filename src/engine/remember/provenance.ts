import type { StoredMemory } from "../../model/memory.ts";
import type { Namespace } from "../../model/namespace.ts";
import { git } from "../../providers/git.ts";
import type { Engine } from "../engine.ts";
import { repositoryOf } from "../projects/locate.ts";
import { activeSessionsHere } from "../sessions/sessions.ts";

type Provenance = Pick<StoredMemory, "agent" | "session" | "branch" | "commit">;

/** Looks once at where the caller is, and answers for each memory of the call. */
export async function provenanceFor(
  engine: Engine,
  namespace: Namespace,
): Promise<(memory: StoredMemory) => Promise<Provenance>> {
  const here = repositoryOf(engine);
  const checkouts = here ? await engine.store.catalogue.checkouts(engine.principal) : [];
  // The caller's branch says nothing about another project.
  const repository = checkouts.some(({ mark, namespaceId }) => mark === here?.mark && namespaceId === namespace.id)
    ? here
    : undefined;
  const sessions = await activeSessionsHere(engine, engine.store.read(namespace.id));
  let head: Promise<string | undefined> | undefined;

  return async (memory) => {
    const candidates = sessions.filter(({ agent }) => !memory.agent || agent === memory.agent);
    // With two at work here, a guess could credit the wrong one.
    const session = memory.session || candidates.length > 1 ? undefined : candidates[0];
    const namesFiles = repository && memory.files.length > 0;
    if (namesFiles) head ??= git(repository.worktree, "rev-parse", "HEAD");
    return {
      agent: memory.agent ?? session?.agent ?? null,
      session: memory.session ?? session?.id ?? null,
      branch: repository?.branch ?? null,
      commit: (namesFiles && (await head)) || null,
    };
  };
}
