// read → check → redact → sort out what is there already → commit, a batch at a time.
import { resolve } from "node:path";
import { setImmediate } from "node:timers/promises";
import { RECORD_KINDS } from "../../../model/records.ts";
import type { ImportInput, ImportReport } from "../../../model/transfer.ts";
import { grouped } from "../../../util/collections.ts";
import { isKeptFromModel } from "../../core/embed.ts";
import type { Engine } from "../../core/engine.ts";
import { foreignFeed } from "./foreign-feed.ts";
import { Loader } from "./load.ts";
import { ownFeed } from "./own-feed.ts";
import { type Arrival, asOperator, Run } from "./run.ts";

/** Large enough to share the cost of a commit, and small enough that another writer waits a second at most. */
const BATCH = { records: 2000, characters: 8 * 1024 * 1024 };
const FEW_VECTORS = 500;

function charactersIn({ kind, record }: Arrival): number {
  if (kind === "change") return record.revision?.content.length ?? 0;
  return kind === "memory" || kind === "turn" ? record.content.length : 0;
}

async function loadBatch(loader: Loader, batch: readonly Arrival[]): Promise<void> {
  for (const kind of RECORD_KINDS) {
    const groups = grouped(batch.filter((each) => each.kind === kind).map((each) => [each.namespace.id, each]));
    for (const group of groups.values()) await loader.load(group);
  }
  await setImmediate();
}

async function embedAll({ engine, namespaces }: Run): Promise<void> {
  const { embeddings, store } = engine;
  const model = embeddings.embedder?.model;
  for (const namespace of namespaces.values()) {
    if (!model || (await isKeptFromModel(engine, namespace))) continue;
    const { index } = store.read(namespace.id);
    const total = await index.countUnembedded(model);
    const isLong = total > FEW_VECTORS;
    if (isLong) engine.notify(`Everything is stored. ${total} vectors of ${namespace.name} follow; stopping is safe.`);
    await embeddings.fillAmong(namespace.id, index, total, (done) => isLong && engine.progress(done, total));
  }
}

export async function importFrom(caller: Engine, input: ImportInput): Promise<ImportReport> {
  const engine = await asOperator(caller, "import", input.namespace);
  const path = resolve(engine.cwd, input.path);
  const feed =
    (await ownFeed(path)) ?? (await foreignFeed(path, { dateOrder: input.dateOrder, notify: engine.notify }));
  const run = new Run(engine, input, feed.format);
  try {
    let total = 0;
    for await (const _ of feed.items()) total++;
    const loader = new Loader(run);
    let [batch, characters, done] = [[] as Arrival[], 0, 0];
    for await (const arrival of feed.steps(run)) {
      done++;
      if (!arrival) continue;
      characters += charactersIn(arrival);
      if (batch.push(arrival) < BATCH.records && characters < BATCH.characters) continue;
      await loadBatch(loader, batch);
      [batch, characters] = [[], 0];
      engine.progress(done, total);
    }
    await loadBatch(loader, batch);
    await loader.finish();
    await feed.finish?.(run);
    if (total >= BATCH.records) engine.progress(total, total);
  } finally {
    await feed.close?.();
  }
  if (input.embed && !input.dryRun) await embedAll(run);
  return { ...run.report, namespaces: [...run.namespaces.values()].map(({ name }) => name) };
}
