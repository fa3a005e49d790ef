// The remotes that this home knows: those kept in config.jsonc, and how the latest sync with each went.
import { isAbsolute, join, relative } from "node:path";
import { quote, TenaxError } from "../../model/errors.ts";
import type { RemoteHealth, RemoteSettings, Remotes, RemoveRemoteInput, SyncInput } from "../../model/sync.ts";
import { loadConfig } from "../../providers/config.ts";
import { Draft, itemsOf, realPath } from "../../providers/config-files/draft.ts";
import { JsonFile } from "../../providers/config-files/json.ts";
import { canonicalAddress, isFolder, isServer, typedAddress } from "../../providers/remotes/addresses.ts";
import { settingsPath } from "../../providers/system/environment.ts";
import { absolute } from "../../providers/system/folders.ts";
import type { Engine } from "../core/engine.ts";

const REMOTES = ["remotes"];
const LATEST = "latest-sync:";

export interface LatestSync extends Omit<RemoteHealth, "address"> {
  settings: RemoteSettings;
}

export const homeKeyFile = ({ config }: Engine): string => join(config.home, "sync.key");

/** For syncing. A process may be older than a remote's removal. */
export async function withCurrentSettings(engine: Engine): Promise<Engine> {
  const { remotes } = await loadConfig({ home: engine.config.home }, engine.config.env);
  return engine.with({ store: engine.store.unviewed(), config: { ...engine.config, remotes } });
}

/** An address that was mistyped in config.jsonc fails when it is synced with, and holds nothing else up. */
function addressOf(written: string, base: string): string {
  try {
    return canonicalAddress(written, base);
  } catch {
    return written.replace(/\/\/.*@/, "//…@");
  }
}

export function keptRemotes({ config: { remotes, home } }: Engine): RemoteSettings[] {
  return remotes.map(({ address, keyFile, ...rest }) => ({
    address: addressOf(address, home),
    ...(keyFile && { keyFile: absolute(keyFile, home) }),
    ...rest,
  }));
}

export function keptAt(engine: Engine, address: string): RemoteSettings | undefined {
  return keptRemotes(engine).find((kept) => kept.address === address);
}

export async function latestSync({ store }: Engine, address: string): Promise<LatestSync | undefined> {
  return (await store.replication()).state<LatestSync>(LATEST + address);
}

export async function noteSync({ store }: Engine, address: string, latest: LatestSync | undefined): Promise<void> {
  await (await store.replication()).setState(LATEST + address, latest);
}

/** The remotes that were synced with by hand, as they were then. */
export async function unkeptRemotes(engine: Engine): Promise<RemoteSettings[]> {
  const all = await (await engine.store.replication()).states<LatestSync>(LATEST);
  return [...all.values()].map(({ settings }) => settings).filter(({ address }) => !keptAt(engine, address));
}

function isInside(folder: string, path: string): boolean {
  const way = relative(realPath(folder), realPath(path));
  return !isAbsolute(way) && way.split(/[\\/]/)[0] !== "..";
}

/** Refuses a malformed address, and an option that would be ignored. */
export function requireCoherent({ address, keyFile, endpoint, region, tokenEnv }: RemoteSettings): void {
  canonicalAddress(address, ".");
  const { username, password, protocol = "" } = URL.parse(endpoint ?? "") ?? {};
  const fault = [
    keyFile && isServer(address) && "A server reads what it stores, so it cannot be encrypted.",
    keyFile && isFolder(address) && isInside(address, keyFile) && `The key is inside ${address}. Keep it elsewhere.`,
    (endpoint || region) &&
      (isFolder(address) || isServer(address)) &&
      "Only a bucket or a cloud's database has an endpoint or a region.",
    endpoint && !/^https?:$/.test(protocol) && "endpoint must be a URL, such as https://s3.example.com.",
    (username || password) && "endpoint must hold no credentials. Put them in the environment.",
    tokenEnv && !isServer(address) && "tokenEnv is only for a server.",
    tokenEnv && !/^[A-Z_][A-Z\d_]*$/.test(tokenEnv) && "tokenEnv must be a variable's name, such as TENAX_TOKEN.",
  ].find(Boolean);
  if (fault) throw new TenaxError("invalid_input", fault);
}

/**
 * What the input leaves out is as the remote is kept, or as it was last time: a forgotten flag must not send plain
 * text, or reach another service. Only a kept remote has a lasting choice of projects.
 */
export async function settingsFor(engine: Engine, input: SyncInput & { remote: string }): Promise<RemoteSettings> {
  const { remote, encrypt, keyFile, ...given } = input;
  const address = typedAddress(remote, engine.cwd);
  const known = keptAt(engine, address) ?? { ...(await latestSync(engine, address))?.settings, projects: undefined };
  const key = keyFile ? absolute(keyFile, engine.cwd) : (known.keyFile ?? (encrypt ? homeKeyFile(engine) : undefined));
  const fields = [{ address }, known, given, { keyFile: key }].flatMap((each) => Object.entries(each));
  return Object.fromEntries(fields.filter(([, value]) => value !== undefined)) as RemoteSettings;
}

/** Keeps the remote with these settings, or without any drops it. */
export function keep(engine: Engine, address: string, settings: RemoteSettings | undefined): void {
  const file = new Draft(settingsPath(engine.config.home));
  const json = new JsonFile(file);
  const entries = itemsOf(json.get(REMOTES)) as RemoteSettings[];
  for (const [position, entry] of [...entries.entries()].reverse())
    if (addressOf(entry.address, engine.config.home) === address) json.remove([...REMOTES, position]);
  // By its name alone, so that it is still found when the home moves.
  const keyFile = settings?.keyFile === homeKeyFile(engine) ? "sync.key" : settings?.keyFile;
  if (settings) json.append(REMOTES, { ...settings, ...(keyFile && { keyFile }) });
  file.save(0o600);
  engine.config.remotes = itemsOf(json.get(REMOTES)) as RemoteSettings[];
}

export async function listRemotes(engine: Engine): Promise<Remotes> {
  return { remotes: keptRemotes(await withCurrentSettings(engine)) };
}

export async function removeRemote(caller: Engine, { remote }: RemoveRemoteInput): Promise<Remotes> {
  const engine = await withCurrentSettings(caller);
  const address = addressOf(remote, engine.cwd);
  if (!keptAt(engine, address) && !(await latestSync(engine, address)))
    throw new TenaxError("not_found", `There is no remote ${quote(address)}. See \`tenax sync status\`.`);
  keep(caller, address, undefined);
  await noteSync(engine, address, undefined);
  return listRemotes(caller);
}
