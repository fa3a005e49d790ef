// How a save and upkeep grow from 10,000 to 100,000 memories, as ratios within one run. Run it alone, after a build.
import { join } from "node:path";
import { inSandbox } from "../scripts/sandbox.ts";
import { authorOf } from "../src/engine/core/engine.ts";
import { createNamespace } from "../src/engine/core/namespaces.ts";
import { appraised, memoryFrom } from "../src/engine/write/enrich.ts";
import { add } from "../src/engine/write/revise.ts";
import type { OpenOptions } from "../src/index.ts";
import { openEngine } from "../src/operations/invoke.ts";
import { DEFAULT_MODEL } from "../src/providers/models/embedding/default-model.ts";
import { toUnitLength } from "../src/providers/models/embedding/embedder.ts";
import { type Corpus, corpus } from "./corpus.ts";
import { compare, millisecondsOf, report } from "./timing.ts";

const SIZES = [100_000, 10_000];
const { openMemory } = await import("tenax");

/** Straight into the store, as an import would: unlinked, and with random vectors, which cost the same to scan. */
async function fill(options: OpenOptions, size: number, { memory, random }: Corpus): Promise<void> {
  const engine = await openEngine(options);
  const { id } = await createNamespace(engine, "global");
  for (let saved = 0; saved < size; saved += 2000) {
    await engine.store.write(id, authorOf(engine), async (writer) => {
      for (let count = 0; count < 2000; count++) {
        const vector = toUnitLength(new Float32Array(384).map(() => random() - 0.5));
        const record = appraised(await memoryFrom({ content: memory() }, engine.principal, new Date()), new Map());
        await add(writer, record, { model: DEFAULT_MODEL.id, vector });
      }
    });
  }
  await engine.close();
}

await inSandbox(async (folder, env) => {
  const source = corpus(1);
  const homes = SIZES.map((size) => ({ env, cwd: folder, home: join(folder, String(size)) }));
  for (const [index, size] of SIZES.entries()) await fill(homes[index], size, source);

  for (const embedder of ["local", "none"] as const) {
    const stores = await Promise.all(homes.map((options) => openMemory({ ...options, embedder })));
    const saves = await compare(
      200,
      20,
      stores.map((tenax) => () => tenax.save({ content: source.memory() })),
    );
    report(`A save at 100,000 / at 10,000, embedder ${embedder}`, saves, 2);
    for (const tenax of stores) await tenax.close();
  }

  const stores = await Promise.all(homes.map((options) => openMemory(options)));
  for (const run of ["The first upkeep, which links every memory,", "A later upkeep"]) {
    const times: number[] = [];
    for (const tenax of stores) times.push(await millisecondsOf(() => tenax.upkeep()));
    report(`${run} at 100,000 / at 10,000`, times, 15);
  }
  for (const tenax of stores) await tenax.close();
});
