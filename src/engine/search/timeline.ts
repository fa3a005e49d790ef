import { TenaxError } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Timeline, TimelineInput } from "../../model/list.ts";
import { MEMORY_STATUSES } from "../../model/memory.ts";
import { GLOBAL } from "../../model/namespace.ts";
import type { MemoryFilter } from "../../store/store.ts";
import { readPeriod, toIso } from "../../text/dates.ts";
import type { Engine } from "../core/engine.ts";
import { forReading } from "../core/namespaces.ts";
import { findMemory, type HeldMemory, present } from "../core/records.ts";
import { referenceTimeOf } from "./filter.ts";
import { resolveEntity } from "./graph/nodes.ts";
import { listFrom, pageFrom } from "./list.ts";
import { hotnessOf } from "./strength.ts";

async function rangeOf({ from, to, during }: TimelineInput, now: Date): Promise<MemoryFilter> {
  const [first, last] = [from ?? during, to ?? during];
  const start = first ? (await readPeriod(first, now)).start : -Infinity;
  const end = last ? (await readPeriod(last, now)).end : Infinity;
  if (start >= end) throw new TenaxError("invalid_input", "The range ends before it starts. Swap the two dates.");
  return { after: toIso(start), before: toIso(end) };
}

async function aroundAnchor(
  engine: Engine,
  input: TimelineInput,
  reference: string,
  filter: MemoryFilter,
  now: Date,
): Promise<Timeline> {
  const anchor = await findMemory(engine, reference);
  const home = anchor.namespace.name === GLOBAL ? undefined : anchor.namespace.name;
  const { namespaces } = await forReading(engine, { ...input, namespace: input.namespace ?? home });

  const hotness = ({ memory }: HeldMemory): number => hotnessOf(memory, now, engine.config.tuning);
  const side = async (order: "newest" | "oldest", count: number): Promise<HeldMemory[]> => {
    const beside = { ...filter, [order === "newest" ? "precedes" : "follows"]: anchor.memory };
    const limit = input.by === "time" ? count : LIMITS.results;
    const held = await pageFrom(engine, namespaces, beside, { order, limit, offset: 0 });
    if (input.by === "hotness") held.sort((a, b) => hotness(b) - hotness(a));
    return held.slice(0, count);
  };
  const memories = [...(await side("newest", input.before)).reverse(), anchor, ...(await side("oldest", input.after))];
  return { memories: memories.map(present), anchor: anchor.memory.id, total: memories.length };
}

export async function timeline(engine: Engine, input: TimelineInput): Promise<Timeline> {
  const now = await referenceTimeOf(engine, input.now);
  // An entity's history includes what has been replaced or forgotten since.
  const statuses = input.entity ? MEMORY_STATUSES : (["active"] as const);
  const { namespaces } = await forReading(engine, input);
  const mentions = input.entity && (await resolveEntity(engine, namespaces, input.entity));
  const filter = { ...(await rangeOf(input, now)), mentions, statuses };
  if (input.anchor) return aroundAnchor(engine, input, input.anchor, filter, now);

  const { held, total } = await listFrom(engine, namespaces, filter, {
    order: "newest",
    limit: input.limit,
    offset: 0,
  });
  return { memories: held.reverse().map(present), anchor: null, total };
}
