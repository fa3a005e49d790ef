// What an agent reads at the start of a session: the handoff, the standing rules, then what was saved by hand.
import { hasExpired, isCommit, isFromSharedFile, isSummary, type Memory } from "../../model/memory.ts";
import { GLOBAL, type Namespace } from "../../model/namespace.ts";
import type { ContextInput, ContextResult } from "../../model/session.ts";
import { RULE_BYTES } from "../../model/standing-rules.ts";
import type { MemoryFilter } from "../../store/store.ts";
import { localDay } from "../../text/dates.ts";
import { grouped } from "../../util/collections.ts";
import { creditOf, otherAuthor } from "../core/audience.ts";
import type { Engine } from "../core/engine.ts";
import { forReading, type Reading } from "../core/namespaces.ts";
import { namesakeNotice } from "../core/reach.ts";
import { type HeldMemory, present } from "../core/records.ts";
import { conditionsOf, counterFor, Envelope, quoted } from "../search/envelope.ts";
import { knownTest } from "../search/known.ts";
import { listFrom, pageFrom } from "../search/list.ts";
import { strengthOf } from "../search/strength.ts";
import { latestWorkStatus, noteLoad, type Passage } from "./resume.ts";
import { isCaptured, standingRules } from "./standing.ts";

const DEFAULT_BUDGET = 2000;
const CHEATSHEET = { budget: 500, memories: 5 };
const KEY_MEMORIES = 15;
const CONSIDERED = 200;
/** The most of the budget that a long handoff, and then the standing rules, may take while more is waiting. */
const SHARE = { handoff: 0.7, standing: 0.5, key: 0.7 };
const JUST_BEHIND = 1e-6;
const LEFT_OUT_TOKENS = 16;

type Shown = ContextResult["memories"][number] & { author?: string };

/** In the order that they are given. */
interface Ranked {
  memories: Shown[];
  /** The ids of the captured rules among them. */
  rules: ReadonlySet<string>;
  /** Every standing rule, also those that there is no room for. */
  standing: HeldMemory[];
  /** All that the captured rules were chosen from. */
  captured: HeldMemory[];
  total: number;
}

function isStanding({ pinned, category }: Pick<Memory, "pinned" | "category">): boolean {
  return pinned || category === "preference";
}

function wordingOf({ memory }: HeldMemory): string {
  return memory.content.toLowerCase().replace(/[.!]$/, "");
}

