import type { Rights } from "../../model/access.ts";
import type { Author } from "../../model/change.ts";
import type { StoredMemory } from "../../model/memory.ts";
import type { Namespace } from "../../model/namespace.ts";
import type { Config } from "../../providers/config.ts";
import type { Repository } from "../../providers/git/repository.ts";
import type { HeldReceipt } from "../../store/accounts.ts";
import type { LocalState } from "../../store/local/local-state.ts";
import type { QueryBuffer } from "../../store/query-buffer.ts";
import type { Place, Store } from "../../store/store.ts";
import type { Embeddings } from "../inference/embeddings.ts";
import type { Entailment } from "../inference/entailment.ts";
import type { Reranker } from "../inference/reranker.ts";
import type { CallInput, CallName, CallOutput } from "./calls.ts";

/** Runs an operation: checks permission, validates, redacts, and calls its handler here or on a team's server. */
export type Invoke<Name extends string = CallName> = (engine: Engine, name: Name, input: unknown) => Promise<unknown>;

export interface Closable {
  close(): Promise<void>;
}

/** What is opened once, and shared by all the requests of a process. */
export interface Services {
  /** Opens the local state on first use. */
  localState(): Promise<LocalState>;
  /** Opens the store of a team's replica on first use. */
  replicaStore(path: string): Promise<Store>;
  /** The client of an outside service, which is opened on first use and closed with the process's other services. */
  client<Opened extends Closable>(name: string, open: () => Promise<Opened>): Promise<Opened>;
  readonly embeddings: Embeddings;
  /** These two are undefined where the user wants no model. */
  readonly reranker: Reranker | undefined;
  readonly entailment: Entailment | undefined;
  readonly invoke: Invoke;
  clock(): Date;
}

/** Who is calling, from where, and how long they can wait. */
export interface RequestContext {
  readonly principal: string;
  readonly rights: Rights;
  readonly readOnly: boolean;
  /** Set for a dry run, which is read-only but shares the caches on disk with the real thing. */
  readonly fillsCaches?: boolean;
  /** The store as this caller may see it. */
  readonly store: Store;
  /** The settings as they apply to this caller. */
  readonly config: Config;
  /** Where this request's queries are logged. */
  readonly queries: QueryBuffer;
  /** Set for a caller on the network: where they say that they work. It stands in for all that `cwd` would tell. */
  readonly remote?: Place & { defaultBranch: string | null; receipt?: HeldReceipt };
  /** The folder that the caller works in. */
  readonly cwd: string;
  /**
   * Set for an agent's work, which outside a repository goes to the folder's own project rather than to `global`.
   * Hooks and capture create that project.
   */
  readonly workspace?: "existing" | "create";
  /** Spares the steps of one short call from each looking for the repository. It holds while `cwd` is the same. */
  readonly located?: { cwd: string; repository: Repository | undefined };
  /** Set while a read covers the repository's shared files, which `store` then has as one more namespace. */
  readonly sharedFiles?: { namespace: Namespace; isAlone: boolean };
  /** Set while a team's replica answers: the user's private namespaces, which a read covers too. */
  readonly beside?: readonly Namespace[];
  /** Set while an agent waits for a hook: tokens are estimated, and nothing waits for the model to load. */
  readonly hasDeadline?: true;
  /** Set when the caller may stop a dispatch under way. */
  readonly signal?: AbortSignal;
  /** Hears of each memory that a search loads. */
  readonly onLoaded?: (memory: StoredMemory) => void;
  /** Tells the user, in one line, of something that is not an error. */
  notify(message: string): void;
  /** Tells how far a long operation has come. */
  progress(done: number, total: number): void;
}

/** The first argument of the engine's functions: the process's services, bound to one request. */
export interface Engine extends Services, RequestContext {
  /** The same services, for a request that differs in these fields. */
  with(changes: Partial<RequestContext>): this;
  /** Calls an operation as this caller, in whichever store holds their memory: here, or on a team's server. */
  call<Name extends CallName>(name: Name, input: CallInput<Name>): Promise<CallOutput<Name>>;
}

export interface OpenEngine extends Engine {
  close(): Promise<void>;
}

export function engineOf(services: Services, request: RequestContext): Engine {
  return {
    ...services,
    ...request,
    with(changes) {
      return { ...this, ...changes };
    },
    call(name, input) {
      return this.invoke(this, name, input) as Promise<CallOutput<typeof name>>;
    },
  };
}

/** The agent that the caller's token or context names overrides the one in the input. */
export function agentOf({ rights }: Pick<Engine, "rights">, given: string | null | undefined): string | null {
  return rights.agent ?? given ?? null;
}

export function authorOf(engine: Pick<Engine, "clock" | "principal" | "rights">, agent?: string | null): Author {
  return { at: engine.clock().toISOString(), principal: engine.principal, agent: agentOf(engine, agent) };
}
