import { existsSync } from "node:fs";
import { LOCAL_PRINCIPAL } from "../../model/access.ts";
import type { EmbeddingOptions } from "../../model/embedding.ts";
import type { IndexOptions } from "../../model/outside-index.ts";
import type { TuningChanges } from "../../model/tuning.ts";
import { type Config, type EmbedderName, loadConfig } from "../../providers/config.ts";
import { embeddersFor } from "../../providers/models/embedding/choose.ts";
import type { DownloadProgress, Embedder } from "../../providers/models/embedding/embedder.ts";
import { type Environment, localStatePath, storePath } from "../../providers/system/environment.ts";
import type { LocalState } from "../../store/local/local-state.ts";
import { QueryBuffer } from "../../store/query-buffer.ts";
import type { LocalStateOptions } from "../../store/sqlite/local-state-file.ts";
import { openEmptyStore, openSqliteStore, type Upgrade } from "../../store/sqlite/open.ts";
import type { Store } from "../../store/store.ts";
import { Caches } from "../inference/caches.ts";
import { Embeddings } from "../inference/embeddings.ts";
import { Entailment } from "../inference/entailment.ts";
import { Reranker } from "../inference/reranker.ts";
import { isKeptFromModel } from "./embed.ts";
import { authorOf, type Closable, engineOf, type Invoke, type OpenEngine } from "./engine.ts";

export interface OpenOptions {
  /** The folder that holds the store. Default: `TENAX_HOME`, else `~/.tenax`. */
  home?: string;
  /** A PostgreSQL database to use instead. Default: `TENAX_DATABASE_URL`. */
  databaseUrl?: string;
  /** `"none"` is keyword only. Default: `TENAX_EMBEDDER`, else the local model. */
  embedder?: EmbedderName | Embedder;
  /** The settings of an embedder that is an endpoint. Default: `embedding` in config.jsonc. */
  embedding?: EmbeddingOptions;
  /** A search index outside the database. Default: `TENAX_INDEX`, else `index` in config.jsonc. */
  index?: IndexOptions;
  /** Where the model is kept. Default: `TENAX_MODEL_DIR`, else the user's cache folder. */
  modelDir?: string;
  /** For calls that name none. Default: `TENAX_NAMESPACE`, else the project of `cwd`, else `global`. */
  namespace?: string;
  /** Default: the process's working directory. */
  cwd?: string;
  /** Refuses every operation that writes. */
  readOnly?: boolean;
  /** How long a call waits for the model to download before it goes on by keyword. Default: until it is there. */
  modelWaitMs?: number;
  /**
   * For a short-lived process, which then waits neither for the model's download nor for re-embedding. It is called when
   * either is due, and says whether another process takes it on. If none does, this one gives it two seconds.
   */
  delegate?: (config: Config, mustDownload: boolean) => Promise<boolean>;
  /** How long a write waits for another process's lock. Default: 10,000. */
  lockTimeoutMs?: number;
  /** Overrides the numbers of the lifecycle, consolidation, feedback, the caches and the query log. */
  tuning?: TuningChanges;
  /** Stops a dispatch under way, and keeps its work. */
  signal?: AbortSignal;
  clock?: () => Date;
  /** Default: `process.env`. */
  env?: Environment;
  /** Gets one-line notices, such as why a search is keyword only. Default: they go to stderr. */
  onNotice?: (message: string) => void;
  /** Hears how far a long operation, such as a backfill, has come. */
  onProgress?: (done: number, total: number) => void;
  onDownload?: (progress: DownloadProgress) => void;
}

/** How a caller treats the store's file. */
export interface OpenMode {
  /** What becomes of a store of an older format. */
  upgrade?: Upgrade;
  /** When false, an empty store in memory stands in for a missing one. */
  creates?: boolean;
  /** The settings of another home, whose local state is used in place of this one's. */
  localStateOf?: Config;
}

/** Whether the store is a SQLite file that nothing has created yet. */
export const isStoreMissing = ({ home, databaseUrl }: Config): boolean => !databaseUrl && !existsSync(storePath(home));

