// One contact with a team's server: what waits in the replica is sent, and the replica is brought up to date. Whenever
// it holds something that it should not, a namespace is erased and fetched again, which needs no second kind of merge.
import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { LOCAL_PRINCIPAL, type WhoAmI } from "../../../model/access.ts";
import { messageOf, quote, TenaxError } from "../../../model/errors.ts";
import { GLOBAL } from "../../../model/namespace.ts";
import type { SyncRecord } from "../../../model/replication.ts";
import type { RemoteOutcome } from "../../../model/sync.ts";
import { emptyReport, type SyncReport } from "../../../model/sync-report.ts";
import type { PulledChanges, SyncNamespace, SyncNamespaceList } from "../../../model/sync-server.ts";
import { type ServerClient, serverClient } from "../../../providers/server/client.ts";
import type { SyncProject } from "../../../store/replication.ts";
import { authorOf, type Engine } from "../../core/engine.ts";
import { type Server, shownUrl } from "../../core/team.ts";
import { localStateEraser } from "../../maintenance/erase/local-state.ts";
import { currentRecords } from "../feed.ts";
import { merge } from "../merge.ts";
import { settle } from "../settle.ts";
import { addNotice } from "./notices.ts";
import { keepPrivately } from "./private.ts";
import {
  type Account,
  accountOf,
  allReplicated,
  type Binding,
  bindingKey,
  existingReplicas,
  maintaining,
  openReplica,
  type Replica,
  type Replicated,
  replicaPath,
  replicate,
} from "./replica.ts";
import { type Channel, changesSince, type Pushed, pullPage, push } from "./transfer.ts";

const SOURCE = "server";
/** A server that takes longer to answer its cheapest call counts as away. */
const PROBE_MS = 3000;
/** How long a brief contact goes on fetching, and how long any waits for another process's. */
const BRIEF_MS = 2000;
const POLL_MS = 15;
/** The time of the last contact is stored no more often, since that is a write to the disk. */
const NOTED_EVERY_MS = 60_000;

export interface ContactOptions {
  /** The names of the namespaces to bring up to date. */
  pull: readonly string[] | "all";
  /** Someone is waiting, so a long first fetch is left for later contacts to finish. */
  isBrief?: boolean;
  /** Counts what is sent and fetched. */
  report?: SyncReport;
}

async function projectOf({ state }: Replica, { namespace: { id } }: Replicated): Promise<SyncProject> {
  const project = { id, namespaceId: id, identity: {} };
  if (!(await state.projects()).some((known) => known.id === id)) await state.putProject(project);
  return project;
}

/** `through` is the sequence number up to which it looked. */
export async function unsent(
  engine: Engine,
  replica: Replica,
  each: Replicated,
): Promise<{ records: SyncRecord[]; through: number }> {
  const [project, since] = [await projectOf(replica, each), each.binding.pushedThrough];
  const found = { records: [] as SyncRecord[], through: 0 };
  for await (const { records, through } of changesSince(maintaining(engine, replica), project, since, SOURCE)) {
    found.records.push(...records);
    found.through = through;
  }
  return found;
}

/** As the server resolves a name for a read: the caller's own or a joined one first. */
function meantBy(reference: string, { namespaces }: SyncNamespaceList): Binding["server"] {
  const qualified = ({ name, owner }: SyncNamespace): string =>
    name.startsWith(`~${owner}/`) ? name : `~${owner}/${name}`;
  const exact = namespaces.find((each) => each.id === reference || qualified(each) === reference);
  if (exact) return { id: exact.id, access: exact.access, hasJoined: true };
  const named = namespaces.filter((each) => qualified(each) === `~${each.owner}/${reference}`);
  const chosen =
    named.find(({ name, hasJoined }) => name === reference && hasJoined) ?? (named.length === 1 && named[0]);
  return chosen ? { id: chosen.id, access: chosen.access, hasJoined: chosen.hasJoined } : undefined;
}

