// A Tenax server as a remote: one person's machines exchange their projects through that person's namespaces on it.
import { LOCAL_PRINCIPAL, type NamespaceList } from "../../../model/access.ts";
import { quote, TenaxError } from "../../../model/errors.ts";
import { GLOBAL } from "../../../model/namespace.ts";
import type { ProjectIdentity } from "../../../model/sync-projects.ts";
import { emptyReport, type SyncReport } from "../../../model/sync-report.ts";
import type { RepositoryIdentity, SyncNamespace, SyncNamespaceList } from "../../../model/sync-server.ts";
import { baseOf, type ServerClient, serverClient } from "../../../providers/server/client.ts";
import type { Engine } from "../../core/engine.ts";
import type { Server } from "../../core/team.ts";
import { replicaOf } from "../exchange/replica.ts";
import { checkoutsOf } from "../identities.ts";
import { mergeIntoHolders } from "../moves.ts";
import { type LocalProject, localProjects, projectFor } from "../projects.ts";
import { settle } from "../settle.ts";
import { settleProjects } from "../settle-projects.ts";
import { contact, replicatedNames } from "./contact.ts";
import type { Progress } from "./replica.ts";
import { type Channel, changesSince, pullPage, push } from "./transfer.ts";

export interface ServerRemote extends Server {
  projects?: string[];
  /** This machine has not synced with it before. */
  isNew?: boolean;
}

/** Kept for each of the server's namespaces. */
interface Pairing extends Progress {
  project: string;
}

/** The server as one more replica that has the project. */
function identityOf({ id, name, description, repository }: SyncNamespace): ProjectIdentity {
  const blank = { kind: "repository" as const, remote: null, rootCommit: null, pathHash: null };
  const checkouts = [
    ...repository.remotes.map((remote) => ({ ...blank, remote })),
    ...repository.rootCommits.map((rootCommit) => ({ ...blank, rootCommit })),
  ];
  return {
    ...{ id, name, description, stack: [], isProject: false, life: 1 },
    stamps: { name: 0, description: description ? 1 : 0, stack: 0 },
    members: [{ id, stamp: checkouts.length, namespaceId: id, checkouts, apart: [] }],
  };
}

function repositoryOf({ members }: ProjectIdentity): RepositoryIdentity {
  const values = (name: "remote" | "rootCommit"): string[] => [
    ...new Set(checkoutsOf(members).flatMap((checkout) => checkout[name] ?? [])),
  ];
  return { remotes: values("remote"), rootCommits: values("rootCommit") };
}

const notSynced = (names: string[]): string =>
  `What is shared with others on the server is not synced: ${names.map(quote).join(", ")}. Use a \`servers\` entry for that.`;

class ServerSync {
  readonly #engine: Engine;
  readonly #client: ServerClient;
  readonly #list: SyncNamespaceList;
  readonly #source: string;
  readonly #report: SyncReport;
  readonly #skipped: string[] = [];

