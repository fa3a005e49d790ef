// Verdicts on two statements that differ in a value, or of which one announces a switch. Is that stretch a value, or
// what they are about?
import type { ComparisonReason } from "../../model/change.ts";
import { areOpposites, isAttribute, isCopula, isDeterminer, isPreposition } from "./lexicon.ts";
import { cardinalityOf, type Difference, has, isTime, opensPhrase, predicateOf } from "./predicate.ts";
import {
  isFunctionWord,
  isPastForm,
  predicateAt,
  type Statement,
  substanceOf,
  type Word,
  wordsOf,
} from "./statement.ts";

const LONGEST_VALUE = 12;

export interface Verdict {
  /** What the later statement does to the earlier one. */
  outcome: "repeats" | "replaces" | "conflicts" | "unrelated";
  reason?: ComparisonReason;
}

export const UNRELATED: Verdict = { outcome: "unrelated" };

/** A correction where that is sure, and a conflict where it is not. */
export function correction(sure: boolean, reason: ComparisonReason): Verdict {
  return { outcome: sure ? "replaces" : "conflicts", reason };
}

const END =
  "(?= (?:for|in|on|as|at|to|with|by|because|since|after|when|so|and|last|this|throughout|across|everywhere|from now)\\b|[,;]|\\.?$|\\. )";
const MOVES =
  "switch\\w*|mov(?:ed?|ing)|migrat\\w+|chang\\w+|relocat\\w+|renam\\w+|(?:up|down)grad\\w+|rais\\w+|lower\\w*|(?:in|de)creas\\w+|reduc\\w+|bump\\w*|went|cut|ported|convert\\w*|transferred|extended|shortened|rewr\\w+";

const SWITCHES = [
  `\\b(?<verb>${MOVES})\\b.{0,60}? (?:away )?from (?<old>.{1,40}?) (?:over )?to (?<next>.{1,40}?)${END}`,
  `\\b(?<verb>${MOVES})\\b.{0,60}? to (?<next>.{1,40}?) from (?<old>.{1,40}?)${END}`,
  `\\b(?<verb>${MOVES}) (?:off(?: of)?|away from) (?<old>.{1,40}?)${END}`,
  `\\b(?<verb>replac\\w+|swapped(?: out)?|dropped|ditched|left|traded) (?<old>.{1,40}?) (?:with|for|in favou?r of|and joined) (?<next>.{1,40}?)${END}`,
  `(?<old>\\S{1,40}) (?<verb>(?:was|is|has been|were|are) (?:replaced|superseded) (?:by|with)) (?<next>.{1,40}?)${END}`,
  `(?<old>\\S{1,40}) (?<verb>(?:was |is |has been )?(?:now called|renamed(?: to| as)?)) (?!from )(?<next>.{1,40}?)${END}`,
  `(?<next>\\S{1,40}) (?<verb>(?:has |have )?(?:replace[sd]|supersede[sd]|(?:took|taken) over from)) (?<old>.{1,40}?)${END}`,
  `(?<next>\\S{1,40}) (?<verb>(?:has )?(?:took|taken) over) .{1,40}? from (?<old>.{1,40}?)${END}`,
  `(?<next>\\S{1,40}?)(?<verb>,? (?:instead of|rather than|in place of)|, not| now, not) (?<old>.{1,40}?)${END}`,
];
let patterns: RegExp[] | undefined;

interface Switch {
  old: Set<string>;
  next: Set<string>;
  /** The rest of the statement: what the switch is about. */
  topic: Word[];
}

function switchIn({ text, words }: Statement): Switch | undefined {
  patterns ??= SWITCHES.map((source) => new RegExp(source, "i"));
  for (const pattern of patterns) {
    const groups = pattern.exec(text)?.groups;
    if (!groups) continue;
    const [old, next, verb] = [groups.old, groups.next, groups.verb].map((part) => wordsOf(` ${part ?? ""}`)) as [
      Word[],
      Word[],
      Word[],
    ];
    const used = new Set([...old, ...next, ...verb].map(({ stem }) => stem));
    const [left, taken] = [substanceOf(old), substanceOf(next)];
    const only = (these: Set<string>, others: Set<string>): Set<string> =>
      new Set([...these].filter((stem) => !others.has(stem)));
    return { old: only(left, taken), next: only(taken, left), topic: words.filter(({ stem }) => !used.has(stem)) };
  }
  return undefined;
}