const isSameView = (a: Binding["server"], b: Binding["server"]): boolean => a?.id === b?.id && a?.access === b?.access;

/** Does its work on one replica, under that replica's lease. */
class Contact {
  readonly #home: Engine;
  readonly #engine: Engine;
  readonly #replica: Replica;
  readonly #url: string;
  readonly #client: ServerClient;
  #hasErased = false;
  #report = emptyReport("");

  constructor(home: Engine, replica: Replica, url: string, client: ServerClient) {
    [this.#home, this.#replica, this.#url, this.#client] = [home, replica, url, client];
    this.#engine = maintaining(home, replica);
  }

  async run(listed: SyncNamespaceList, { pull, isBrief, report }: ContactOptions): Promise<void> {
    this.#report = report ?? this.#report;
    const until = isBrief ? Date.now() + BRIEF_MS : Infinity;
    let list = listed;
    try {
      for (const found of await allReplicated(this.#home, this.#replica)) {
        const { name } = found.namespace;
        // The list is from before the lease, and nothing is erased on the word of an old one.
        if (found.binding.server && !isSameView(found.binding.server, meantBy(name, list))) list = await this.#list();
        const each = await this.#pushed(await this.#following(found, list), list);
        const isWanted = pull === "all" || pull.includes(name) || each.namespace.id !== found.namespace.id;
        if (isWanted) await this.#pull(each, list.principal, until);
      }
    } finally {
      await this.#wipe();
    }
  }

  /** For a token that the server no longer takes. What is captured from now on waits for the next token. */
  async eraseAll(): Promise<void> {
    for (const each of await allReplicated(this.#home, this.#replica))
      if (each.binding.server) await this.#lose(each, "no longer takes this token");
    await this.#wipe();
  }

  /** For the replica of a token that another has replaced. */
  async handOver(list: SyncNamespaceList): Promise<void> {
    await this.run(list, { pull: [] });
    for (const each of await allReplicated(this.#home, this.#replica)) await this.#erase(each, []);
    await this.#wipe();
  }

  async #list(): Promise<SyncNamespaceList> {
    return (await this.#client.call("listSyncNamespaces", {}, {})) as SyncNamespaceList;
  }

  async #bind({ namespace, binding: before }: Replicated, changes: Partial<Binding>): Promise<Replicated> {
    const binding = { ...before, ...changes };
    if (JSON.stringify(binding) !== JSON.stringify(before))
      await this.#replica.state.setState(bindingKey(namespace), binding);
    return { namespace, binding };
  }

  #channel({ namespace }: Replicated, serverId: string, principal: string): Channel {
    return {
      client: this.#client,
      principal,
      namespace: serverId,
      source: SOURCE,
      replica: namespace.id,
      tellsWorktrees: true,
    };
  }

  /** Erases it if what it was fetched from is out of reach now. */
  async #following(each: Replicated, list: SyncNamespaceList): Promise<Replicated> {
    const { server } = each.binding;
    const isLost = server && meantBy(each.namespace.name, list)?.id !== server.id;
    // After `join` the name means another namespace, and what was not sent to the former one must not go there.
    const isReplaced = list.namespaces.some(({ id }) => id === server?.id) && meantBy(each.namespace.name, list);
    return isLost ? this.#lose(each, "no longer has this project for you under this name", Boolean(isReplaced)) : each;
  }

  /** What the user expects is only told if they had unsent changes. */
  async #lose(each: Replicated, what: string, isExpected = false): Promise<Replicated> {
    const { name } = each.namespace;
    const { fresh, kept } = await this.#erase(each, []);
    const own = kept > 0 ? ` Your unsent changes (${kept}) are kept, private to this machine.` : "";
    if ((name !== GLOBAL && !isExpected) || kept > 0)
      await addNotice(
        this.#home,
        this.#replica,
        `${this.#url} ${what}, so the replica of ${quote(name)} was erased.${own}`,
      );
    return fresh;
  }

  /** Keeps what is unsent, and these records, in the user's own project. An empty namespace takes its place. */
  async #erase(each: Replicated, records: SyncRecord[]): Promise<{ fresh: Replicated; kept: number }> {
    const [{ store, state }, { namespace, binding }] = [this.#replica, each];
    let [kept, isErased] = [0, false];
    while (!isErased) {
      const seen = await store.read(namespace.id).changes.last();
      const own = new Map(
        [...records, ...(await unsent(this.#home, this.#replica, each)).records].map((one) => [one.key, one]),
      );
      kept = await keepPrivately(this.#home, binding.localName, [...own.values()]);
      isErased = await store.write(namespace.id, authorOf(this.#engine), async (writer) => {
        // A hook has written meanwhile.
        if ((await writer.changes.last())?.number !== seen?.number) return false;
        await (await writer.eraser()).voidCopies();
        await writer.namespace.remove();
        return true;
      });
    }
    await state.removeProject(namespace.id);
    await state.setState(bindingKey(namespace), undefined);
    const eraser = await localStateEraser(this.#home);
    await eraser?.removeInjections((given) => namespace.name === GLOBAL || given.namespace === binding.localName);
    this.#hasErased = true;
    return { fresh: await replicate(this.#home, this.#replica, namespace.name, binding.localName), kept };
  }

  async #wipe(): Promise<void> {
    if (!this.#hasErased) return;
    this.#hasErased = false;
    this.#home.embeddings.caches.results?.drop(undefined);
    const wipings = [await this.#replica.store.erasure.wipe(), await (await localStateEraser(this.#home))?.wipe()];
    for (const warning of wipings.flatMap((wiping) => wiping?.warnings ?? [])) this.#home.notify(warning);
  }

  /** As with any write, a name that the user has neither joined nor made gets a namespace of their own. */
  async #destination(name: string, meant: Binding["server"]): Promise<NonNullable<Binding["server"]>> {
    if (meant?.hasJoined) return meant;
    await this.#client.call("pushChanges", { namespace: name, create: true, replica: SOURCE, records: [] }, {});
    const made = meantBy(name, await this.#list());
    if (made?.hasJoined) return made;
    throw new TenaxError("forbidden", `This token may not create ${quote(name)}.`);
  }

  /** Sends what waits, and binds it to the namespace that its name means then. */
  async #pushed(found: Replicated, list: SyncNamespaceList): Promise<Replicated> {
    let [each, server] = [found, meantBy(found.namespace.name, list)];
    const { records: waiting, through } = await unsent(this.#home, this.#replica, each);
    let refused: Pushed["refused"] = [];
    try {
      if (waiting.length > 0) {
        server = await this.#destination(each.namespace.name, server);
        const cursor = server.id === each.binding.server?.id ? each.binding.cursor : undefined;
        const channel = this.#channel(each, server.id, list.principal);
        const pushed = await push(this.#engine, await projectOf(this.#replica, each), channel, {
          ...each.binding,
          cursor,
        });
        refused = pushed.refused;
        this.#report.pushed += pushed.accepted;
        const early = refused.find(({ code }) => code === "clock");
        if (early) throw new TenaxError("invalid_state", early.message);
        // Stored only once what was refused is safe, so that a crash before then sends it again.
        each = { ...each, binding: { ...each.binding, ...pushed.progress } };
        if (refused.length === 0) each = await this.#bind(found, pushed.progress);
      } else each = await this.#bind(each, { pushedThrough: through });
    } catch (error) {
      if (!(error instanceof TenaxError) || !["forbidden", "not_found"].includes(error.code)) throw error;
      refused = waiting.map((record) => ({ key: record.key, code: "forbidden", message: error.message, record }));
    }
    if (refused.length > 0) each = await this.#afterRefusal(each, refused);
    else if (each.binding.server && !isSameView(each.binding.server, server))
      each = (await this.#erase(each, [])).fresh;
    const isNew = server?.id !== each.binding.server?.id;
    return this.#bind(each, { server, isComplete: server ? !isNew && each.binding.isComplete : true });
  }

  async #afterRefusal(each: Replicated, refused: Pushed["refused"]): Promise<Replicated> {
    const records = refused.flatMap(({ code, record }) => (code === "purged" ? [] : record));
    const { fresh, kept } = await this.#erase(each, records);
    const reasons = [...new Set(refused.map(({ message }) => message))].slice(0, 3).join(" ");
    const own = kept > 0 ? " What you wrote is kept, private to this machine; `tenax publish --local` shares it." : "";
    const what = `${this.#url} refused changes to ${quote(each.namespace.name)} (${refused.length}).`;
    const message = `${what} ${reasons}${own}`;
    this.#report.problems.push({ kind: "refused", message });
    await addNotice(this.#home, this.#replica, message);
    return fresh;
  }

  /** Whether it has a record that the user may no longer read, or a text that was purged since. */
  async #holdsErased(project: SyncProject, { withdrawn, records }: PulledChanges): Promise<boolean> {
    const erasedAt = ({ version: { stamps } }: SyncRecord): number => stamps.purged ?? stamps.rewritten ?? 0;
    const erased = new Map(records.filter(erasedAt).map((record) => [record.key, erasedAt(record)]));
    for (const key of withdrawn) erased.set(key, Infinity);
    const held = erased.size > 0 ? await currentRecords(this.#engine, project, [...erased.keys()]) : [];
    return held.some((record) => record.value && erasedAt(record) < (erased.get(record.key) as number));
  }

  async #pull(found: Replicated, principal: string, until: number): Promise<void> {
    const { server } = found.binding;
    if (!server) return;
    let [each, applied] = [found, 0];
    for (let isLast = false; !isLast && (each === found || Date.now() < until); ) {
      const [project, channel] = [await projectOf(this.#replica, each), this.#channel(each, server.id, principal)];
      const page = await pullPage(channel, each.binding.cursor);
      if ((page.snapshot && each.binding.cursor) || (await this.#holdsErased(project, page))) {
        const again = page.snapshot === "restored" ? isOwn : undefined;
        const { progress, refused } = await push(this.#engine, project, channel, each.binding, { again });
        const sent = { ...each, binding: { ...each.binding, ...progress } };
        const fresh =
          refused.length > 0 ? await this.#afterRefusal(sent, refused) : (await this.#erase(sent, [])).fresh;
        each = await this.#bind(fresh, { server });
        continue;
      }
      if (page.records.length > 0)
        applied += (await merge(this.#engine, project, page.records, { source: SOURCE, replica: SOURCE })).applied;
      isLast = page.isLast;
      each = await this.#bind(each, { cursor: page.cursor, ...(isLast && { isComplete: true }) });
    }
    this.#report.pulled += applied;
    if (applied === 0) return;
    // The server reconciles, once for everyone.
    await settle(this.#engine, await projectOf(this.#replica, each), null);
    if (this.#home.embeddings.isWarm) void this.#home.embeddings.fillInBackground(each.namespace.id);
  }
}

const isOwn = ({ value }: SyncRecord): boolean => (value as { principal?: string })?.principal === LOCAL_PRINCIPAL;

/** Undefined when another process has held the replica for all of the time that this one may wait. */
async function holding(engine: Engine, { path }: Replica, work: () => Promise<void>): Promise<true | undefined> {
  const { leases } = await engine.localState();
  for (const until = Date.now() + BRIEF_MS; Date.now() < until; await setTimeout(POLL_MS))
    if (await leases.tryHolding(`replica ${basename(path)}`, () => work().then(() => true))) return true;
  return undefined;
}

/** A new token takes over from the same person's earlier ones, and from those that the server never took. */
async function takeOver(engine: Engine, { path }: Replica, line: Line, list: SyncNamespaceList): Promise<void> {
  const [ofServer] = basename(path).split("-");
  for (const name of readdirSync(dirname(path))) {
    if (!name.startsWith(`${ofServer}-`) || !name.endsWith(".db") || name === basename(path)) continue;
    const former = await openReplica(engine, join(dirname(path), name));
    const { principal = list.principal, agent = list.agent } = (await accountOf(former)).who ?? {};
    if (principal !== list.principal || agent !== list.agent || list.readOnly) continue;
    await holding(engine, former, () => new Contact(engine, former, line.url, line.client).handOver(list));
  }
}

interface Line {
  url: string;
  probe: ServerClient;
  client: ServerClient;
}

/** By the replica's path. One is dropped when it fails, so that no circuit breaker hides that the server is back. */
const lines = new Map<string, Line>();

function lineTo(path: string, { url, token }: Server): Line {
  const options = { url, token, retries: 0 };
  const line = lines.get(path) ?? {
    url,
    probe: serverClient({ ...options, timeoutMs: PROBE_MS }),
    client: serverClient(options),
  };
  lines.set(path, line);
  return line;
}

async function note(replica: Replica, changes: Account): Promise<void> {
  const before = await accountOf(replica);
  const isRecent = Date.parse(changes.contactedAt ?? "") - Date.parse(before.contactedAt ?? "") < NOTED_EVERY_MS;
  if (changes.who || changes.trouble !== before.trouble || (changes.contactedAt && !isRecent))
    await replica.state.setState("account", { ...before, ...changes });
}

/** Never throws. Returns why the server could not be asked at all; any later failure is only noted, for `status`. */
export async function contact(engine: Engine, server: Server, options: ContactOptions): Promise<unknown> {
  const path = replicaPath(engine, server);
  let [replica, list]: [Replica?, SyncNamespaceList?] = [];
  try {
    const [opened, line] = [await openReplica(engine, path), lineTo(path, server)];
    replica = opened;
    const work = new Contact(engine, opened, server.url, line.client);
    const listed = (await line.probe.call("listSyncNamespaces", {}, {}).catch(async (error) => {
      if (error?.code === "unauthenticated") await holding(engine, opened, () => work.eraseAll());
      throw error;
    })) as SyncNamespaceList;
    list = listed;
    if (!(await accountOf(opened)).who) {
      await takeOver(engine, opened, line, listed);
      await note(opened, { who: (await line.client.call("whoAmI", {}, {})) as WhoAmI });
    }
    if (await holding(engine, opened, () => work.run(listed, options)))
      await note(opened, { contactedAt: engine.clock().toISOString(), trouble: undefined });
    return undefined;
  } catch (error) {
    lines.delete(path);
    if (replica) await note(replica, { trouble: messageOf(error) }).catch(() => {});
    return list ? undefined : error;
  }
}

/** The names, in the home's store and on the server, of the projects that this token's replica keeps in step. */
export async function replicatedNames(engine: Engine, server: Server): Promise<string[]> {
  const path = replicaPath(engine, server);
  const all = existsSync(path) ? await allReplicated(engine, await openReplica(engine, path)) : [];
  return all.flatMap(({ namespace, binding }) => [namespace.name, binding.localName]);
}

/** With every server in the settings that has a replica here. `unlessAway` skips one that failed the last contact. */
export async function syncReplicas(engine: Engine, { unlessAway = false } = {}): Promise<RemoteOutcome[]> {
  const outcomes: RemoteOutcome[] = [];
  for (const { server, replica } of await existingReplicas(engine)) {
    if (unlessAway && (await accountOf(replica)).trouble) continue;
    const report = emptyReport(basename(replica.path, ".db"));
    await contact(engine, server, { pull: "all", report });
    outcomes.push({ address: shownUrl(server), ...report, error: (await accountOf(replica)).trouble ?? null });
  }
  return outcomes;
}
