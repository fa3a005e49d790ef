import { statSync } from "node:fs";
import type { Compacted, CompactInput } from "../../../model/erase.ts";
import { localStatePath } from "../../../providers/system/environment.ts";
import type { Engine } from "../../core/engine.ts";
import { localStateEraser } from "./local-state.ts";

function localStateBytes({ config: { home } }: Engine): number {
  const files = [localStatePath(home), `${localStatePath(home)}-wal`];
  return files.reduce((sum, file) => sum + (statSync(file, { throwIfNoEntry: false })?.size ?? 0), 0);
}

export async function compact(engine: Engine, { dryRun }: CompactInput): Promise<Compacted> {
  const { store } = engine;
  const before = { store: (await store.describe()).bytes, journal: localStateBytes(engine) };
  const wipings = dryRun ? [] : [await store.erasure.compact(), await (await localStateEraser(engine))?.wipe()];
  return {
    store: { before: before.store, after: (await store.describe()).bytes },
    journal: { before: before.journal, after: localStateBytes(engine) },
    warnings: wipings.flatMap((wiping) => wiping?.warnings ?? []),
  };
}
