// Whether the code that a memory names has moved since. The file's own lines tell, so a rebase changes nothing.
// A diff from the memory's commit would not do, since a memory is often saved before its work is committed.

import { existsSync } from "node:fs";
import type { StaleFile, StaleList } from "../../model/list.ts";
import type { StoredMemory } from "../../model/memory.ts";
import type { Namespace, NamespaceInput } from "../../model/namespace.ts";
import { lineHashes } from "../../providers/files/source-files.ts";
import { renamesSince } from "../../providers/git/repository.ts";
import { inTurn } from "../../util/async.ts";
import { seesMachine } from "../core/at-home.ts";
import type { Engine } from "../core/engine.ts";
import { repositoryFor } from "../core/locate.ts";
import { target } from "../core/namespaces.ts";
import { pagesOf } from "../core/pages.ts";
import { present } from "../core/records.ts";

/** A file with fewer of its lines left than this share is largely rewritten. */
const LINES_LEFT = 0.5;
/** Too few lines to tell a rewrite from an edit. */
const FEWEST_LINES = 3;

export type StaleCheck = (memory: StoredMemory) => Promise<StaleFile[]>;

function once<Value>(compute: (key: string) => Value): (key: string) => Value {
  const known = new Map<string, Value>();
  return (key) => (known.has(key) ? known : known.set(key, compute(key))).get(key) as Value;
}

/** The caller's worktree, or else a checkout of the project, if the caller may look at this machine's. */
export async function worktreeOf(engine: Engine, namespace: Namespace): Promise<string | undefined> {
  if (!seesMachine(engine)) return undefined;
  const checkouts = await engine.store.catalogue.checkouts(engine.principal);
  const elsewhere = checkouts.find(
    ({ namespaceId, kind, path }) => namespaceId === namespace.id && kind === "repository" && existsSync(path),
  );
  return (await repositoryFor(engine, namespace))?.worktree ?? elsewhere?.path;
}

/** Without a worktree to look in, nothing is stale. */
export async function staleCheck(engine: Engine, namespace: Namespace): Promise<StaleCheck> {
  const worktree = await worktreeOf(engine, namespace);
  if (!worktree) return async () => [];
  const [linesOf, renames] = [
    once((path) => lineHashes(worktree, path)),
    once((commit) => renamesSince(worktree, commit)),
  ];

  return async ({ fileMarks, commit }) => {
    const changes = await inTurn(Object.entries(fileMarks), async ([path, sample]): Promise<StaleFile[]> => {
      const lines = linesOf(path);
      if (!lines) {
        const renamedTo = commit ? (await renames(commit)).get(path) : undefined;
        return [renamedTo ? { path, change: "renamed", renamedTo } : { path, change: "deleted" }];
      }
      const left = sample.filter((hash) => lines.has(hash)).length;
      return sample.length >= FEWEST_LINES && left < sample.length * LINES_LEFT ? [{ path, change: "rewritten" }] : [];
    });
    return changes.flat();
  };
}

export async function listStale(engine: Engine, input: NamespaceInput): Promise<StaleList> {
  const { namespace } = await target(engine, input.namespace);
  const memories: StaleList["memories"] = [];
  if (!namespace) return { memories };
  const check = await staleCheck(engine, namespace);
  for await (const page of pagesOf(engine.store.read(namespace.id), { hasFileMarks: true })) {
    for (const memory of page) {
      const stale = await check(memory);
      if (stale.length > 0) memories.push({ ...present({ namespace, memory }), stale });
    }
  }
  return { memories };
}
