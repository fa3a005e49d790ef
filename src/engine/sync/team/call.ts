// Decides who answers a call in a project of a team's server. The server does, except that the replica serves hooks and
// capture, reads that must also cover the user's private memories, and what can be done while the server is away.
import { messageOf, TenaxError, unless } from "../../../model/errors.ts";
import { canonicalId } from "../../../model/ids.ts";
import { GLOBAL, type Namespace } from "../../../model/namespace.ts";
import type { Engine } from "../../core/engine.ts";
import type { Team } from "../../core/team.ts";
import { toServer } from "./principals.ts";
import {
  accountOf,
  answering,
  atHome,
  mayAddTo,
  openReplica,
  privateNamespaces,
  type Replica,
  type Replicated,
  replicaPath,
  replicate,
  replicated,
} from "./replica.ts";

export interface Call {
  name: string;
  input: { namespace?: string; id?: unknown; allProjects?: boolean };
  isWrite: boolean;
  /** A replica can answer it. With "merged" it is a read that covers several namespaces. */
  offline?: "merged" | "plain";
  /** Checks permission again, and runs it on this engine's store. */
  runHere(engine: Engine, input: Record<string, unknown>): Promise<unknown>;
  runOnServer(): Promise<unknown>;
}

const hasCode = (error: unknown, ...codes: TenaxError["code"][]): error is TenaxError =>
  error instanceof TenaxError && codes.includes(error.code);

const isOutage = (error: unknown): error is TenaxError => hasCode(error, "store_unavailable");

class TeamCall {
  readonly #engine: Engine;
  readonly #team: Team;
  readonly #replica: Replica;
  readonly #call: Call;

