// The log of what recall was asked and what it considered, which weights are fitted from.
import { fingerprint, newId } from "../../model/ids.ts";
import type { Deletion, LoggedQuery, QueryLog, QueryLogInput } from "../../model/learning.ts";
import type { Namespace, NamespaceInput } from "../../model/namespace.ts";
import { DAY_MS, toIso } from "../../text/dates.ts";
import { redact } from "../../text/redact.ts";
import { shorten } from "../../text/shorten.ts";
import { authorOf, type Engine } from "../core/engine.ts";
import { target } from "../core/namespaces.ts";

const QUERY_BYTES = 1000;

export async function logQuery(
  engine: Engine,
  { id }: Namespace,
  { query, ...details }: Omit<LoggedQuery, "id" | "at">,
): Promise<void> {
  const { mode } = engine.config.tuning.queryLog;
  if (mode === "off" || engine.readOnly) return;
  const text = mode === "hashed" ? fingerprint(id + query) : shorten(await redact(query), QUERY_BYTES);
  engine.queries.add(id, { id: newId(), at: engine.clock().toISOString(), query: text, ...details }, engine.principal);
}

export async function exportQueries(engine: Engine, { before, limit, ...input }: QueryLogInput): Promise<QueryLog> {
  await engine.queries.flush();
  const { namespace } = await target(engine, input.namespace);
  return { queries: namespace ? await engine.store.read(namespace.id).usage.queries(limit, before) : [] };
}

async function deleteIn(engine: Engine, { id }: Namespace, before?: string): Promise<number> {
  await engine.queries.flush();
  return engine.store.write(id, authorOf(engine), ({ usage }) => usage.deleteQueries(before));
}

export async function deleteQueries(engine: Engine, input: NamespaceInput): Promise<Deletion> {
  const { namespace } = await target(engine, input.namespace);
  return { deleted: namespace ? await deleteIn(engine, namespace) : 0 };
}

export function pruneQueries(engine: Engine, namespace: Namespace): Promise<number> {
  return deleteIn(
    engine,
    namespace,
    toIso(engine.clock().getTime() - engine.config.tuning.queryLog.retentionDays * DAY_MS),
  );
}
