// Two statements that differ in one stretch. Is that the value of an attribute of which the subject has only one?
import { APART, type Certainty, changed, type Finding } from "./finding.ts";
import {
  areOpposites,
  holdsManyValues,
  holdsOneOfAKind,
  holdsOneValue,
  isAttribute,
  isAuxiliary,
  isCopula,
  isDeterminer,
  isHeading,
  isOneOfMany,
  isOutcome,
  isPreposition,
  isScale,
  takesNumber,
} from "./lexicon.ts";
import { isFunctionWord, isPastForm, predicateAt, type Statement, substanceOf, type Word } from "./statement.ts";
import { isUnit, kindOf, type ValueKind } from "./values.ts";

/** Two statements lined up: what they open and close with, and the stretch between. */
export interface Difference {
  lead: Word[];
  was: Word[];
  is: Word[];
  tail: Word[];
}

const isPresentCopula = (word: Word): boolean => isCopula(word.stem) && !isPastForm(word);
const isArticle = ({ stem }: Word): boolean => /^(?:the|our|my)$/.test(stem);
const isPlural = ({ text }: Word): boolean => /[^s]s$/.test(text);
const singlesOut = ({ stem }: Word): boolean => /^(?:best|favou?rit|onli|oldest|youngest)$/.test(stem);
const alike = (a: Word | undefined, b: Word | undefined): boolean =>
  a !== undefined &&
  b !== undefined &&
  (a.stem === b.stem || (isArticle(a) && isArticle(b)) || (isPresentCopula(a) && isPresentCopula(b)));

