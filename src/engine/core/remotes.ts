// Follows a repository's remote when it changes. Clones that no longer share one become projects of their own.

import type { StoredMemory } from "../../model/memory.ts";
import type { Checkout, Namespace } from "../../model/namespace.ts";
import { lineageOf, repositoryAround } from "../../providers/git/repository.ts";
import { inTurn } from "../../util/async.ts";
import { grouped } from "../../util/collections.ts";
import { authorOf, type Engine } from "./engine.ts";
import { firstFreeName, projectNameOf, stillThere } from "./locate.ts";
import { createNamespace } from "./namespaces.ts";
import { allMemories } from "./strays.ts";

/** A checkout as it was recorded, and as it is. */
interface Clone {
  before: Checkout;
  now: Checkout;
}

/** Equal for clones of one repository. A clone of a local folder has that folder's. */
function upstreamOf(checkout: Checkout, siblings: Checkout[]): string {
  const source = siblings.find(({ path }) => path === checkout.remote) ?? checkout;
  return source.remote ?? source.path;
}

async function bind(engine: Engine, to: string, { namespaceId, ...checkout }: Checkout): Promise<void> {
  await engine.store.write(to, authorOf(engine), (writer) => writer.namespace.bind(checkout));
}

/** Moves the clones to another project with the sessions and memories that came from them, or with `all` of them. */
async function transfer(engine: Engine, from: Namespace, to: string, clones: Clone[], all = false): Promise<void> {
  const paths = new Set<unknown>(clones.flatMap(({ before, now }) => [before.path, now.path]));
  const isTheirs = (worktree: string | null): boolean =>
    worktree !== null && (paths.has(worktree) || paths.has(repositoryAround(worktree)?.path));
  const reader = engine.store.read(from.id);
  const everySession = await reader.sessions.latest(undefined, await reader.sessions.count());
  const sessions = new Set(everySession.filter(({ worktree }) => all || isTheirs(worktree)).map(({ id }) => id));
  const cameFromThem = ({ session, metadata }: StoredMemory): boolean =>
    all || sessions.has(session ?? "") || paths.has(metadata.checkout);
  const memories = (await allMemories(reader)).filter(cameFromThem).map(({ id }) => id);
  await engine.store.move(from.id, { to, sessions: [...sessions], memories }, authorOf(engine));
  for (const { now } of clones) await bind(engine, to, now);
}

async function splitOff(engine: Engine, project: Namespace, clones: Clone[]): Promise<void> {
  const { now } = clones[0] as Clone;
  const { path, remote, mark } = now;
  const known = await engine.store.catalogue.checkouts(engine.principal);
  // Another process may have done this already.
  if (known.some((checkout) => checkout.mark === mark && checkout.namespaceId !== project.id)) return;
  const relative = known.find(
    (other) => remote !== null && other.remote === remote && other.namespaceId !== project.id,
  );
  if (relative) return transfer(engine, project, relative.namespaceId, clones);
  const { id, name } = await createNamespace(engine, (await firstFreeName(engine, now, known)).name);
  await engine.store.write(id, authorOf(engine), async (writer) => {
    await writer.namespace.remember({ splitFrom: project.id, firstCheckout: mark });
    if (project.sealed) await writer.namespace.update({ sealed: true });
  });
  await transfer(engine, project, id, clones);
  engine.notify(`${path} no longer shares a remote with "${project.name}", and is now the project "${name}".`);
}

/** The checkout that the project began with. Memories that do not say where they were saved are its own. */
function founderOf({ name, state }: Namespace, clones: Clone[]): Clone | undefined {
  const firstName = state.formerNames?.[0] ?? name;
  return (
    clones.find(({ before }) => before.mark === state.firstCheckout) ??
    clones.find(({ before }) => projectNameOf(before.path) === firstName) ??
    clones[0]
  );
}

/** Brings the project's checkouts up to date. */
export async function followRemotes(engine: Engine, project: Namespace, known: Checkout[]): Promise<void> {
  const recorded = known.filter(({ namespaceId, kind }) => namespaceId === project.id && kind === "repository");
  const clones = await inTurn(recorded.filter(stillThere), async (before): Promise<Clone> => {
    const { remote, rootCommit } = await lineageOf(before.path);
    // Without git nothing is known, which is not the same as having no remote.
    return { before, now: remote || rootCommit ? { ...before, remote, rootCommit } : before };
  });
  const current = clones.map(({ now }) => now);
  if (clones.every(({ before, now }) => before.remote === now.remote)) return;

  // Only former clones of each other are split: `project add` may have joined unrelated repositories on purpose.
  for (const [upstream, family] of grouped(clones.map((clone) => [upstreamOf(clone.before, recorded), clone]))) {
    const founder = founderOf(project, family) as Clone;
    const parts = grouped(family.map((clone) => [upstreamOf(clone.now, current), clone]));
    for (const part of parts.values()) if (!part.includes(founder)) await splitOff(engine, project, part);
    const staying = parts.get(upstreamOf(founder.now, current)) ?? [];
    for (const { before, now } of staying) if (before.remote !== now.remote) await bind(engine, project.id, now);
    // A deleted clone's old remote would lead the next copy of a starter into this project.
    const deleted = recorded.filter((checkout) => checkout.remote === upstream && !stillThere(checkout));
    if (founder.now.remote !== upstream)
      for (const checkout of deleted) await bind(engine, project.id, { ...checkout, remote: founder.now.remote });

    // After a repository moves, its clones get the new remote one by one, and are then one project again.
    const { splitFrom } = project.state;
    const { remote } = founder.now;
    const rejoins = remote && known.some((other) => other.namespaceId === splitFrom && other.remote === remote);
    if (splitFrom && rejoins) await transfer(engine, project, splitFrom, staying, staying.length === clones.length);
  }
}