/** "the email worker" and "the video worker": one noun under two different words. */
export function namesAnother(first: readonly Word[], second: readonly Word[]): boolean {
  const qualifierOf = (words: readonly Word[], index: number, others: readonly Word[]): Word | undefined => {
    const before = words[index - 1];
    const isOwn = before && substanceOf([before]).size > 0 && !others.some(({ stem }) => stem === before.stem);
    return isOwn && !isFunctionWord(before) && predicateAt(words) !== index - 1 ? before : undefined;
  };
  return first.some((word, index) => {
    const other = second.findIndex(({ stem }) => stem === word.stem);
    return other > 0 && !isFunctionWord(word) && qualifierOf(first, index, second) && qualifierOf(second, other, first);
  });
}

const WHEN =
  /^(?:last|this|week|month|year|quarter|sprint|today|yesterday|recent|over|from|away|off|complet|entir|fulli|final)$/;

/** Undefined when the later statement names nothing that the earlier one holds. */
export function bySwitch(earlier: Statement, later: Statement): Verdict | undefined {
  const change = switchIn(later);
  const held = substanceOf(earlier.words);
  if (!change || change.old.size === 0 || earlier.negated) return undefined;
  const earlierChange = switchIn(earlier);
  const mentioned = [...change.old].filter((stem) => held.has(stem) && !earlierChange?.old.has(stem));
  if (mentioned.length === 0) return undefined;
  const rest = earlier.words.filter(({ stem }) => !change.old.has(stem));
  if (namesAnother(rest, change.topic)) return UNRELATED;
  // One that speaks of both was written with the switch in mind, unless it went the other way.
  if (change.next.size > 0 && [...change.next].every((stem) => held.has(stem) && !earlierChange?.old.has(stem)))
    return UNRELATED;

  const predicate = predicateAt(earlier.words);
  const position = earlier.words.findIndex(({ stem }) => stem === mentioned[0]);
  const afterValue = earlier.words[position + 1];
  const isValue =
    (predicate >= 0 && position > predicate) ||
    (position === predicate - 1 && isDeterminer(earlier.words[predicate + 1]?.stem ?? ""));
  const happened =
    predicate >= 0 &&
    isPastForm(earlier.words[predicate] as Word) &&
    !earlierChange &&
    !earlier.changed &&
    !/\b(?:chose|decided|picked|adopted|agreed|settled)\b/i.test(earlier.text);
  if (happened || (!isValue && afterValue && position > 0)) return undefined;

  const topic = [...substanceOf(change.topic)].filter((stem) => !WHEN.test(stem));
  const sharesTopic = topic.some((stem) => held.has(stem));
  const isNumber = mentioned.every((stem) => /^\d/.test(stem));
  if (!sharesTopic && (isNumber || !isValue)) return undefined;
  const subjectOf = (words: readonly Word[]): string[] => [
    ...substanceOf(words.slice(0, Math.max(0, predicateAt(words)))),
  ];
  const otherSubject = [
    subjectOf(earlier.words),
    subjectOf(later.words).filter((stem) => !change.next.has(stem) && !change.old.has(stem)),
  ];
  if (otherSubject.every((stems) => stems.length > 0) && !otherSubject[1]?.some((stem) => held.has(stem)))
    return sharesTopic ? undefined : UNRELATED;
  const whole = mentioned.length === change.old.size;
  return correction(whole && isValue && (sharesTopic || topic.length === 0), "switched");
}

const alike = (a: Word | undefined, b: Word | undefined): boolean =>
  a !== undefined &&
  b !== undefined &&
  (a.stem === b.stem || (isDeterminer(a.stem) && isDeterminer(b.stem)) || (isPresentCopula(a) && isPresentCopula(b)));
const isPresentCopula = (word: Word): boolean => isCopula(word.stem) && !isPastForm(word);
const isArticle = ({ stem }: Word): boolean => /^(?:the|our|my)$/.test(stem);

