// Tells whether a sentence of a turn states what a memory said before it was corrected or forgotten.
import type { Namespace } from "../../model/namespace.ts";
import type { Turn } from "../../model/session.ts";
import type { Withdrawal } from "../../store/store.ts";
import { isNegated, valuesIn } from "../../text/cues.ts";
import { terms } from "../../text/terms.ts";
import { grouped } from "../../util/collections.ts";
import type { Engine } from "../core/engine.ts";

/** How far back a namespace's corrections are known. docs/search.md states it. */
const MOST_WITHDRAWALS = 2000;
const REMEMBERED_NAMESPACES = 16;
/** The share of a memory's terms that a sentence must hold. In the memory's own session an echo needs fewer. */
const RESTATES = { anywhere: 0.6, inItsSession: 0.4 };

interface Withdrawn extends Omit<Withdrawal, "content" | "replacement"> {
  terms: string[];
  /** The terms that its replacement lacks, and those that only its replacement has. */
  dropped: string[];
  added: string[];
  /** The dropped terms that are names or numbers, which an echo keeps however it is worded. */
  values: string[];
  /** Set when the replacement says the opposite: whether the memory was the negated one. */
  wasNegated: boolean | undefined;
  isReplaced: boolean;
}

/** Where a correction names what it replaces: "from Braintree to Stripe", "9090, not 8080". */
const FORMER_VALUE =
  /(?<!\S)(?:from|von|с|replaced) (?:\S+ ){1,3}?(?=(?:to|with|auf|zu|на) )|(?:, (?:not|nicht|а не)|instead of|rather than|statt|вместо) [^\s,]+|从[^，。]{1,30}?(?=[改换切迁])|[\w.]{1,30} ?から/gi;

function analysed({ content, replacement: correction, ...rest }: Withdrawal): Withdrawn {
  const replacement = correction?.replace(FORMER_VALUE, (phrase) => (content.includes(phrase) ? phrase : " ")) ?? null;
  const [before, after] = [new Set(terms(content)), new Set(terms(replacement ?? ""))];
  const isReversed = replacement !== null && isNegated(content) !== isNegated(replacement);
  return {
    ...rest,
    terms: [...before],
    dropped: [...before].filter((term) => !after.has(term)),
    added: [...after].filter((term) => !before.has(term)),
    values: terms(valuesIn(content)).filter((term) => !after.has(term)),
    wasNegated: isReversed ? isNegated(content) : undefined,
    isReplaced: replacement !== null,
  };
}

function restates(
  sentence: string,
  held: ReadonlySet<string>,
  turn: Turn,
  withdrawn: Withdrawn,
  asked: ReadonlySet<string>,
): boolean {
  const { terms: own, dropped, added, values, wasNegated, isReplaced } = withdrawn;
  // The user has come back to it.
  if (turn.speaker === "user" && turn.at > withdrawn.at) return false;
  const countIn = (some: string[]): number => some.filter((term) => held.has(term)).length;
  const isOwnSession = turn.session === withdrawn.session;
  const share = isOwnSession ? RESTATES.inItsSession : RESTATES.anywhere;
  const isAboutIt = countIn(own) >= Math.max(Math.min(2, own.length), share * own.length, 1);
  if (wasNegated !== undefined) return isAboutIt && isNegated(sentence) === wasNegated;
  // Elsewhere a name may be meant in another connection, unless the sentence or the query touches the subject.
  const isOnSubject = isOwnSession || own.some((term) => !values.includes(term) && (held.has(term) || asked.has(term)));
  const isEcho = isOnSubject && values.length > 0 && countIn(values) === values.length;
  if (!isReplaced) return isAboutIt || isEcho;
  // "We went from Braintree to Stripe" tells of the correction.
  const hasOldValue = countIn(dropped) > 0 && countIn(dropped) / dropped.length > countIn(added) / (added.length || 1);
  return hasOldValue && (isAboutIt || isEcho || (isOwnSession && countIn(dropped) === dropped.length));
}

/** By each of their terms, since a sentence that has none of a memory's cannot restate it. */
type ByTerm = ReadonlyMap<string, Withdrawn[]>;

/** A daemon asks with every prompt, and memories are seldom revised. */
const remembered = new Map<string, { revision: number; byTerm: ByTerm }>();

async function withdrawnIn({ store, principal, rights }: Engine, { id }: Namespace): Promise<ByTerm> {
  const { memories } = store.read(id);
  const [key, revision] = [JSON.stringify([id, principal, rights]), await memories.lastRevision()];
  const known = remembered.get(key);
  if (known?.revision === revision) return known.byTerm;
  const withdrawn = (await memories.withdrawals(MOST_WITHDRAWALS)).map(analysed);
  const byTerm = grouped(withdrawn.flatMap((each) => [...each.terms, ...each.values].map((term) => [term, each])));
  if (remembered.size >= REMEMBERED_NAMESPACES) remembered.clear();
  remembered.set(key, { revision, byTerm });
  return byTerm;
}

export type SentenceTest = (sentence: string, turn: Turn) => boolean;

export async function withdrawnTest(
  engine: Engine,
  namespaces: readonly Namespace[],
  asked: ReadonlySet<string> = new Set(),
): Promise<SentenceTest> {
  const all = await Promise.all(namespaces.map((namespace) => withdrawnIn(engine, namespace)));
  if (all.every(({ size }) => size === 0)) return () => false;
  return (sentence, turn) => {
    const held = new Set(terms(sentence));
    const isRestated = (withdrawn: Withdrawn): boolean => restates(sentence, held, turn, withdrawn, asked);
    return [...held].some((term) => all.some((byTerm) => byTerm.get(term)?.some(isRestated)));
  };
}
