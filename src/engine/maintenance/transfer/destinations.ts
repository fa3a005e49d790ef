// Which namespace an import's records go to.
import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import { quote, TenaxError } from "../../../model/errors.ts";
import { newNamespaceId } from "../../../model/ids.ts";
import type { IncomingOf } from "../../../model/incoming.ts";
import { GLOBAL, type Namespace } from "../../../model/namespace.ts";
import { authorOf } from "../../core/engine.ts";
import { type Location, locateProject } from "../../core/locate.ts";
import { allNamespaces, forWriting, target } from "../../core/namespaces.ts";
import { reach, requireCreatable } from "../../core/reach.ts";
import type { Run } from "./run.ts";

type Details = Partial<Pick<Namespace, "description" | "stack" | "sealed">>;

function noted(run: Run, namespace: Namespace, isNew: boolean): Namespace {
  if (!run.namespaces.has(namespace.id)) run.count(isNew ? "added" : "existing", "namespace");
  run.namespaces.set(namespace.id, namespace);
  return namespace;
}

async function onceNamed({ engine }: Run, name: string): Promise<Namespace | undefined> {
  const all = await allNamespaces(engine);
  return all.find(({ owner, state }) => owner === engine.principal && state.formerNames?.includes(name));
}

/** A dry run does not create a missing namespace, and treats it as empty. */
export async function named(run: Run, given: string | undefined, id?: string): Promise<Namespace> {
  const { engine, input, now } = run;
  const { name, namespace } = await target(engine, given);
  const found =
    namespace ??
    [...run.namespaces.values()].find((each) => each.name === name) ??
    (given === input.namespace ? undefined : await onceNamed(run, name));
  if (found) return noted(run, found, false);
  requireCreatable(engine, name);
  // The keyword index tells namespaces apart by the ends of their ids.
  const isFree = id && !(await engine.store.catalogue.all()).some((other) => other.id.endsWith(id.slice(-12)));
  const at = now.toISOString();
  const blank = { name, owner: engine.principal, description: null, stack: [], sealed: false, state: {} };
  const planned = { ...blank, id: isFree ? id : newNamespaceId(), createdAt: at, updatedAt: at };
  if (input.dryRun) return noted(run, planned, true);
  if (isFree) await engine.store.catalogue.create(planned, authorOf(engine));
  return noted(run, await forWriting(engine, given), true);
}

/** Only what the namespace lacks. What was sealed anywhere stays sealed. */
async function complete({ engine, input }: Run, namespace: Namespace, given: Details): Promise<void> {
  const details: Details = {
    ...(given.description && !namespace.description && { description: given.description }),
    ...(given.stack?.length && namespace.stack.length === 0 && { stack: given.stack }),
    ...(given.sealed && !namespace.sealed && { sealed: true }),
  };
  if (input.dryRun || Object.keys(details).length === 0) return;
  await engine.store.write(namespace.id, authorOf(engine), (writer) => writer.namespace.update(details));
  Object.assign(namespace, details);
}

/** An export's namespace is the one with its id, else the one with its name, else it is made as it was. */
export async function forExported(run: Run, exported: Namespace): Promise<Namespace> {
  const { engine, input } = run;
  const { catalogue } = engine.store;
  if (input.namespace !== undefined) {
    const original = await catalogue.byId(exported.id);
    if (original && original.id !== (await target(engine, input.namespace)).namespace?.id)
      throw new TenaxError("invalid_input", `Its project is in this store already, as ${quote(original.name)}.`);
    const chosen = await named(run, input.namespace);
    if (chosen.name !== GLOBAL) await complete(run, chosen, { sealed: exported.sealed });
    return chosen;
  }
  const held = (await catalogue.byId(exported.id)) ?? (await catalogue.named(exported.owner, [exported.name]))[0];
  if (held) await complete(run, held, exported);
  return noted(run, held ?? (input.dryRun ? exported : await catalogue.create(exported, undefined)), !held);
}

async function projectAt({ engine }: Run, path: string | undefined): Promise<Location | undefined> {
  return path && isAbsolute(path) && existsSync(path) ? locateProject(engine.with({ cwd: path }), false) : undefined;
}

/** Another tool's project is the one that its folder belongs to here, else the one with its name. */
export async function forDeclared(run: Run, declared: IncomingOf<"namespace">): Promise<Namespace> {
  const { engine, input } = run;
  if (input.namespace !== undefined) return named(run, input.namespace);
  const there = declared.namespace === GLOBAL ? undefined : await projectAt(run, declared.path);
  const isKnown = there?.namespace && !there.claimsName;
  const id = declared.id?.toLowerCase();
  const sameId = await reach(engine, id ? await engine.store.catalogue.byId(id) : undefined);
  const namespace = await named(run, sameId?.name ?? (isKnown ? there.name : declared.namespace), id);
  // Everyone has a global of their own.
  if (namespace.name === GLOBAL || input.dryRun) return namespace;
  await complete(run, namespace, declared);
  await engine.store.write(namespace.id, authorOf(engine), async (writer) => {
    if (there?.checkout && !isKnown && (await writer.namespace.checkouts()).length === 0)
      await writer.namespace.bind(there.checkout);
    for (const principal of declared.readers ?? []) await writer.namespace.grant(principal, "read");
    for (const principal of declared.writers ?? []) await writer.namespace.grant(principal, "write");
  });
  return namespace;
}
