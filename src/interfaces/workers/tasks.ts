// The work that a server does on its store. It runs in a worker, or in the server's own process when it has none.
import { engineAtHome } from "../../engine/core/at-home.ts";
import { engineFor, narrowed } from "../../engine/core/callers.ts";
import type { Engine, OpenEngine } from "../../engine/core/engine.ts";
import { allNamespaces } from "../../engine/core/namespaces.ts";
import type { OpenOptions } from "../../engine/core/open.ts";
import { settle } from "../../engine/core/pending-vectors.ts";
import { upkeep } from "../../engine/maintenance/upkeep/upkeep.ts";
import { viewing } from "../../engine/write/viewing.ts";
import type { Narrowing } from "../../model/access.ts";
import { Idempotency } from "../../operations/http/idempotency.ts";
import type { Caller } from "../../operations/http/request.ts";
import { invoke, openEngine } from "../../operations/invoke.ts";
import type { OperationName } from "../../operations/table.ts";
import type { HeldReceipt } from "../../store/accounts.ts";
import { DAY_MS, toIso } from "../../text/dates.ts";

const MODEL_WAIT_MS = 10_000;

export interface Call {
  caller: Caller;
  name: OperationName;
  input: unknown;
  narrowing?: Narrowing;
  idempotencyKey?: string;
  /** Runs it as this machine's user would, in the project's folder. */
  atHome?: { project?: string };
}

const JOBS = {
  receipts: ({ store, clock }: Engine) => store.accounts.receipts.prune(toIso(clock().getTime() - DAY_MS)),
  vectors: settle,
  upkeep: (engine: Engine) => upkeep(engine, {}),
};

export type JobName = keyof typeof JOBS;

export interface Tasks {
  /** The result is JSON text, which the server can send on without reading it. The signal cuts the call short. */
  call(call: Call, signal?: AbortSignal): Promise<string>;
  /** Resolves when the namespaces that the caller sees lack no vector. */
  settle(caller: Caller): Promise<void>;
  runJob(job: JobName): Promise<unknown>;
  isEmbedderDown(): Promise<boolean>;
}

/** A server never forwards to another server and has no current project, whatever this machine's settings say. */
export async function openServerEngine(options: OpenOptions): Promise<OpenEngine> {
  const env = { ...(options.env ?? process.env), TENAX_NAMESPACE: undefined };
  const engine = await openEngine({ modelWaitMs: MODEL_WAIT_MS, ...options, env });
  return engine.with({ config: { ...engine.config, servers: [], namespace: undefined } });
}

export async function warmUp({ embeddings }: Engine): Promise<void> {
  await embeddings.embed(["Load the model before the first request needs it."]);
}

export function tasksOn(server: Engine): Tasks {
  const idempotency = new Idempotency(server);
  return {
    async call({ caller, name, input, narrowing, idempotencyKey: key, atHome }, signal) {
      signal?.throwIfAborted();
      const run = async (receipt?: HeldReceipt): Promise<unknown> => {
        const engine = engineFor(server, caller.identity, caller.context, receipt).with({ signal });
        if (atHome) return invoke(await engineAtHome(engine, atHome.project), name, input);
        return invoke(narrowing ? narrowed(engine, narrowing) : engine, name, input);
      };
      return JSON.stringify(await (key === undefined ? run() : idempotency.once({ key, caller, name, input }, run)));
    },
    async settle({ identity, context }) {
      const namespaces = await allNamespaces(await viewing(engineFor(server, identity, context)));
      await server.embeddings.settle(namespaces.map(({ id }) => id));
    },
    runJob: (job) => JOBS[job](server),
    isEmbedderDown: async () => server.embeddings.failure !== undefined,
  };
}
