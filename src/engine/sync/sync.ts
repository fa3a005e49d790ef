// Syncs with one remote or all of them, one sync at a time.
import { existsSync } from "node:fs";
import { messageOf, quote, TenaxError } from "../../model/errors.ts";
import { GLOBAL } from "../../model/namespace.ts";
import {
  type AddRemoteInput,
  isSound,
  type RemoteOutcome,
  type RemoteSettings,
  type Synced,
  type SyncInput,
} from "../../model/sync.ts";
import { emptyReport, KEY_PROBLEMS, type SyncProblem, type SyncReport } from "../../model/sync-report.ts";
import { isServer, openRemote } from "../../providers/remotes/addresses.ts";
import type { Remote } from "../../providers/remotes/remote.ts";
import { pollFor } from "../../providers/system/background.ts";
import { inTurn } from "../../util/async.ts";
import type { Engine } from "../core/engine.ts";
import { allNamespaces, namespaceNamed } from "../core/namespaces.ts";
import { listingOf } from "./exchange/names.ts";
import type { PeeringOptions } from "./exchange/peering.ts";
import { replicaOf } from "./exchange/replica.ts";
import { syncWith } from "./exchange/sync.ts";
import {
  homeKeyFile,
  keep,
  keptAt,
  keptRemotes,
  latestSync,
  noteSync,
  requireCoherent,
  settingsFor,
  withCurrentSettings,
} from "./remotes.ts";

const LEASE = "sync with remotes";
const KEY_MARKER = /^key-\w+\.id$/;
const PATIENCE_MS = 10 * 60_000;

const age = () => import("../../providers/remotes/age.ts");

/** Undefined, and the work is not done, while another sync is under way. */
export async function unlessSyncing<Result>(engine: Engine, work: () => Promise<Result>): Promise<Result | undefined> {
  return (await engine.localState()).leases.tryHolding(LEASE, work);
}

export async function afterOtherSync<Result extends object>(
  engine: Engine,
  work: () => Promise<Result>,
  patienceMs = PATIENCE_MS,
): Promise<Result> {
  const attempt = (): Promise<Result | undefined> => unlessSyncing(engine, work);
  const soon = await pollFor(attempt, 2000);
  if (soon) return soon;
  engine.notify("Waiting for another sync to finish.");
  const result = await pollFor(attempt, patienceMs);
  if (!result) throw new TenaxError("store_locked", "Another sync is still under way. Try again when it is done.");
  return result;
}

export function isKeyProblem({ kind }: SyncProblem): boolean {
  return KEY_PROBLEMS.some((each) => each === kind);
}

/** A token that is meant for one server is never sent to another. */
function tokenFor({ config: { env, servers } }: Engine, { address, tokenEnv }: RemoteSettings): string | undefined {
  if (tokenEnv) return env[tokenEnv];
  const server = servers.find(({ url }) => URL.parse(url)?.origin === new URL(address).origin);
  const isTaken = !server && servers.some((other) => !other.token && !other.tokenEnv);
  return isTaken ? undefined : (server?.token ?? env[server?.tokenEnv ?? "TENAX_TOKEN"]);
}

async function withRemote<Result>(
  { config }: Engine,
  settings: RemoteSettings,
  creates: boolean,
  work: (remote: Remote) => Promise<Result>,
): Promise<Result> {
  const remote = await openRemote(settings, config.env, creates);
  try {
    return await work(remote);
  } finally {
    await remote.close?.();
  }
}

export async function peeringOf({ address, endpoint, keyFile, projects }: RemoteSettings): Promise<PeeringOptions> {
  const cipher = keyFile ? await (await age()).cipherFrom(keyFile) : undefined;
  // Two services may each have a bucket of one name.
  return { address: endpoint ? `${address} at ${endpoint}` : address, cipher, projects };
}

async function syncWithRemote(engine: Engine, settings: RemoteSettings): Promise<SyncReport> {
  requireCoherent(settings);
  const { address: url, projects } = settings;
  if (isServer(url))
    return (await import("./team/sync.ts")).syncWithServer(engine, {
      url,
      token: tokenFor(engine, settings),
      projects,
      isNew: !(await latestSync(engine, url))?.syncedAt,
    });
  const peering = await peeringOf(settings);
  return withRemote(engine, settings, false, (remote) => syncWith(engine, { ...peering, remote }));
}

/** Never throws for a remote's failure, so that the others still get their turn. The caller holds the lease. */
export async function syncOne(
  engine: Engine,
  settings: RemoteSettings,
  prepare = async (): Promise<void> => {},
): Promise<RemoteOutcome> {
  const { address } = settings;
  const outcome = await prepare()
    .then(() => syncWithRemote(engine, settings))
    .then(
      (report): RemoteOutcome => ({ address, ...report, error: null }),
      async (error) => ({ address, ...emptyReport((await replicaOf(engine)).id), error: messageOf(error) }),
    );
  const { error, problems } = outcome;
  const before = await latestSync(engine, address);
  const ran = !error && !problems.some(isKeyProblem);
  // Settings that did not work are not remembered, nor is an address that was only mistyped.
  if (ran) await noteSync(engine, address, { settings, syncedAt: engine.clock().toISOString(), error, problems });
  else if (before || keptAt(engine, address))
    await noteSync(engine, address, { settings, syncedAt: null, ...before, error, problems });
  return outcome;
}