async function openStore(config: Config, lockTimeoutMs: number | undefined, upgrade?: Upgrade): Promise<Store> {
  if (!config.databaseUrl) return openSqliteStore(storePath(config.home), lockTimeoutMs, upgrade);
  return (await import("../../store/postgres/open.ts")).openPostgresStore(config.databaseUrl, lockTimeoutMs);
}

async function openLocalStateOf({ home }: Config, options: LocalStateOptions): Promise<LocalState> {
  return (await import("../../store/sqlite/local-state-file.ts")).openLocalState(localStatePath(home), options);
}

/** Opens the services, bound to a request of the home's owner. */
export async function openEngineWith(
  invoke: Invoke,
  options: OpenOptions,
  { upgrade, creates = true, localStateOf }: OpenMode = {},
): Promise<OpenEngine & { isStandIn: boolean }> {
  const named = typeof options.embedder === "object" ? undefined : options.embedder;
  const config = await loadConfig({ ...options, embedder: named }, options.env ?? process.env);
  const embedders =
    typeof options.embedder === "object"
      ? { chosen: options.embedder }
      : await embeddersFor(config, options.onDownload);
  const embedder = embedders.chosen;
  const isStandIn = !creates && isStoreMissing(config);
  const store = await (isStandIn
    ? openEmptyStore(storePath(config.home))
    : openStore(config, options.lockTimeoutMs, upgrade));
  const caller = {
    principal: LOCAL_PRINCIPAL,
    rights: { admin: true, roles: [] },
    clock: options.clock ?? (() => new Date()),
  };
  const notify = options.onNotice ?? ((message) => console.error(`tenax: ${message}`));
  const progress = options.onProgress ?? (() => {});
  const readOnly = options.readOnly ?? false;
  const author = readOnly ? undefined : () => authorOf(caller);
  const { delegate } = options;
  const embeddings: Embeddings = await Embeddings.open({
    ...embedders,
    store,
    author,
    notify,
    caches: new Caches(store, config.tuning.cache),
    modelWaitMs: options.modelWaitMs,
    delegate: delegate && (async (mustDownload) => !isStandIn && (await delegate(config, mustDownload))),
    isKeptBack: async (id) => Boolean(embedder?.remote) && isKeptFromModel(engine, await store.catalogue.byId(id)),
  });
  const reranker = embedder && new Reranker(config, { ...options, notify, clock: caller.clock });
  const entailment = embedder && new Entailment(config, { ...options, notify, clock: caller.clock });
  const queries = new QueryBuffer(store, () => authorOf(caller));
  let opening: Promise<LocalState> | undefined;
  const localState = (): Promise<LocalState> => {
    // Even a dry run's calls to an LLM count towards its daily cap.
    const persists = !isStandIn || Boolean(config.llm);
    opening ??= openLocalStateOf(localStateOf ?? config, {
      lockTimeoutMs: options.lockTimeoutMs,
      creates: persists,
      notify,
    }).catch((error) => {
      opening = undefined;
      throw error;
    });
    return opening;
  };
  const clients = new Map<string, Promise<Closable>>();
  const client = <Opened extends Closable>(name: string, open: () => Promise<Opened>): Promise<Opened> => {
    const opened = clients.get(name) ?? open();
    clients.set(name, opened);
    opened.catch(() => clients.delete(name));
    return opened as Promise<Opened>;
  };
  const replicaStore = (path: string): Promise<Store> =>
    client(path, () => openSqliteStore(path, options.lockTimeoutMs, "bare"));
  const close = async (): Promise<void> => {
    try {
      await Promise.all([embeddings.close(), reranker?.close(), entailment?.close(), queries.flush()]);
    } finally {
      await Promise.all([
        store.close(),
        ...[opening, ...clients.values()].map((each) =>
          each?.then(
            (opened) => opened.close(),
            () => {},
          ),
        ),
      ]);
    }
  };
  const cwd = options.cwd ?? process.cwd();
  const engine = engineOf(
    { localState, replicaStore, client, embeddings, reranker, entailment, invoke, clock: caller.clock },
    { ...caller, readOnly, store, config, queries, cwd, signal: options.signal, notify, progress },
  );
  return Object.assign(engine, { close, isStandIn });
}