export async function strongest(engine: Engine, namespaces: Namespace[]): Promise<Ranked> {
  const statuses: MemoryFilter["statuses"] = ["active"];
  const paging = { limit: CONSIDERED, offset: 0 };
  const important = await listFrom(engine, namespaces, { statuses }, { ...paging, order: "importance" });
  const best = (filter: MemoryFilter, order: "importance" | "newest"): Promise<HeldMemory[]> =>
    pageFrom(engine, namespaces, { ...filter, statuses }, { ...paging, order });
  const more =
    important.total > CONSIDERED
      ? [
          best({ pinned: true }, "importance"),
          ...["preference", "pattern", "decision"].map((category) => best({ category }, "importance")),
          best({}, "newest"),
        ]
      : [];
  const considered = new Map<string, HeldMemory>();
  for (const held of [important.held, ...(await Promise.all(more))].flat()) considered.set(held.memory.id, held);
  const open = await Promise.all(
    namespaces.map(({ id }) => engine.store.read(id).conflicts.involving([...considered.keys()], "open")),
  );
  const disputed = new Set(open.flat().flatMap(({ older, newer }) => [older, newer]));
  const now = engine.clock();
  const strength = ({ memory }: HeldMemory): number =>
    Number(memory.pinned) + strengthOf(memory, Number(disputed.has(memory.id)), now, engine.config.tuning);
  // The older side of a conflict goes behind the newer, so that a short budget does not give it alone.
  const newerSides = grouped(open.flat().map(({ older, newer }) => [older, newer]));
  const capped = (held: HeldMemory): number => {
    const rivals = newerSides.get(held.memory.id)?.flatMap((id) => considered.get(id) ?? []) ?? [];
    return Math.min(strength(held), ...rivals.map((each) => strength(each) - JUST_BEHIND));
  };
  // A summary only repeats what stands beside it here.
  const ranked = [...considered.values()]
    .filter(({ memory }) => !isSummary(memory) && !hasExpired(memory, now))
    .filter(({ memory }) => memory.pinned || !isCommit(memory))
    // Even when it was published, another's preference is no rule for this person's agent.
    .filter(({ memory }) => memory.category !== "preference" || !otherAuthor(engine, memory))
    .map((held) => ({ held, strength: capped(held) }))
    .sort((a, b) => b.strength - a.strength);
  // A rule that became global is still in the projects where it was said.
  const isGlobal = ({ held }: { held: HeldMemory }): boolean => held.namespace.name === GLOBAL;
  const saidHere = ranked.filter((each) => !isGlobal(each) && !isFromSharedFile(each.held.memory));
  const inProject = new Set(saidHere.map(({ held }) => wordingOf(held)));
  const distinct = ranked.filter((each) => !isGlobal(each) || !inProject.has(wordingOf(each.held)));
  const all = distinct.map(({ held }) => held);
  const saved = all.filter(({ memory }) => !isCaptured(memory));
  const captured = all.filter(({ memory }) => isCaptured(memory));
  const savedRules = saved.filter(({ memory }) => isStanding(memory));
  const capturedRules = await standingRules(engine, captured, new Set(newerSides.keys()));
  let bytes = 0;
  const rules = capturedRules.filter(({ memory }) => {
    bytes += Buffer.byteLength(memory.content);
    return bytes <= RULE_BYTES;
  });
  const chosen = [...savedRules, ...rules, ...saved.filter(({ memory }) => !isStanding(memory))];
  return {
    standing: [...savedRules, ...capturedRules],
    captured,
    rules: new Set(rules.map(({ memory }) => memory.id)),
    memories: chosen.map((held) => ({
      ...present(held),
      disputed: disputed.has(held.memory.id),
      ...creditOf(engine, held.memory),
    })),
    total: important.total - (ranked.length - distinct.length),
  };
}

/** A reader who has had a context gets what has since risen into it, not the next weakest instead. */
function newsAmong(ranked: Shown[], had: readonly string[], known: string | undefined): Shown[] {
  const [isKnown, weakestHad] = [knownTest(known), ranked.findLastIndex(({ id }) => had.includes(id))];
  const isWithin = (index: number): boolean => weakestHad < 0 || index < Math.max(weakestHad, KEY_MEMORIES);
  return ranked.filter(
    (memory, index) => isWithin(index) && !had.includes(memory.id) && !isKnown(memory.content, memory),
  );
}

/** Short passages leave their unused share to the long ones, and none crowds out the rest. */
function addPassages(envelope: Envelope, passages: Passage[], tokens: number): void {
  const floor = envelope.remaining - tokens;
  for (const [index, { label, text }] of passages.entries()) {
    const reserved = passages
      .slice(index + 1)
      .reduce((sum, later) => sum + Math.min((later.label + later.text).length / 3, tokens / 3), 0);
    const available = envelope.remaining - floor;
    envelope.addCut(label, text, Math.max(available - reserved, available / (passages.length - index)));
  }
}

interface Section {
  heading: string;
  memories: Shown[];
  tier: "overview" | "abstract";
  share: number;
}

