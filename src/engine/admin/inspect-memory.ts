// Everything known about one memory, including how it will fade. It only reads, so looking never makes a memory
// stronger.
import type { Decay, Inspection, Safeguard } from "../../model/browse.ts";
import { ENTITY_PREFIX } from "../../model/link.ts";
import type { StoredMemory } from "../../model/memory.ts";
import { GLOBAL } from "../../model/namespace.ts";
import type { MemoryInput } from "../../model/save.ts";
import type { Tuning } from "../../model/tuning.ts";
import type { MemoryReader, NamespaceReader } from "../../store/store.ts";
import { DAY_MS } from "../../text/dates.ts";
import { tiersOf } from "../../text/shorten.ts";
import { inTurn } from "../../util/async.ts";
import { grantedAtOf, visibleVersions } from "../core/audience.ts";
import type { Engine } from "../core/engine.ts";
import { forReading } from "../core/namespaces.ts";
import { findMemory, type HeldMemory, present } from "../core/records.ts";
import { staleCheck } from "../search/stale.ts";
import { hasFaded, isVouchedFor, neverFades, strengthOf, strengthParts, timeConstantOf } from "../search/strength.ts";
import { successorsOf } from "../write/history.ts";
import { predecessorsOf } from "../write/revise.ts";

const POINTS = 48;
/** After this many time constants, 2% of what can be forgotten is left. */
const SPAN = 4;
const HORIZON_DAYS = 36_500;
/** Of changes, of links, and on each side of the chain. */
const MOST_SHOWN = 30;
const EXCERPT = { characters: 900, lead: 200, probe: 40 };

function safeguardOf(memory: StoredMemory, replacesAnother: boolean): Safeguard | null {
  if (neverFades(memory)) return memory.pinned ? "pinned" : "standing";
  return isVouchedFor(memory) ? "vouched" : replacesAnother ? "replaces" : null;
}

/** Fading is monotonic, so binary search finds the first day on which it has faded. */
function fadingTime(memory: StoredMemory, from: number, tuning: Tuning): number | undefined {
  const isFadedOn = (day: number): boolean => hasFaded(memory, new Date(from + day * DAY_MS), tuning);
  let [alive, faded] = [-1, HORIZON_DAYS];
  if (!isFadedOn(faded)) return undefined;
  while (faded - alive > 1) {
    const middle = Math.floor((alive + faded) / 2);
    if (isFadedOn(middle)) faded = middle;
    else alive = middle;
  }
  return from + faded * DAY_MS;
}

/** A memory's future if nobody uses it again, by the same rules that upkeep applies. */
function decayOf(
  memory: StoredMemory,
  { openConflicts, replacesAnother }: { openConflicts: number; replacesAnother: boolean },
  now: Date,
  tuning: Tuning,
): Decay {
  const start = Math.min(now.getTime(), Date.parse(memory.lastUsedAt ?? memory.createdAt));
  const safeguard = safeguardOf(memory, replacesAnother);
  const fades = safeguard ? undefined : fadingTime(memory, start, tuning);
  const usual = Math.min(HORIZON_DAYS, SPAN * timeConstantOf(memory, tuning)) * DAY_MS;
  const length = Math.max(usual, 1.25 * (Math.max(now.getTime(), fades ?? 0) - start));
  const curve = Array.from({ length: POINTS + 1 }, (_, index) => {
    // Closer together at the start, where it is steep.
    const at = new Date(start + length * (index / POINTS) ** 2);
    return { at: at.toISOString(), strength: strengthOf(memory, 0, at, tuning) };
  });
  return {
    strength: strengthOf(memory, openConflicts, now, tuning),
    parts: strengthParts(memory, openConflicts, now, tuning),
    now: now.toISOString(),
    curve,
    archiveBelow: tuning.lifecycle.archiveStrength,
    fadesAt: fades === undefined ? null : new Date(fades).toISOString(),
    safeguard,
  };
}

function mention(memory: StoredMemory): Inspection["chain"][number] {
  return { id: memory.id, abstract: tiersOf(memory).abstract, status: memory.status, at: memory.at };
}

/** Of a long turn, the part in which the statement stands, or else the start. */
function excerptOf(said: string, statement: string): string {
  const place = said.length > EXCERPT.characters ? said.indexOf(statement.slice(0, EXCERPT.probe)) : 0;
  const from = Math.max(0, place - EXCERPT.lead);
  const to = from + EXCERPT.characters;
  return `${from > 0 ? "…" : ""}${said.slice(from, to).toWellFormed()}${to < said.length ? "…" : ""}`;
}