  constructor(engine: Engine, client: ServerClient, list: SyncNamespaceList, url: string, report: SyncReport) {
    [this.#engine, this.#client, this.#list, this.#report] = [engine, client, list, report];
    this.#source = `${list.principal} at ${baseOf(url).href}`;
  }

  /** `replicated` names the projects that have a replica. What this machine holds of them is private. */
  async run(chosen: string[] | undefined, replicated: string[]): Promise<void> {
    const [engine, { principal, namespaces, readOnly }] = [this.#engine, this.#list];
    const isChosen = (name: string): boolean => chosen?.includes(name) ?? !replicated.includes(name);
    const areChosen = (...names: string[]): boolean => (chosen ? names.some(isChosen) : names.every(isChosen));
    const own = namespaces.filter(({ owner }) => owner === principal);
    if (
      (await engine.store.catalogue.all()).some(({ id }) => own.some((each) => each.id === id)) &&
      principal === LOCAL_PRINCIPAL
    )
      await this.#requireOtherStore();
    const views = ((await this.#client.call("listNamespaces", {}, {})) as NamespaceList).namespaces;
    const paired = new Set<string>();
    for (const namespace of own) {
      // A team's project has a replica of its own, and this machine's project of that repository is private.
      const isTeams = Boolean(views.find(({ id }) => id === namespace.id)?.grants.length);
      if (isTeams) this.#skipped.push(namespace.name);
      const local = await projectFor(engine, identityOf(namespace), { create: !isTeams && isChosen(namespace.name) });
      if (local) paired.add(local.project.id);
      if (!local || local.withheld || !areChosen(local.identity.name, namespace.name)) continue;
      if (!isTeams) await this.#exchange(local, namespace.id);
      else if (chosen || (await this.#pairings()).has(namespace.id)) this.#refuse(notSynced([namespace.name]));
    }
    const earlier = new Set([...(await this.#pairings()).values()].map(({ project }) => project));
    for (const local of await localProjects(engine)) {
      const { project, identity, withheld } = local;
      if (paired.has(project.id) || withheld || !project.namespaceId || !isChosen(identity.name)) continue;
      // Sent again unasked, it would undo what may have been a purge.
      if (earlier.has(project.id))
        this.#refuse(
          `${quote(identity.name)} is gone from the server. Purge it here too, or create it there to send it again.`,
        );
      else if (!readOnly) await this.#upload(local);
    }
  }

  /** The projects on the server that neither this sync nor a replica brings here, since others share them. */
  leftOut(replicated: string[]): string[] {
    const ofOthers = this.#list.namespaces.filter(
      ({ owner, hasJoined }) => owner !== this.#list.principal && hasJoined,
    );
    const names = new Set([...this.#skipped, ...ofOthers.map(({ name }) => name)]);
    return [...names].filter((name) => !replicated.includes(name));
  }

  /** A store that was only imported from the server's has its namespaces' ids, but none of its tokens. */
  async #requireOtherStore(): Promise<void> {
    const { tokens } = (await this.#client.call("listTokens", {}, {})) as { tokens: { id: string }[] };
    if ((await this.#engine.store.accounts.tokens.all()).some(({ id }) => tokens.some((each) => each.id === id)))
      throw new TenaxError(
        "invalid_input",
        "That server serves this very store. Sync with it from your other machines.",
      );
  }

  async #pairings(): Promise<Map<string, Pairing>> {
    const prefix = this.#keyOf("");
    const states = await (await this.#engine.store.replication()).states<Pairing>(prefix);
    return new Map([...states].map(([key, pairing]) => [key.replace(prefix, ""), pairing]));
  }

  #keyOf(namespace: string): string {
    return `server ${this.#source} ${namespace}`;
  }

  #refuse(message: string): void {
    if (!this.#report.problems.some((each) => each.message === message))
      this.#report.problems.push({ kind: "refused", message });
  }

  async #upload(local: LocalProject): Promise<void> {
    const { identity, project } = local;
    if ((await changesSince(this.#engine, project, 0, undefined).next()).value.records.length === 0) return;
    const taken = this.#list.namespaces.filter(({ hasJoined }) => hasJoined).map(({ name }) => name);
    let name = identity.name;
    // A name that the user has joined must go on meaning the team's project.
    for (let number = 2; name !== GLOBAL && taken.includes(name); number++) name = `${identity.name}-${number}`;
    try {
      const input = { name, description: identity.description ?? undefined };
      const { id } = (await this.#client.call("createNamespace", input, {})) as { id: string };
      const repository = repositoryOf(identity);
      const made: SyncNamespace = {
        id,
        name,
        repository,
        description: null,
        owner: this.#list.principal,
        access: "own",
        hasJoined: true,
        isShared: false,
      };
      this.#list.namespaces.push(made);
      // Named as the project is here, so that the two are paired even without a repository.
      const foreign = identityOf(made);
      const members = [...foreign.members, ...identity.members.filter((each) => each.id === identity.id)];
      await this.#exchange((await projectFor(this.#engine, { ...foreign, members }, { create: false })) ?? local, id);
    } catch (error) {
      if (!(error instanceof TenaxError) || !["forbidden", "invalid_state"].includes(error.code)) throw error;
      this.#refuse(`${quote(identity.name)} was not sent. ${error.message}`);
    }
  }

  async #exchange({ project, identity }: LocalProject, namespace: string): Promise<void> {
    const [engine, report, source] = [this.#engine, this.#report, this.#source];
    const [replication, key] = [await engine.store.replication(), this.#keyOf(namespace)];
    const known = await replication.state<Pairing>(key);
    const pairing: Pairing = known?.project === project.id ? known : { project: project.id };
    const channel: Channel = {
      client: this.#client,
      principal: this.#list.principal,
      namespace,
      source,
      replica: report.replica,
      purgesRemoved: true,
    };
    const send = async (again: boolean): Promise<void> => {
      if (this.#list.readOnly) return;
      const more = { repository: repositoryOf(identity) };
      const { progress, accepted, refused } = await push(engine, project, channel, pairing, {
        ...(again && { again: () => true }),
        more,
      });
      report.pushed += accepted;
      for (const { message } of refused)
        this.#refuse(`The server refused a change to ${quote(identity.name)}, which stays on this machine. ${message}`);
      // A clock that is ahead is refused only until the server's has caught up.
      Object.assign(pairing, refused.some(({ code }) => code === "clock") ? { cursor: progress.cursor } : progress);
      await replication.setState(key, pairing);
    };
    // The server reconciles what it is sent, so pushing first leaves nothing to decide twice.
    await send(false);
    for (let isLast = false; !isLast; ) {
      const page = await pullPage(channel, pairing.cursor);
      // The stored cursor is from before the restore until all has been sent again, so a crash loses no such duty.
      if (page.snapshot === "restored") await send(true);
      if (page.records.length > 0)
        report.pulled += (await mergeIntoHolders(engine, project, page.records, { source, replica: source })).applied;
      if (page.cursor !== pairing.cursor)
        await replication.setState(key, Object.assign(pairing, { cursor: page.cursor }));
      isLast = page.isLast;
    }
    await settle(engine, project, null);
    await send(false);
  }
}

export async function syncWithServer(
  engine: Engine,
  { url, token, projects, isNew }: ServerRemote,
): Promise<SyncReport> {
  const client = serverClient({ url, token });
  try {
    const list = (await client.call("listSyncNamespaces", {}, {})) as SyncNamespaceList;
    const replica = await replicaOf(engine);
    const report = { ...emptyReport(replica.id), isNewReplica: replica.isNew };
    const replicated = await replicatedNames(engine, { url, token });
    if (replicated.length > 0) await contact(engine, { url, token }, { pull: "all", report });
    const sync = new ServerSync(engine, client, list, url, report);
    await sync.run(projects, replicated);
    const before = await localProjects(engine);
    // Two projects that have been joined each hold what the other's namespace on the server lacks.
    if ((await settleProjects(engine, before)).length < before.length) await sync.run(projects, replicated);
    // It is no fault unless the project was asked for, so it is said once.
    const leftOut = isNew && !projects ? sync.leftOut(replicated) : [];
    if (leftOut.length > 0) engine.notify(notSynced(leftOut));
    return report;
  } finally {
    client.close();
  }
}
