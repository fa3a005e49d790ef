import type { Rights } from "../../model/access.ts";
import type { Author } from "../../model/change.ts";
import type { Config } from "../../providers/config.ts";
import type { Repository } from "../../providers/git/repository.ts";
import type { Held } from "../../store/accounts.ts";
import type { LocalState } from "../../store/local/local-state.ts";
import type { QueryBuffer } from "../../store/query-buffer.ts";
import type { Place, Store } from "../../store/store.ts";
import type { Embeddings } from "../inference/embeddings.ts";
import type { Reranker } from "../inference/reranker.ts";

/** Everything outside that the engine's functions use, and who is calling. */
export interface Engine {
  readonly store: Store;
  /** Opens the local state on first use. */
  localState(): Promise<LocalState>;
  readonly embeddings: Embeddings;
  /** Undefined where the user wants no model. */
  readonly reranker: Reranker | undefined;
  readonly queries: QueryBuffer;
  readonly config: Config;
  readonly principal: string;
  readonly rights: Rights;
  readonly readOnly: boolean;
  /** Set for a caller on the network: where they say that they work. It stands in for all that `cwd` would tell. */
  readonly remote?: Place & {
    defaultBranch: string | null;
    receipt?: Held;
    /** This machine's own settings, to report on, for one who is at home. */
    homeConfig?: Config;
  };
  /** The folder that the caller works in. */
  readonly cwd: string;
  /** Spares the steps of one short call from each looking for the repository. It holds while `cwd` is the same. */
  readonly located?: { cwd: string; repository: Repository | undefined };
  /** Set while an agent waits for a hook: tokens are estimated, and nothing waits for the model to load. */
  readonly hasDeadline?: true;
  /** Set when the caller may stop a dispatch under way. */
  readonly signal?: AbortSignal;
  clock(): Date;
  /** Tells the user, in one line, of something that is not an error. */
  notify(message: string): void;
  /** Tells how far a long operation has come. */
  progress(done: number, total: number): void;
}

export interface OpenEngine extends Engine {
  close(): Promise<void>;
}

/** A token or a context that names an agent decides, whatever the request says. */
export function agentOf({ rights }: Pick<Engine, "rights">, given: string | null | undefined): string | null {
  return rights.agent ?? given ?? null;
}

export function authorOf(engine: Pick<Engine, "clock" | "principal" | "rights">, agent?: string | null): Author {
  return { at: engine.clock().toISOString(), principal: engine.principal, agent: agentOf(engine, agent) };
}