/** Returns the memories that fitted. The heading goes in with the first of them. */
function addSection(envelope: Envelope, { heading, memories, tier, share }: Section): Shown[] {
  const floor = LEFT_OUT_TOKENS + (envelope.remaining - LEFT_OUT_TOKENS) * (1 - share);
  const added: Shown[] = [];
  for (const memory of memories) {
    const marks = [
      memory.category,
      ...(memory.author ? [`by ${memory.author}`] : []),
      ...conditionsOf(memory),
      ...(memory.disputed ? ["disputed", localDay(memory.at)] : []),
    ];
    const lead = `${added.length === 0 ? `## ${heading}\n` : ""}- [${quoted(marks.join(", "))}] `;
    const fits = (text: string): boolean => envelope.add(lead + quoted(text), envelope.remaining - floor);
    if ([...new Set([memory[tier], memory.abstract])].some(fits)) added.push(memory);
  }
  return added;
}

function addKnowledge(
  envelope: Envelope,
  memories: Shown[],
  isRule: (memory: Shown) => boolean,
  cheatsheet: boolean,
): Shown[] {
  if (cheatsheet) {
    return addSection(envelope, {
      heading: "Top Memories",
      memories: memories.slice(0, CHEATSHEET.memories),
      tier: "abstract",
      share: 1,
    });
  }
  const others = memories.filter((memory) => !isRule(memory));
  const standing = {
    heading: "Rules and Pinned",
    memories: memories.filter(isRule),
    tier: "overview",
  } as const;
  const shown = addSection(envelope, { ...standing, share: others.length > 0 ? SHARE.standing : 1 });
  const key = { heading: "Key Context (L1)", memories: others.slice(0, KEY_MEMORIES), tier: "overview" } as const;
  shown.push(...addSection(envelope, { ...key, share: others.length > KEY_MEMORIES ? SHARE.key : 1 }));
  const rest = memories.filter((memory) => !shown.includes(memory));
  return [
    ...shown,
    ...addSection(envelope, { heading: "Memory Map (L0)", memories: rest, tier: "abstract", share: 1 }),
  ];
}

export function budgetOf({ budget, cheatsheet }: Pick<ContextInput, "budget" | "cheatsheet">): number {
  return budget ?? (cheatsheet ? CHEATSHEET.budget : DEFAULT_BUDGET);
}

export async function composed(
  engine: Engine,
  { name, own }: Reading,
  best: Ranked,
  { budget, cheatsheet = false, session, exclude = [], known, rulesOnly }: ContextInput,
): Promise<ContextResult> {
  const { passages, ...work } = await latestWorkStatus(engine, rulesOnly ? undefined : own, session);
  const isRule = (memory: Shown): boolean => isStanding(memory) || best.rules.has(memory.id);
  const memories = newsAmong(best.memories, exclude, known).filter((memory) => !rulesOnly || isRule(memory));
  const total = rulesOnly ? memories.length : best.total - (best.memories.length - memories.length);
  const namesake = await namesakeNotice(engine, own);
  const about = [own?.description, own?.stack.join(", ")].filter(Boolean).join(" · ");
  if (passages.length === 0 && memories.length === 0 && !about && !namesake)
    return { namespace: name, ...work, text: "", tokens: 0, memories: [] };

  const envelope = new Envelope(await counterFor(engine), budgetOf({ budget, cheatsheet }));
  envelope.add(`# Tenax Context: ${quoted(name)}`);
  if (namesake) envelope.add(quoted(namesake));
  if (about) envelope.addCut("About: ", about, envelope.remaining / 8);
  addPassages(envelope, passages, envelope.remaining * (memories.length > 0 ? SHARE.handoff : 1));
  const shown = addKnowledge(envelope, memories, isRule, cheatsheet);
  if (shown.length < total) envelope.add(`${shown.length} of ${total} memories shown. Search for the rest.`);
  const marked = shown.map((memory) => (isRule(memory) ? { ...memory, isRule: true } : memory));
  return { namespace: name, ...work, ...envelope.seal(), memories: marked };
}

export async function context(engine: Engine, input: ContextInput): Promise<ContextResult> {
  const reading = await forReading(engine, { namespace: input.namespace, includeGlobal: input.includeGlobal });
  const result = await composed(engine, reading, await strongest(engine, reading.namespaces), input);
  await noteLoad(engine, reading.own, input, result);
  return result;
}
