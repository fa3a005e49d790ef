// Namespaces as things that are made, shared and deleted.
import type {
  CreateNamespaceInput,
  DeleteNamespaceInput,
  GrantInput,
  NamespaceList,
  NamespaceView,
  PermissionList,
  SharedTranscript,
  ShareTranscriptInput,
} from "../../model/access.ts";
import { quote, TenaxError } from "../../model/errors.ts";
import { GLOBAL, type NamespaceInput } from "../../model/namespace.ts";
import { inTurn } from "../../util/async.ts";
import { authorOf, type Engine } from "../core/engine.ts";
import { allNamespaces, createNamespace, existingNamespace } from "../core/namespaces.ts";
import { namesakeNotice, type Reached, requireOwner } from "../core/reach.ts";
import { isSealed } from "../core/rules.ts";
import { prepareForReaders } from "../write/publish.ts";
import { MissingAccess } from "./missing-access.ts";

async function viewOf(engine: Engine, namespace: Reached, missing = new MissingAccess(engine)): Promise<NamespaceView> {
  const { id, name, owner, description, access, createdAt, updatedAt } = namespace;
  const sealed = await isSealed(engine, namespace);
  const grants = await missing.inGrants(namespace, await engine.store.catalogue.grants(id));
  const notice = await namesakeNotice(engine, namespace);
  return { id, name, owner, description, access, sealed, grants, createdAt, updatedAt, ...(notice && { notice }) };
}

export async function showNamespace(engine: Engine, { namespace }: NamespaceInput): Promise<NamespaceView> {
  return viewOf(engine, await existingNamespace(engine, namespace));
}

export async function listNamespaces(engine: Engine): Promise<NamespaceList> {
  const missing = new MissingAccess(engine);
  return { namespaces: await inTurn(await allNamespaces(engine), (namespace) => viewOf(engine, namespace, missing)) };
}

export async function addNamespace(
  engine: Engine,
  { name, description }: CreateNamespaceInput,
): Promise<NamespaceView> {
  if ((await engine.store.catalogue.named(engine.principal, [name])).length > 0)
    throw new TenaxError("invalid_state", `You have a namespace named ${quote(name)} already.`);
  return viewOf(engine, await createNamespace(engine, name, description));
}

export async function deleteNamespace(
  engine: Engine,
  { namespace: name, force, includeRetired }: DeleteNamespaceInput,
): Promise<NamespaceView> {
  const namespace = await existingNamespace(engine, name);
  requireOwner(namespace);
  const view = await viewOf(engine, namespace);
  const { removeNamespace } = await import("../maintenance/erase/namespace.ts");
  await removeNamespace(engine, namespace, async (writer) => {
    if (force) return;
    if ((await writer.index.sizes()).some(({ shelf }) => !(includeRetired && shelf === "retired")))
      throw new TenaxError(
        "invalid_state",
        `${quote(view.name)} is not empty. To delete all that it holds, for good, pass force.`,
      );
  });
  const { wipeFiles } = await import("../maintenance/erase/purge.ts");
  for (const warning of (await wipeFiles(engine)).warnings) engine.notify(warning);
  return view;
}

export async function listPermissions(engine: Engine, input: NamespaceInput): Promise<PermissionList> {
  const { name, owner, grants } = await showNamespace(engine, input);
  return { namespace: name, owner, grants };
}

export async function grant(
  engine: Engine,
  { namespace: name, principal, permission }: GrantInput,
): Promise<PermissionList> {
  const namespace = await existingNamespace(engine, name);
  requireOwner(namespace);
  if (namespace.name === GLOBAL)
    throw new TenaxError("invalid_input", '"global" is each person\'s own. Share a project instead.');
  if (await isSealed(engine, namespace))
    throw new TenaxError("invalid_state", `${quote(namespace.name)} is sealed, and cannot be shared.`);
  if (principal === namespace.owner) return listPermissions(engine, { namespace: namespace.id });
  const earlier = await engine.store.catalogue.grants(namespace.id);
  const withheld = earlier.length === 0 ? await prepareForReaders(engine, namespace) : 0;
  const isNew = !earlier.some((each) => each.principal === principal);
  await engine.store.write(namespace.id, authorOf(engine), async (writer) => {
    await writer.namespace.grant(principal, permission);
    if (isNew) await writer.namespace.setJoined(principal, false);
  });
  const permissions = await listPermissions(engine, { namespace: namespace.id });
  const warning = permissions.grants.find((each) => each.principal === principal)?.warning;
  const notice = [
    ...(warning ? [warning] : []),
    ...(isNew ? [`To work in it by its name, ${principal} must run \`tenax namespace join ${namespace.id}\`.`] : []),
    ...(withheld > 0
      ? [`Preferences and captured memories (${withheld}) stay yours alone. See \`tenax publish --all --dry-run\`.`]
      : []),
  ].join("\n");
  return { ...permissions, ...(notice && { notice }) };
}

/** Taking away reading takes writing with it. Anyone may give up their own. */
export async function revoke(
  engine: Engine,
  { namespace: name, principal, permission }: GrantInput,
): Promise<PermissionList> {
  const namespace = await existingNamespace(engine, name);
  if (principal !== engine.principal) requireOwner(namespace);
  if (principal === namespace.owner)
    throw new TenaxError("invalid_input", "An owner cannot lose access. Delete the namespace instead.");
  await engine.store.catalogue.revoke(namespace.id, principal, permission, authorOf(engine));
  return {
    namespace: namespace.name,
    owner: namespace.owner,
    grants: await new MissingAccess(engine).inGrants(namespace, await engine.store.catalogue.grants(namespace.id)),
  };
}

export async function shareTranscript(
  engine: Engine,
  { namespace, session, shared }: ShareTranscriptInput,
): Promise<SharedTranscript> {
  const { id } = await existingNamespace(engine, namespace);
  const turns = await engine.store.write(id, authorOf(engine), (writer) => writer.turns.share(session, shared));
  if (turns === 0)
    throw new TenaxError("not_found", `You have no transcript ${quote(session)} here. See \`tenax transcripts list\`.`);
  return { session, shared, turns };
}
