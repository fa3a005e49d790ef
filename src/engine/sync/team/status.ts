// What the user is told of a team's replica: in `status` and `doctor`, after a call, and at the start of a session.
import type { ServerStatus, WhoAmI } from "../../../model/access.ts";
import { messageOf } from "../../../model/errors.ts";
import { GLOBAL } from "../../../model/namespace.ts";
import type { Check } from "../../../model/repair.ts";
import type { SyncStatus } from "../../../model/sync.ts";
import { inTurn } from "../../../util/async.ts";
import type { Engine } from "../../core/engine.ts";
import { shownUrl, type Team, teamOf } from "../../core/team.ts";
import { type Audience, recentNotices, takeNotices } from "./notices.ts";
import {
  accountOf,
  allReplicated,
  existingReplicas,
  openReplica,
  privateNamespaces,
  type Replica,
  replicaPath,
  replicated,
} from "./replica.ts";

/** Past this, the daemon has not been keeping the replica current. */
const STALE_MS = 5 * 60_000;

async function countOffered(engine: Engine, team: Team): Promise<number> {
  return team.localName === GLOBAL ? 0 : (await (await import("./private.ts")).offeredMemories(engine, team)).length;
}

async function waitingIn(engine: Engine, replica: Replica): Promise<ServerStatus["waiting"]> {
  const { unsent } = await import("./contact.ts");
  const waiting: Record<string, number> = {};
  for (const each of await allReplicated(engine, replica))
    for (const { kind } of (await unsent(engine, replica, each)).records) waiting[kind] = (waiting[kind] ?? 0) + 1;
  return waiting;
}

const totalOf = (waiting: ServerStatus["waiting"]): number =>
  Object.values(waiting).reduce((sum, each) => sum + each, 0);

/** No server is contacted. */
export async function replicasHealth(engine: Engine): Promise<SyncStatus["servers"]> {
  return inTurn(await existingReplicas(engine), async ({ server, replica }) => {
    const { contactedAt: syncedAt = null, trouble: error = null } = await accountOf(replica);
    const waiting = totalOf(await waitingIn(engine, replica));
    return { address: shownUrl(server), syncedAt, error, problems: [], waiting };
  });
}

export async function statusOf(engine: Engine, team: Team): Promise<ServerStatus> {
  const replica = await openReplica(engine, replicaPath(engine, team));
  const { who, contactedAt = null, trouble = null } = await accountOf(replica);
  const waiting = await waitingIn(engine, replica);
  return {
    ...{ url: team.url, principal: who?.principal ?? null, contactedAt, trouble, waiting },
    local: await countOffered(engine, team),
    notices: (await recentNotices(engine, replica)).map(({ at, message }) => ({ at, message })),
  };
}

/** Each is given once to each audience. */
export async function unannounced(engine: Engine, team: Team, audience: Audience): Promise<string[]> {
  const replica = await openReplica(engine, replicaPath(engine, team));
  const notices = await takeNotices(engine, replica, audience);
  const key = `offered ${audience} ${team.localName}`;
  const own = await replicated(engine, replica, team.namespace);
  if (!own || (await privateNamespaces(engine, [own.binding])).length === 0 || (await replica.state.state(key)))
    return notices;
  await replica.state.setState(key, true);
  const count = await countOffered(engine, team);
  const offer =
    `This project's memories from before it used ${team.url} (${count}) stay private on this machine. ` +
    "To share them, run `tenax publish --local`. With --dry-run it lists them.";
  return count > 0 ? [...notices, offer] : notices;
}

export interface TeamNews {
  notices: string[];
  isStale: boolean;
}

/** For the start of a session, from the replica alone. Undefined outside a team's project. */
export async function teamNews(engine: Engine): Promise<TeamNews | undefined> {
  const team = await teamOf(engine);
  if (!team) return undefined;
  const { contactedAt } = await accountOf(await openReplica(engine, replicaPath(engine, team)));
  const isStale = contactedAt !== undefined && engine.clock().getTime() - Date.parse(contactedAt) > STALE_MS;
  return { notices: await unannounced(engine, team, "hook"), isStale };
}

export async function checkServer(engine: Engine): Promise<Check[]> {
  const team = await teamOf(engine);
  if (!team) return [];
  await (await import("./contact.ts")).contact(engine, team, { pull: [] });
  const server = await team.call<WhoAmI>("whoAmI", {}).then(
    ({ principal }): Check => ({
      name: "server",
      status: "ok",
      detail: `this folder's memory is on ${team.url}, as ${principal}`,
    }),
    (error): Check => ({ name: "server", status: "error", detail: messageOf(error) }),
  );
  const detail = await statusOf(engine, team).then(waitingNotice, messageOf);
  return detail ? [server, { name: "replica", status: "reduced", detail }] : [server];
}

/** For the end of `curate`, which says so if what it captured still waits. */
export async function sendCaptured(engine: Engine): Promise<void> {
  await (await import("./contact.ts")).syncReplicas(engine);
  const team = await teamOf(engine);
  if (!team) return;
  const waiting = waitingNotice(await statusOf(engine, team));
  for (const notice of [...(await unannounced(engine, team, "call")), ...(waiting ? [waiting] : [])])
    engine.notify(notice);
}

/** Undefined when nothing waits. */
function waitingNotice({ waiting, trouble }: ServerStatus): string | undefined {
  const count = totalOf(waiting);
  if (count === 0) return undefined;
  return `Changes wait for the server (${count}), and are kept until it takes them. ${trouble ?? ""}`.trim();
}