  constructor(engine: Engine, team: Team, replica: Replica, call: Call) {
    [this.#engine, this.#team, this.#replica, this.#call] = [engine, team, replica, call];
  }

  async answer(): Promise<unknown> {
    const { name, offline } = this.#call;
    await replicate(this.#engine, this.#replica, GLOBAL);
    if (name === "recordConversation") return this.#record();
    if (this.#engine.hasDeadline && offline) return this.#forHook();
    if (this.#team.isFolders) await this.#own();
    const result = (await this.#onPrivateRecord()) ?? (await this.#withContact());
    const { statusOf, unannounced } = await import("./status.ts");
    for (const notice of await unannounced(this.#engine, this.#team, "call")) this.#engine.notify(notice);
    return name === "status" ? { ...(result as object), server: await statusOf(this.#engine, this.#team) } : result;
  }

  #own(): Promise<Replicated> {
    return replicate(this.#engine, this.#replica, this.#team.namespace, this.#team.localName);
  }

  async #private(): Promise<Namespace[]> {
    const [engine, { namespace, localName }] = [this.#engine, this.#team];
    const [own, global] = await Promise.all([namespace, GLOBAL].map((name) => replicated(engine, this.#replica, name)));
    return privateNamespaces(engine, [{ ...own?.binding, localName }, ...(global ? [global.binding] : [])]);
  }

  async #onReplica(): Promise<unknown> {
    const { input, isWrite, runHere } = this.#call;
    const own = await this.#own();
    const { server } = own.binding;
    if (isWrite && server?.access === "read" && server.hasJoined)
      throw new TenaxError("forbidden", "You may not write to that namespace. Ask its owner for a grant.");
    const engine = await answering(this.#engine, this.#replica, own, isWrite ? [] : await this.#private());
    const result = await runHere(engine, input.namespace ? { ...input, namespace: own.namespace.name } : input);
    const { who } = await accountOf(this.#replica);
    return who && !engine.hasDeadline ? toServer(result, who.principal) : result;
  }

  /** Someone who may only read keeps their conversations in their own store. */
  async #record(): Promise<unknown> {
    const mayAdd = await mayAddTo(this.#replica, await this.#own());
    return mayAdd ? this.#onReplica() : this.#call.runHere(atHome(this.#engine), this.#call.input);
  }

  /** A replica that is still being filled would give too little, so until then the server is asked first. */
  async #forHook(): Promise<unknown> {
    if ((await this.#own()).binding.isComplete) return this.#onReplica();
    const result = await this.#call.runOnServer().catch((error) => {
      if (!(error instanceof TenaxError)) throw error;
    });
    const { text, hits } = (result ?? {}) as { text?: string; hits?: unknown[] };
    return text || hits?.length ? result : this.#onReplica();
  }

  /** Undefined unless the call is about a record of a private namespace. Nothing of such a call reaches the server. */
  async #onPrivateRecord(): Promise<unknown> {
    const [engine, { name, input, runHere }] = [this.#engine, this.#call];
    if (typeof input.id !== "string" || name === "revokeToken") return undefined;
    const namespaces = (await this.#private()).map(({ id }) => id);
    if (namespaces.length === 0 || (await this.#replica.store.catalogue.holderOfMemory(canonicalId(input.id))))
      return undefined;
    return unless("not_found", runHere(atHome(engine).with({ rights: { ...engine.rights, namespaces } }), input));
  }

  async #withContact(): Promise<unknown> {
    const [engine, team, replica] = [this.#engine, this.#team, this.#replica];
    const { input, isWrite, offline, runOnServer } = this.#call;
    const { contact } = await import("./contact.ts");
    const names = [team.namespace, GLOBAL];
    const beside = offline === "merged" && !input.allProjects ? await this.#private() : [];
    const merges = beside.some(({ name }) => name !== GLOBAL || team.isFolders);
    if (merges) await this.#own();
    const failure = await contact(engine, team, { pull: isWrite ? [] : names, isBrief: !merges });
    if (failure && (await this.#mayGoWithout(failure))) return this.#withoutServer(failure);
    // The contact may have left something private: a refused change, or unsent work in a project that is gone.
    const isMerged = offline === "merged" && !input.allProjects && (await this.#private()).length > 0;
    if (isMerged && !failure && (await replicated(engine, replica, team.namespace))?.binding.isComplete)
      return this.#onReplica();
    try {
      const result = await runOnServer();
      // A purge may reach any of the namespaces, and is not done until the replica has let the text go.
      const isPurge = this.#call.name === "purge";
      if (isWrite) await contact(engine, team, { pull: isPurge ? "all" : names, isBrief: !isPurge });
      return result;
    } catch (error) {
      if (isOutage(error) && (await this.#mayGoWithout(error))) return this.#withoutServer(error);
      throw error;
    }
  }

  /** A read with nothing here to show fails, rather than pass for an empty answer. */
  async #mayGoWithout(failure: unknown): Promise<boolean> {
    const { name, isWrite, offline } = this.#call;
    if (!offline) return false;
    if (isWrite) return isOutage(failure);
    if (!hasCode(failure, "store_unavailable", "unauthenticated")) return false;
    const own = await replicated(this.#engine, this.#replica, this.#team.namespace);
    if (isOutage(failure) && own?.binding.isComplete) return true;
    if (name === "status" && (isOutage(failure) || (await accountOf(this.#replica)).who)) return true;
    const sizes = own ? await this.#replica.store.read(own.namespace.id).index.sizes() : [];
    return sizes.length > 0 || (await this.#private()).some(({ name }) => name === this.#team.localName);
  }

  async #withoutServer(failure: unknown): Promise<unknown> {
    const result = await this.#onReplica();
    const outcome = this.#call.isWrite
      ? "The change is kept on this machine, and is sent at the next contact."
      : "This is the answer from what this machine holds.";
    const notice = `${messageOf(failure)} ${outcome}`;
    if (this.#call.name !== "save") {
      this.#engine.notify(notice);
      return result;
    }
    const saved = result as { notice?: string };
    return { ...saved, notice: [saved.notice, notice].filter(Boolean).join("\n") };
  }
}

export async function callForTeam(engine: Engine, team: Team, call: Call): Promise<unknown> {
  const replica = await openReplica(engine, replicaPath(engine, team)).catch((error) => {
    if (!(error instanceof TenaxError)) throw error;
    engine.notify(`The replica of ${team.url} does not open, so only the server answers. ${error.message}`);
  });
  return replica ? new TeamCall(engine, team, replica, call).answer() : call.runOnServer();
}
