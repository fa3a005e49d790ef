// How syncing is going, for `sync status`, `status` and `doctor`. No remote is contacted.
import { messageOf } from "../../model/errors.ts";
import type { Check } from "../../model/repair.ts";
import { isSound, type RemoteHealth, type RemoteSettings, type SyncStatus, troublesOf } from "../../model/sync.ts";
import { isServer } from "../../providers/remotes/addresses.ts";
import { inTurn } from "../../util/async.ts";
import type { Engine } from "../core/engine.ts";
import { waitingFor } from "./exchange/sync.ts";
import { keptAt, keptRemotes, latestSync, unkeptRemotes, withCurrentSettings } from "./remotes.ts";
import { peeringOf } from "./sync.ts";

async function healthOf(engine: Engine, { address }: RemoteSettings): Promise<RemoteHealth> {
  const { syncedAt = null, error = null, problems = [] } = (await latestSync(engine, address)) ?? {};
  return { address, syncedAt, error, problems };
}

export function keptHealth(engine: Engine): Promise<RemoteHealth[]> {
  return inTurn(keptRemotes(engine), (settings) => healthOf(engine, settings));
}

export function checkRemote(health: RemoteHealth): Check {
  const { address, syncedAt } = health;
  const [trouble] = troublesOf(health);
  const when = syncedAt ? `was last synced at ${syncedAt}` : "has not been synced yet";
  if (!trouble && syncedAt) return { name: "sync", status: "ok", detail: `${address} ${when}` };
  return { name: "sync", status: "reduced", detail: `${address} ${when}. ${trouble ?? "Run `tenax sync`."}` };
}

export async function checkSync(engine: Engine): Promise<Check[]> {
  return (await keptHealth(engine)).map(checkRemote);
}

export async function syncStatus(caller: Engine): Promise<SyncStatus> {
  const engine = await withCurrentSettings(caller);
  const remotes = await inTurn([...keptRemotes(engine), ...(await unkeptRemotes(engine))], async (settings) => {
    const entry = {
      ...(await healthOf(engine, settings)),
      kept: Boolean(keptAt(engine, settings.address)),
      encrypted: Boolean(settings.keyFile),
      projects: settings.projects ?? null,
    };
    // Counting writes the latest changes down as versions.
    if (engine.readOnly || isServer(settings.address)) return { ...entry, waiting: null };
    try {
      return { ...entry, waiting: await waitingFor(engine, await peeringOf(settings)) };
    } catch (error) {
      return { ...entry, waiting: null, error: messageOf(error) };
    }
  });
  const hasTeams = engine.config.servers.length > 0;
  const servers = hasTeams ? await (await import("./team/status.ts")).replicasHealth(engine) : [];
  return { ok: [...remotes, ...servers].every(isSound), remotes, servers };
}