/** What one remote brought goes on to those before it. */
export async function syncAll(engine: Engine, remotes: RemoteSettings[]): Promise<RemoteOutcome[]> {
  const first = await inTurn(remotes, (settings) => syncOne(engine, settings));
  const lastToBring = first.findLastIndex(({ pulled }) => pulled > 0);
  return inTurn(first.entries(), async ([index, outcome]) => {
    if (index >= lastToBring || !isSound(outcome)) return outcome;
    const again = await syncOne(engine, remotes[index] as RemoteSettings);
    for (const count of ["pulled", "pushed", "compacted", "scrubbed", "repaired"] as const)
      again[count] += outcome[count];
    return { ...again, isNewReplica: again.isNewReplica || outcome.isNewReplica };
  });
}

/**
 * Checks the key against the remote, and returns its path if it had to be made. Batches show by themselves that they
 * are encrypted. A remote that has none yet gets a marker, or the next machine would start it in plain text.
 */
async function prepareKey(
  engine: Engine,
  remote: Remote,
  settings: RemoteSettings,
  encrypt: boolean | undefined,
): Promise<string | undefined> {
  const { address, keyFile } = settings;
  const names = await remote.list();
  const markers = names.filter((name) => KEY_MARKER.test(name));
  const isUnused = markers.length === 0 && listingOf(names).size === 0;
  const path = homeKeyFile(engine);
  const advice = `copy sync.key from your other machine to ${path}, and add --encrypt`;
  const isMissing = encrypt && keyFile === path && !existsSync(path);
  if (isMissing && !isUnused)
    throw new TenaxError(
      "invalid_state",
      `${address} is in use, and this machine has no key. If it is encrypted, ${advice}. If not, encrypt an empty remote.`,
    );
  if (isMissing) await (await age()).createKey(path);
  const { cipher } = await peeringOf(settings);
  const marker = `key-${cipher?.id}.id`;
  if (markers.length > 0 && !markers.includes(marker))
    throw new TenaxError(
      "invalid_state",
      `${address} is encrypted${keyFile ? " with another key" : ""}. To use it, ${advice}.`,
    );
  if (cipher && isUnused) await remote.put(marker, await cipher.encrypt(new Uint8Array()));
  return isMissing ? path : undefined;
}

async function syncGiven(engine: Engine, settings: RemoteSettings, encrypt: boolean | undefined): Promise<Synced> {
  requireCoherent(settings);
  const { address } = settings;
  const creates = !(await latestSync(engine, address)) && !keptAt(engine, address);
  let createdKey: string | undefined;
  const outcome = await syncOne(engine, settings, async () => {
    if (!isServer(address))
      createdKey = await withRemote(engine, settings, creates, (remote) =>
        prepareKey(engine, remote, settings, encrypt),
      );
  });
  return { ok: isSound(outcome), remotes: [outcome], createdKey };
}

async function syncKept(engine: Engine, { projects, ...options }: SyncInput): Promise<Synced> {
  const [option] = Object.entries(options).find(([, value]) => value) ?? [];
  if (option) throw new TenaxError("invalid_input", `${option} is for one remote. Name it too.`);
  const kept = keptRemotes(engine);
  const hasTeams = engine.config.servers.length > 0 && !projects;
  const teams = hasTeams ? await (await import("./team/contact.ts")).syncReplicas(engine) : [];
  if (kept.length + teams.length === 0)
    throw new TenaxError("invalid_state", "No remote is kept. Name one, or keep it with `tenax sync add REMOTE`.");
  const narrowed = kept
    .map((each) => ({
      ...each,
      projects: projects?.filter((name) => each.projects?.includes(name) ?? true) ?? each.projects,
    }))
    .filter((each) => each.projects?.length !== 0);
  if (narrowed.length + teams.length === 0)
    throw new TenaxError("invalid_input", "No kept remote has that project. See `tenax sync list`.");
  const remotes = [...teams, ...(await syncAll(engine, narrowed))];
  return { ok: remotes.every(isSound), remotes };
}

/** Only after a sync, which may have brought the project. */
async function warnOfUnsynced(engine: Engine, { ok }: Synced, projects: string[] = []): Promise<void> {
  if (!ok || projects.length === 0) return;
  const all = await allNamespaces(engine);
  for (const name of projects.filter((each) => each !== GLOBAL)) {
    const namespace = await namespaceNamed(engine, name);
    if (!namespace) engine.notify(`There is no project named ${quote(name)} yet, here or on the remote.`);
    else if (all.some(({ id, sealed }) => id === namespace.id && sealed))
      engine.notify(`${quote(name)} is sealed or off, so it is not synced.`);
  }
}

export function sync(caller: Engine, { remote, ...input }: SyncInput): Promise<Synced> {
  return afterOtherSync(caller, async () => {
    const engine = await withCurrentSettings(caller);
    const synced = await (remote === undefined
      ? syncKept(engine, input)
      : syncGiven(engine, await settingsFor(engine, { remote, ...input }), input.encrypt));
    await warnOfUnsynced(engine, synced, input.projects);
    return synced;
  });
}

/** Syncs first, so that a remote that cannot work is not kept. */
export function addRemote(caller: Engine, input: AddRemoteInput): Promise<Synced> {
  return afterOtherSync(caller, async () => {
    const engine = await withCurrentSettings(caller);
    const settings = await settingsFor(engine, input);
    const synced = await syncGiven(engine, settings, input.encrypt);
    const { error, problems } = synced.remotes[0] as RemoteOutcome;
    const obstacle = error ?? problems.find(isKeyProblem)?.message;
    if (obstacle) throw new TenaxError("invalid_state", `The remote was not added. ${obstacle}`);
    keep(caller, settings.address, settings);
    await warnOfUnsynced(engine, synced, input.projects);
    return synced;
  });
}
