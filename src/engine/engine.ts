import type { Author } from "../model/change.ts";
import type { Config } from "../providers/config.ts";
import type { Store } from "../store/store.ts";
import type { Embeddings } from "./embeddings.ts";
import type { QueryBuffer } from "./learning/query-buffer.ts";

/** Everything outside that the engine's functions use, and who is calling. */
export interface Engine {
  readonly store: Store;
  readonly embeddings: Embeddings;
  readonly queries: QueryBuffer;
  readonly config: Config;
  readonly principal: string;
  readonly readOnly: boolean;
  /** The folder that the caller works in. */
  readonly cwd: string;
  clock(): Date;
  /** Tells the user, in one line, of something that is not an error. */
  notify(message: string): void;
}

export function authorOf(engine: Pick<Engine, "clock" | "principal">, agent?: string | null): Author {
  return { at: engine.clock().toISOString(), principal: engine.principal, agent: agent ?? null };
}
