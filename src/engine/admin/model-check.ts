// Whether the embedding model works: thoroughly for `doctor`, and cheaply for a page that keeps asking.
import { messageOf } from "../../model/errors.ts";
import type { Check } from "../../model/repair.ts";
import type { Embedder } from "../../providers/models/embedding/embedder.ts";
import { within } from "../../util/async.ts";
import type { Engine } from "../core/engine.ts";

type Finding = Omit<Check, "name">;
type Inspection = Promise<{ detail: string; reduced: boolean } | undefined>;

const PROBE_EVERY_MS = 60_000;
const PROBE_WAIT_MS = 2000;

const inspectFully = async (embedder: Embedder): Inspection => embedder.inspect?.();

export async function checkModel({ embeddings }: Engine, inspect = inspectFully): Promise<Finding> {
  const { embedder, failure, awaited } = embeddings;
  if (!embedder) return { status: "reduced", detail: 'keyword search only: the embedder is set to "none"' };
  try {
    const { detail, reduced } = (await inspect(embedder)) ?? { detail: embedder.model, reduced: false };
    if (!failure && awaited) {
      const next = awaited.failure ? `: ${awaited.failure}` : ". That goes on by itself, or run `tenax doctor --fix`.";
      return { status: "reduced", detail: `${detail}, until ${awaited.model} has embedded every record${next}` };
    }
    if (!failure) return { status: reduced ? "reduced" : "ok", detail };
  } catch (error) {
    // A local model can be downloaded again, but nothing here repairs an endpoint.
    const advice = embedder.isDownloaded === undefined ? "" : ". Run `tenax doctor --fix`.";
    if (!failure) return { status: "reduced", detail: `keyword search only: ${messageOf(error)}${advice}` };
  }
  return { status: "reduced", detail: `keyword search only: ${failure}` };
}

const probes = new WeakMap<Embedder, { at: number; inspection: Inspection }>();

/** It loads no local model, which takes seconds, and seldom calls an endpoint, which may charge for it. */
export function checkModelCheaply(engine: Engine): Promise<Finding> {
  return checkModel(engine, async (embedder) => {
    if (embedder.isDownloaded || !embedder.inspect) return undefined;
    const [now, last] = [engine.clock().getTime(), probes.get(embedder)];
    const probe = last && now - last.at < PROBE_EVERY_MS ? last : { at: now, inspection: embedder.inspect() };
    probes.set(embedder, probe);
    const slow = { detail: `${embedder.model} is slow to answer. Run \`tenax doctor\`.`, reduced: true };
    return (await within(PROBE_WAIT_MS, probe.inspection)) ?? slow;
  });
}