export function differenceOf(earlier: readonly Word[], later: readonly Word[]): Difference {
  // "The pool size is" and "Pool size is" open alike.
  const [a = [], b = []] = [earlier, later].map((words) => words.slice(words[0] && isArticle(words[0]) ? 1 : 0));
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

/** Widens the stretch to whole values: a number with its unit, and all the words of a name or a date. */
function widened({ lead, was, is, tail }: Difference): Difference {
  const all = (at: number, kind: Word["kind"]): boolean => [was, is].every((words) => words.at(at)?.kind === kind);
  const isMonth = (word: Word | undefined): boolean => word !== undefined && kindOf([word]).sort === "date";
  const [before, after] = [lead.at(-1), tail[0]];
  if (before && ((all(0, "name") && before.kind === "name") || (all(0, "number") && isMonth(before))))
    return widened({ lead: lead.slice(0, -1), was: [before, ...was], is: [before, ...is], tail });
  const isCounted =
    after && !isFunctionWord(after) && (isUnit(after) || isPlural(after) || isMonth(after) || is.at(-1)?.stem === "1");
  if (after && ((all(-1, "number") && isCounted) || (all(-1, "name") && after.kind === "name")))
    return widened({ lead, was: [...was, after], is: [...is, after], tail: tail.slice(1) });
  return { lead, was, is, tail };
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

interface Predicate {
  subject: Word[];
  /** Its main word, and that with its preposition: "work", "work at". Both are empty for a bare copula. */
  head: string;
  phrase: string;
  past: boolean;
  /** The relation takes any number of values. */
  isMany: boolean;
  /** What stands between it and the value. */
  between: Word[];
}

function predicateOf(lead: Word[], at: number): Predicate {
  const rest = lead.slice(at);
  const helpers = rest.findIndex(({ stem }) => !isCopula(stem) && !isAuxiliary(stem));
  const leading = helpers < 0 ? rest : rest.slice(0, helpers);
  const copular = leading.some(({ stem }) => isCopula(stem));
  const following = rest.slice(leading.length);
  const [main, next] = following;
  // After a copula, a word is part of the predicate only when it leads on: "is owned by", "is allergic to".
  const leadsOn =
    main?.kind === "word" && !isFunctionWord(main) && (!copular || isPastForm(main) || isPreposition(next?.stem ?? ""));
  const preposition = leadsOn && next && isPreposition(next.stem) ? next : undefined;
  const head = leadsOn ? main.stem : copular ? "" : (leading[0]?.stem ?? "");
  const phrase = preposition ? `${head} ${preposition.stem}` : head;
  const isModal = /^(?:can|may)$/.test(leading[0]?.stem ?? "");
  return {
    subject: lead.slice(0, at),
    head,
    phrase,
    past: isPastForm(rest[0] as Word) && !/^(?:born|die) /.test(phrase),
    isMany: isModal || (!holdsOneValue(phrase) && (holdsManyValues(phrase) || holdsManyValues(head))),
    between: following.slice(leadsOn ? (preposition ? 2 : 1) : 0),
  };
}

/** The noun that a subject is built on: "lead" in "the tech lead of the team" and in "the team's lead". */
function nounOf(subject: readonly Word[]): Word | undefined {
  const end = subject.findIndex(({ text }, index) => index > 0 && isPreposition(text));
  return (end < 0 ? subject : subject.slice(0, end)).at(-1);
}

/** "Dana's friend", "an owner is", "Tip:" and "there is" introduce one of several. */
function isOneAmongOthers({ subject, head }: Predicate): boolean {
  const noun = nounOf(subject)?.stem ?? "";
  if (head === "" && /^(?:an?|one|another|some)$/i.test(subject[0]?.text ?? "")) return true;
  if (subject.length === 1 && (isHeading(noun) || noun === "there")) return true;
  return isOneOfMany(noun) && subject.some(({ stem }) => stem === "of") && !subject.some(singlesOut);
}

/** Versions seldom go back, and people use several at once: "we use Python 2.7" is likelier a second than a successor. */
function isOlderVersion({ subject }: Predicate, { lead, was, is }: Difference): boolean {
  const arePeople = subject.every(({ text }) => /^(?:we|i|they|user|team)$/i.test(text));
  const isLower = (is[0]?.stem ?? "").localeCompare(was[0]?.stem ?? "", "en", { numeric: true }) < 0;
  return arePeople && isLower && kindOf(lead.slice(-1)).family === "product";
}

/** Undefined when the two values can stand side by side. */
function certaintyOfNumber(predicate: Predicate, { lead, tail }: Difference, kind: ValueKind): Certainty | undefined {
  const { head, phrase, isMany, between } = predicate;
  // "has a meeting at 10" is one of several, and in "write 3 of 50" the numbers only count along.
  if (between.some((word) => word.kind === "number" || /^an?$/.test(word.stem))) return undefined;
  const isSingle = head === "" || holdsOneValue(phrase);
  if (kind.family === "time") {
    if (isMany) return undefined;
    // "Office hours are on Monday", and on Thursday too.
    if (head === "" && predicate.subject.slice(-1).some(isPlural)) return "possible";
    return isSingle ? "certain" : kind.sort === "frequency" ? "likely" : "possible";
  }
  if (kind.family === "quantity") {
    if (!isMany) return "certain";
    // "has 4 threads" counts them, whereas "sells 5 kg bags" names one sort of bag.
    return between.length === 0 && (!tail[0] || isFunctionWord(tail[0])) ? "certain" : undefined;
  }
  if (isMany) return undefined;
  const before = lead.at(-1) as Word;
  if (head === "" && isOutcome(nounOf(predicate.subject)?.stem ?? "")) return "possible";
  if (between.every(isFunctionWord)) return isSingle ? "certain" : undefined;
  const isVersion = kindOf([before]).family === "product";
  if (!isVersion && !takesNumber(before.stem)) return before.kind === "name" ? "possible" : undefined;
  return isSingle || holdsOneOfAKind(phrase) || /^(?:use|run|requir)$/.test(head) ? "certain" : "possible";
}

/** For names, products, addresses and plain words, where no difference in kind has ruled it out. */
function certaintyOfThing(predicate: Predicate, difference: Difference, kinds: ValueKind[]): Certainty | undefined {
  const { subject, head, phrase, isMany, between } = predicate;
  const { was, is, tail } = difference;
  if (isMany || (head === "" && [...between, ...is].some(({ stem }) => /^an?$/.test(stem)))) return undefined;
  const [{ family, sort }, other] = kinds as [ValueKind, ValueKind];
  const isOneKind = family === other.family && sort === other.sort;
  const isDirect = between.every(({ stem }) => isDeterminer(stem));
  const noun = nounOf(subject);

  if (head === "" && isDirect) {
    const namesAttribute =
      isAttribute(noun?.stem ?? "") || subject.some(singlesOut) || difference.lead.at(-1)?.stem === "=";
    if (family === "words" || other.family === "words") {
      const isBare = (words: Word[]): boolean =>
        words.length === 1 && !/(?:ed|[ai]ble|ing)$/.test(words[0]?.text ?? "");
      if (!namesAttribute || !isBare(was) || !isBare(is)) return undefined;
      return isOneKind && tail.length === 0 && isScale(noun?.stem ?? "") ? "likely" : "possible";
    }
    if (!isOneKind || (noun && isPlural(noun))) return "possible";
    return namesAttribute || (sort && family !== "name") ? "certain" : "possible";
  }
  if (family === "words" || other.family === "words") return undefined;
  if (!isOneKind || !isDirect) return "possible";
  if (holdsOneValue(phrase)) return "certain";
  const isSole = family === "product" ? sort !== "platform" : family === "address" && noun && !isPlural(noun);
  return isSole && holdsOneOfAKind(phrase) ? "likely" : "possible";
}

function certaintyOfOpposite({ head, isMany, between }: Predicate, { is, tail }: Difference): Certainty | undefined {
  if (isMany) return undefined;
  // "Tests run before a deploy" and "after a deploy" can both hold, and so can "has public" and "private endpoints".
  const isState = head === "" && between.length === 0 && (!tail[0] || isPreposition(tail[0].stem));
  return isState || (head === "prefer" && !isPreposition(is[0]?.stem ?? "")) ? "certain" : "possible";
}

/** A product that is not on the list looks like any other name, or like a word. */
function differInKind([first, second]: ValueKind[]): boolean {
  if (!first || !second) return false;
  if (first.family === second.family) return first.sort !== second.sort && ![first.sort, second.sort].includes("code");
  const [known, unknown] = first.family === "product" ? [first, second] : [second, first];
  return known.family !== "product" || !["name", "words"].includes(unknown.family) || unknown.sort !== "";
}

/** Undefined when the two do not differ in just one value, so that this rule has nothing to say. */
export function bySubstitution(earlier: Statement, later: Statement): Finding | undefined {
  // "supports three regions", "only supports one region"
  const [before = [], after = []] = [earlier, later].map(({ words }) =>
    withRoleFirst(words.filter(({ text }, index) => text !== "only" || words[index + 2]?.kind !== "number")),
  );
  const difference = widened(differenceOf(before, after));
  const { lead, was, is, tail } = difference;
  if (was.length === 0 || is.length === 0) return undefined;
  const at = predicateAt([...lead, ...is, ...tail]);
  const isOpposite = was.length === 1 && is.length === 1 && areOpposites(was[0]?.stem ?? "", is[0]?.stem ?? "");
  if (isOpposite && at === lead.length && !earlier.negated) return changed("certain", "reversed");
  if (at < 0 || at >= lead.length) return undefined;

  const kinds = [was, is].map(kindOf);
  const [kind] = kinds as [ValueKind];
  const isPhrase = (words: Word[], index: number): boolean => kinds[index]?.family === "words" && words.length > 2;
  if (!isOpposite && ([was, is].some(isPhrase) || [was, is].some((words) => substanceOf(words).size === 0)))
    return undefined;
  const predicate = predicateOf(lead, at);
  if (later.additive || earlier.negated || predicate.past || isOneAmongOthers(predicate)) return APART;
  if (!isOpposite && differInKind(kinds)) return later.changed ? undefined : APART;

  const certainty = isOpposite
    ? certaintyOfOpposite(predicate, difference)
    : ["quantity", "number", "time"].includes(kind.family)
      ? certaintyOfNumber(predicate, difference, kind)
      : certaintyOfThing(predicate, difference, kinds);
  if (!certainty) return later.changed || (kind.family === "words" && !predicate.isMany) ? undefined : APART;
  if (kind.family === "number" && !later.changed && isOlderVersion(predicate, difference))
    return changed("possible", "value-changed");
  // "Now" tells a new value from a second one, though "we now use Grafana" may only add to what is used.
  const isAnnounced =
    later.changed && kind.family === kinds[1]?.family && (predicate.phrase !== "use" || tail.length > 0);
  const announced = certainty === "certain" || predicate.head === "" ? "certain" : "likely";
  return changed(isAnnounced ? announced : certainty, isOpposite ? "reversed" : "value-changed");
}