export function differenceOf(earlier: readonly Word[], later: readonly Word[]): Difference {
  // "The pool size is" and "Pool size is" open alike.
  const [a = [], b = []] = [earlier, later].map((words) =>
    words[0] && isArticle(words[0]) ? words.slice(1) : [...words],
  );
  let start = 0;
  while (alike(a[start], b[start])) start++;
  let end = 0;
  while (start + end < Math.min(a.length, b.length) && alike(a.at(-1 - end), b.at(-1 - end))) end++;
  return {
    lead: b.slice(0, start),
    was: a.slice(start, a.length - end),
    is: b.slice(start, b.length - end),
    tail: b.slice(b.length - end),
  };
}

/** "Dmitri is the tech lead" as "the tech lead is Dmitri": a role that one holds is the subject. */
function withRoleFirst(words: readonly Word[]): readonly Word[] {
  const at = words.findIndex(isPresentCopula);
  const [holder, role] = [words.slice(0, at), words.slice(at + 1)];
  const isNamed = at > 0 && at <= 3 && /^\p{Lu}/u.test(holder[0]?.text ?? "") && !holder.some(isFunctionWord);
  const definite = role[0] && isArticle(role[0]) && !role.some(({ kind }) => kind === "number");
  if (!isNamed || !definite || holder.some(({ stem }) => isAttribute(stem) || stem === "user")) return words;
  return [
    ...role.filter(({ stem }) => stem !== "new"),
    words[at] as Word,
    ...holder.map((word): Word => ({ ...word, kind: "name" })),
  ];
}

/** Undefined when the two differ in more than one place, so that this rule has nothing to say. */
export function bySubstitution(earlier: Statement, later: Statement): Verdict | undefined {
  const difference = differenceOf(withRoleFirst(earlier.words), withRoleFirst(later.words));
  const { lead, was, is, tail } = difference;
  if (Math.min(was.length, is.length) === 0 || Math.max(was.length, is.length) > LONGEST_VALUE) return undefined;
  const [gone, come] = [substanceOf(was), substanceOf(is)];
  const opposite = was.length === 1 && is.length === 1 && areOpposites(was[0]?.stem ?? "", is[0]?.stem ?? "");
  const predicate = predicateOf(difference);
  const isThePredicate = predicateAt([...lead, ...is, ...tail]) === lead.length;
  // "Run the tests before a deploy" and "after a deploy" can both be orders.
  const surely = !isPreposition(is[0]?.stem ?? "") || tail.length === 0;
  if (opposite && (isThePredicate || (predicate && !predicate.past && !opensPhrase(predicate.between))))
    return correction(surely, "reversed");
  if (gone.size === 0 || come.size === 0) return undefined;
  if (!predicate) return was.length + is.length <= 4 && !isThePredicate ? UNRELATED : undefined;

  // Two names may share a word, as two universities do. Anything else that is shared parts two differences.
  const areNames = has(was, "name") && has(is, "name");
  const isOneName = areNames && ![...was, ...is].some((word) => isFunctionWord(word) && word.stem !== "of");
  if ([...gone].some((stem) => come.has(stem)) && !isOneName) return undefined;
  // "5 s in staging" and "2 minutes in production" hold two changes in one stretch.
  const conditioned = [was, is].map(
    (words) =>
      !words.every(isTime) && opensPhrase(words) !== undefined && words.slice(1).some(({ kind }) => kind === "word"),
  );
  if (later.additive || earlier.negated) return UNRELATED;
  const cardinality = cardinalityOf(predicate, difference);
  if (conditioned.includes(true)) {
    return has([...was, ...is], "number") || cardinality === "many" ? undefined : correction(false, "value-changed");
  }
  if (cardinality === "many") return later.changed && !predicate.past ? correction(false, "value-changed") : UNRELATED;
  // "is Max" and "is 7 years old" answer different questions.
  const shapes = [was, is].map((words) => words[0]?.kind === "number");
  if (shapes[0] !== shapes[1] && !areNames) return later.changed ? correction(false, "value-changed") : UNRELATED;
  return correction(cardinality === "one" || later.changed, "value-changed");
}
