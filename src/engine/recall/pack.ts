import { describeStale } from "../../model/browse.ts";
import { howToSettle } from "../../model/conflict.ts";
import type { Hit, RecallInput, RecallResult } from "../../model/search.ts";
import { localDay } from "../../text/dates.ts";
import { excerpt } from "../../text/excerpt.ts";
import { type Tiers, tiersOf } from "../../text/shorten.ts";
import type { TokenCounter } from "../../text/tokens.ts";
import { conditionsOf, Envelope, quoted } from "./envelope.ts";
import { type Found, hitOf } from "./found.ts";
import type { Query } from "./query.ts";

/** What a long hit leaves for each one after it: about an abstract. */
const RESERVED_TOKENS = 100;

/** The warnings are in the label, so that no budget gives a memory without them. */
function labelOf(
  { category, speaker, author, status = "active", at, conflicts, stale = [] }: Hit,
  conditions: string[],
): string {
  const kind = category ?? (speaker ? `${speaker} said` : "said");
  const dispute = conflicts
    ? [conflicts.some(({ otherIsNewer }) => otherIsNewer) ? "disputed, older" : "disputed, newer"]
    : [];
  const marks = [
    kind,
    ...(author ? [`by ${author}`] : []),
    ...conditions,
    localDay(at),
    ...(status === "active" ? [] : [status]),
    ...dispute,
    ...stale.map((file) => `${describeStale(file)} since`),
  ];
  return `- [${quoted(marks.join(", "))}] `;
}

/** A long turn steps down to the part that the query is about, since its start is no summary. */
function tiersFor({ record: { content }, memory }: Found, { asked }: Query): Tiers {
  return memory ? tiersOf(memory) : { ...tiersOf({ content: excerpt(content, asked) }), content };
}

function addConflicts(envelope: Envelope, hits: readonly Hit[]): void {
  const conflicts = new Map(hits.flatMap((hit) => hit.conflicts ?? []).map((conflict) => [conflict.id, conflict]));
  for (const { id, memory, abstract } of conflicts.values()) {
    const other = hits.some((hit) => hit.id === memory) ? "Two of these" : `One of these and "${quoted(abstract)}"`;
    envelope.add(`${other} may contradict each other. ${howToSettle(id)}`);
  }
}

export function pack(
  found: readonly Found[],
  query: Query,
  { budget, explain }: RecallInput,
  count: TokenCounter,
): Omit<RecallResult, "mode"> {
  const envelope = new Envelope(count, budget);
  const hits: Hit[] = [];
  for (const [index, each] of found.entries()) {
    const hit = hitOf(each, explain);
    const label = labelOf(hit, each.memory ? conditionsOf(each.memory) : []);
    const { content, overview, abstract } = tiersFor(each, query);
    const reserved = Math.min(envelope.remaining / 2, (found.length - index - 1) * RESERVED_TOKENS);
    const pointer = each.memory ? ` (more: ${hit.id})` : "";
    const line = (text: string): string => label + quoted(text) + (text === content ? "" : pointer);
    const shown =
      [content, overview].find((text) => envelope.add(line(text), envelope.remaining - reserved)) ??
      [abstract].find((text) => envelope.add(line(text))) ??
      (hits.length === 0 ? envelope.addCut(label, abstract) : undefined);
    if (shown) hits.push({ ...hit, shown });
  }
  addConflicts(envelope, hits);
  return { ...envelope.seal(), hits };
}