async function turnsOf({ turns }: NamespaceReader, memory: StoredMemory): Promise<Inspection["turns"]> {
  const statements = new Map(
    [...memory.sources, memory].flatMap(({ sourceTurn, content }) => (sourceTurn ? [[sourceTurn, content]] : [])),
  );
  return (await turns.byIds([...statements.keys()])).map(({ id, session, speaker, at, content }) => {
    return { id, session, speaker, at, excerpt: excerptOf(content, statements.get(id) ?? "") };
  });
}

async function changesOf(
  engine: Engine,
  { changes, memories }: NamespaceReader,
  { namespace, memory }: HeldMemory,
): Promise<Pick<Inspection, "changes" | "changeCount">> {
  const { revisions, since } = await visibleVersions(engine, memories, memory, await grantedAtOf(engine, namespace));
  const all = (await changes.of(memory.id)).filter(({ number }) => number >= since);
  const undone = new Set(all.map(({ undoes }) => undoes));
  // A revision is the memory before its change.
  const rewrites = revisions.filter(
    ({ memory: before }, index) => before.content !== (revisions[index + 1]?.memory ?? memory).content,
  );
  const earlier = new Map(rewrites.map(({ change, memory: { content } }) => [change, { earlierText: content }]));
  const latest = all.slice(-MOST_SHOWN).reverse();
  return {
    changes: latest.map((change) => ({
      ...change,
      ...earlier.get(change.number),
      isUndone: undone.has(change.number),
    })),
    changeCount: all.length,
  };
}

/** The nearest first. */
async function ancestorsOf(memories: MemoryReader, memory: StoredMemory): Promise<StoredMemory[]> {
  const line = [memory];
  for (const { id } of line) if (line.length <= MOST_SHOWN) line.push(...(await predecessorsOf(memories, id)));
  return line.slice(1, MOST_SHOWN + 1);
}

async function linksOf(
  engine: Engine,
  { namespace, memory }: HeldMemory,
): Promise<Pick<Inspection, "links" | "linkCount">> {
  // A link to a global memory is held by the project that made it.
  const selection =
    namespace.name === GLOBAL ? { allProjects: true } : { namespace: namespace.id, includeGlobal: true };
  const readers = (await forReading(engine, selection)).namespaces.map(({ id }) => engine.store.read(id));
  const all = (await inTurn(readers, ({ links }) => links.touching([memory.id]))).flat();
  const shown = all
    .sort((a, b) => Number(a.automatic) - Number(b.automatic) || b.weight - a.weight)
    .slice(0, MOST_SHOWN);
  const ends = shown.map(({ source, target }) => (source === memory.id ? target : source));
  const ids = ends.filter((end) => !end.startsWith(ENTITY_PREFIX));
  const others = (await inTurn(readers, ({ memories }) => memories.byIds(ids))).flat();
  const links = shown.map((link, index) => {
    const other = others.find(({ id }) => id === ends[index]);
    return other ? { ...link, other: mention(other) } : link;
  });
  return { links, linkCount: all.length };
}

export async function inspectMemory(engine: Engine, { id }: MemoryInput): Promise<Inspection> {
  const held = await findMemory(engine, id);
  const { namespace, memory } = held;
  const reader = engine.store.read(namespace.id);
  const [earlier, later] = [await ancestorsOf(reader.memories, memory), await successorsOf(reader.memories, memory)];
  const open = await reader.conflicts.involving([memory.id], "open");
  const conflicts = await inTurn(open.slice(-MOST_SHOWN), async ({ id, older, newer }) => {
    const other = await reader.memories.byId(older === memory.id ? newer : older);
    return other ? [{ id, other: mention(other) }] : [];
  });
  const standing = { openConflicts: open.length, replacesAnother: earlier.length > 0 };
  const namesCode = Object.keys(memory.fileMarks).length > 0;
  return {
    memory: present(held),
    turns: await turnsOf(reader, memory),
    ...(await changesOf(engine, reader, held)),
    chain: [...earlier.reverse(), memory, ...later.slice(0, MOST_SHOWN)].map(mention),
    ...(await linksOf(engine, held)),
    conflicts: conflicts.flat(),
    decay: memory.status === "active" ? decayOf(memory, standing, engine.clock(), engine.config.tuning) : null,
    stale: namesCode ? await (await staleCheck(engine, namespace))(memory) : [],
  };
}
